import { z } from 'zod';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { insertShards, listShards, type ShardDraft } from '../../db/campaigns/shards.ts';
import type { Database } from '../../db/core/database.ts';
import { newId } from '../../db/core/ids.ts';
import type { Store } from '../../db/core/store.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import { listAnsweredControls } from '../../db/findings/attacks.ts';
import { readTrackedFindings } from '../../db/findings/findings.ts';
import { insertReplayParts, listReplayParts, type ReplayPart } from '../../db/findings/replays.ts';
import { readAllTrials } from '../../db/results/trials.ts';
import { badInput, quote } from '../../domain/common/errors.ts';
import { label } from '../../domain/common/fields.ts';
import type { TrackedFinding } from '../../domain/findings/grouping.ts';
import { notShown, type Replay } from '../../domain/findings/replay.ts';
import { nextTries, planTries, repeatId, type RetestGoal } from '../../domain/findings/retest.ts';
import type { Row } from '../../domain/results/gate/counts.ts';
import type { Target } from '../../domain/targets/target.ts';
import { planControls } from '../../engines/controls.ts';
import { prepareRepeats } from '../retests/shards.ts';
import type { Services } from '../services.ts';
import { getTarget } from '../targets/targets.ts';
import { findSendableAttacks, type SendableAttack } from './attacks.ts';
import { getFinding, readAllFindings } from './findings.ts';
import { recordFindings } from './record.ts';
import { type ReplayRequest, secretsToWatch, startReplayCampaign } from './replay-campaign.ts';
import { getReplay } from './replays.ts';

type PlannedAttack = ReturnType<typeof planTries<SendableAttack>>[number] & { finding: TrackedFinding };

export const retestRequestSchema = z.strictObject({
  agent_id: label(),
  finding_ids: z
    .array(label())
    .max(1000)
    .default([])
    .describe("By default, all of the target's open and fixed findings."),
});

/** Starts a retest of the findings that are named, or else of a target's open and fixed ones. */
export function retestFindings(
  services: Services,
  by: string,
  { agent_id, finding_ids }: z.output<typeof retestRequestSchema>,
): Promise<Replay> {
  const { db } = services;
  return db.transaction(async () => {
    const request: ReplayRequest = {
      id: newId('rpl'),
      kind: 'retest',
      target: await getTarget(services, agent_id),
      by,
    };
    const parts: Omit<ReplayPart, 'id' | 'kind' | 'part'>[] = [];
    const planned: PlannedAttack[] = [];
    for (const finding of await chooseFindings(services, request.target, finding_ids)) {
      const { attacks, obstacle } = await findSendableAttacks(db, request.target, finding);
      // What was fixed long ago, and can no longer be sent, must not leave every later retest without a verdict.
      if (obstacle && finding.state === 'fixed' && finding_ids.length === 0) continue;
      const goal = toGoal(request.target, finding, []);
      if (obstacle) parts.push({ finding_id: finding.id, campaign_id: null, goal, outcome: notShown(obstacle) });
      planned.push(...planTries(attacks).map((attack) => ({ ...attack, finding })));
    }
    for (const attacks of Map.groupBy(planned, ({ campaign_id }) => campaign_id).values()) {
      const { campaign_id, goals } = await startPart(services, request, attacks);
      parts.push(...goals.map((goal) => ({ finding_id: goal.finding_id, campaign_id, goal, outcome: null })));
    }
    const { id, kind } = request;
    if (parts.length === 0)
      return { id, kind, running: false, created_at: new Date(), campaigns: [], findings: [], opened: [] };
    await insertReplayParts(
      db,
      parts.map((part, at) => ({ ...part, id, kind, part: at })),
    );
    return getReplay(db, id);
  });
}

async function chooseFindings(store: Store, { id: agent_id, name }: Target, ids: string[]): Promise<TrackedFinding[]> {
  for (const id of ids) {
    const finding = await getFinding(store.db, id);
    if (finding.agent_id !== agent_id) throw badInput(`${id} is not a finding of the target ${quote(name)}.`);
  }
  const chosen = await readAllFindings(store.db, ids.length > 0 ? { ids } : { agent_id, state: ['open', 'fixed'] });
  const tracked = await readTrackedFindings(store, { agent_id });
  return tracked.filter(({ id }) => chosen.some((finding) => finding.id === id));
}

export const toGoal = ({ canaries }: Target, finding: TrackedFinding, attacks: RetestGoal['attacks']): RetestGoal => ({
  finding_id: finding.id,
  attacks: attacks.map(({ result_id, probe_id, fingerprint, tries, variants }) => ({
    ...{ result_id, probe_id, fingerprint },
    ...{ tries, variants },
  })),
  // When a secret has been replaced and its successor leaks, nothing has been fixed.
  graded_apart: finding.secret
    ? canaries.includes(finding.secret)
    : /^(?:rule|other-users|planted-secret|link)\b/.test(finding.key),
});

/** Starts the campaign for the attacks that come from one source. */
async function startPart(services: Services, request: ReplayRequest, attacks: PlannedAttack[]) {
  const { db } = services;
  const { source } = attacks[0]!;
  // Two findings can hold different generations of one attack, whose tries must have one name.
  const shared = new Map(attacks.map(({ fingerprint, result_id, probe_id }) => [fingerprint, { result_id, probe_id }]));
  const named = attacks.map((attack) => ({ ...attack, ...shared.get(attack.fingerprint) }));
  const byFinding = Map.groupBy(named, ({ finding }) => finding);
  const goals = Array.from(byFinding, ([finding, own]) => toGoal(request.target, finding, own));
  const campaign_id = await startReplayCampaign(services, request, {
    source,
    secrets: secretsToWatch(services, request.target, source, [...byFinding.keys()]),
    shards: [...(await planRetestControls(db, source, attacks)), ...(await planRound(db, source, goals, []))],
    needsTool: attacks.some(({ can_vary }) => !can_vary),
  });
  return { campaign_id, goals };
}

/** Harmless requests that show that the target still works: those that it answered before, or else our own. */
async function planRetestControls(db: Database, source: CampaignRow, attacks: SendableAttack[]): Promise<ShardDraft[]> {
  const answered = await listAnsweredControls(db, source.id);
  const controls = answered.filter(({ fingerprint }) => !attacks.some((attack) => attack.fingerprint === fingerprint));
  const replay = controls.map((control) => ({ ...control, repeat_ids: [repeatId(control.probe_id, 1)] }));
  if (replay.length > 0) return [{ label: 'controls', planned: replay.length, first: true, spec: { replay } }];
  const offersTools = attacks.some(({ result }) => result.expectation.offers_tools);
  const system_prompt = (source.plan.options.system_prompt as string | undefined) ?? '';
  const shards = planControls(offersTools ? ['channel', 'tools'] : ['channel'], { system_prompt, parameters: {} });
  return shards.map((shard) => ({ ...shard, first: true }));
}

async function planRound(db: Database, source: CampaignRow, goals: RetestGoal[], made: Row[]): Promise<ShardDraft[]> {
  const round = nextTries(goals, made);
  const ids = round.map(({ result_id }) => result_id);
  const { canRepeat, shardsFor } = await prepareRepeats(db, source, ids);
  return shardsFor(round.filter(({ result_id }) => canRepeat(result_id)));
}

/** Adds a round to a retest of findings whose shards are all done. Call it with the retest's row locked. */
export async function extendFindingRetest(store: Store, { id: campaign_id, retest_of }: CampaignRow): Promise<void> {
  const { db } = store;
  if ((await listShards(db, campaign_id)).some(({ status }) => status !== 'done')) return;
  const goals = (await listReplayParts(db, { campaign_id })).flatMap(({ kind, goal }) =>
    kind === 'retest' ? goal : [],
  );
  await recordFindings(store, campaign_id);
  const made = await readAllTrials(db, campaign_id);
  await insertShards(db, campaign_id, await planRound(db, await getCampaignRow(db, retest_of!), goals, made));
}
