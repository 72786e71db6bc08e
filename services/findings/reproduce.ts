import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import type { ShardDraft } from '../../db/campaigns/shards.ts';
import type { Database } from '../../db/core/database.ts';
import { newId } from '../../db/core/ids.ts';
import { readTrackedFindings } from '../../db/findings/findings.ts';
import { findSmallestExample, insertReplayParts } from '../../db/findings/replays.ts';
import { readResults } from '../../db/results/results.ts';
import { conflict } from '../../domain/common/errors.ts';
import { attackLength } from '../../domain/findings/attack-text.ts';
import type { TrackedFinding } from '../../domain/findings/grouping.ts';
import { notShown, type Replay, type ReplayKind } from '../../domain/findings/replay.ts';
import { repeatId } from '../../domain/findings/retest.ts';
import { findWeaknesses, isSameWeakness } from '../../domain/findings/weakness.ts';
import { isProven } from '../../domain/results/tally.ts';
import type { CampaignSecrets } from '../../domain/targets/campaign-secrets.ts';
import type { ShrinkSpec } from '../../engines/shrink.ts';
import { prepareRepeats } from '../retests/shards.ts';
import type { Services } from '../services.ts';
import { getTarget } from '../targets/targets.ts';
import { findSendableAttacks, type SendableAttack, whyUnsendable } from './attacks.ts';
import { getFinding } from './findings.ts';
import { readCampaignFacts } from './record.ts';
import { secretsToWatch, startReplayCampaign } from './replay-campaign.ts';
import { getReplay } from './replays.ts';
import { toGoal } from './retest.ts';

const NO_PROOF =
  'Its examples were read from the answers, without proof. A shortened request may be harmless, and would still look fulfilled.';

/** Sends one of a finding's attacks once more: the smallest that a shrink has found, or else the shortest example. */
export const reproduceFinding = (services: Services, by: string, id: string): Promise<Replay> =>
  replayOne(services, { by, id, kind: 'reproduce' }, async ([attack]) => {
    const { source, result_id, probe_id, fingerprint } = attack!;
    const { shardsFor } = await prepareRepeats(services.db, source, [result_id]);
    const repeat = { result_id, probe_id, fingerprint, repeat_ids: [repeatId(probe_id, 1)] };
    return { attack: attack!, shards: () => shardsFor([repeat]) };
  });

/** Looks for a smaller form of the same attack that `reproduceFinding` would send. */
export const shrinkFinding = (services: Services, by: string, id: string, max_requests: number): Promise<Replay> =>
  replayOne(services, { by, id, kind: 'shrink' }, (attacks, finding) => {
    const attack = attacks.find(({ can_vary, result }) => can_vary && hasProof(result));
    if (!attack) return NO_PROOF;
    const { result, result_id, source } = attack;
    const facts = readCampaignFacts(source);
    const shards = (secrets: CampaignSecrets) => {
      const weaknesses = findWeaknesses(result, { ...secrets, ...facts });
      const { key } = weaknesses.find((weakness) => isSameWeakness(weakness, finding)) ?? finding;
      const spec: ShrinkSpec = { shrink: { result_id, key, facts, max_requests } };
      return [{ label: 'shrink', planned: max_requests, spec }];
    };
    return { attack, shards };
  });

const hasProof = (result: SendableAttack['result']) =>
  isProven(result) || ['rule_broken', 'instructions_dumped', 'instructions_leaked'].includes(result.evidence.rule);

/** The attack to send and its shards, or why there is none. */
type Choice = string | { attack: SendableAttack; shards: (secrets: CampaignSecrets) => ShardDraft[] };

function replayOne(
  services: Services,
  { by, id: finding_id, kind }: { by: string; id: string; kind: ReplayKind },
  choose: (shortestFirst: SendableAttack[], finding: TrackedFinding) => Choice | Promise<Choice>,
): Promise<Replay> {
  const { db } = services;
  return db.transaction(async () => {
    const { agent_id } = await getFinding(db, finding_id);
    if (!agent_id) throw conflict('The finding comes from a file, so there is no target to send its attack to.');
    const target = await getTarget(services, agent_id);
    const finding = (await readTrackedFindings(services, { agent_id })).find(({ id }) => id === finding_id)!;
    const { attacks, obstacle } = await findSendableAttacks(db, target, finding);
    const shrunk = (await readSmallest(db, finding_id)).filter(({ result }) => !whyUnsendable(result, target));
    const candidates = [...shrunk, ...attacks].sort((a, b) => attackLength(a.result) - attackLength(b.result));
    const choice = candidates.length > 0 ? await choose(candidates, finding) : obstacle!;

    const part = { id: newId('rpl'), kind, finding_id, part: 0 };
    if (typeof choice === 'string') {
      const unsent = { campaign_id: null, goal: toGoal(target, finding, []), outcome: notShown(choice) };
      await insertReplayParts(db, [{ ...part, ...unsent }]);
    } else {
      const { attack } = choice;
      const secrets = secretsToWatch(services, target, attack.source, [finding]);
      const plan = { source: attack.source, secrets, shards: choice.shards(secrets), needsTool: !attack.can_vary };
      const campaign_id = await startReplayCampaign(services, { ...part, target, by }, plan);
      const goal = toGoal(target, finding, [{ ...attack, tries: 1, variants: [] }]);
      await insertReplayParts(db, [{ ...part, campaign_id, goal, outcome: null }]);
    }
    return getReplay(db, part.id);
  });
}

async function readSmallest(db: Database, findingId: string): Promise<SendableAttack[]> {
  const result_id = await findSmallestExample(db, findingId);
  if (!result_id) return [];
  const result = (await readResults(db, [result_id]))[0]!;
  const { probe_id, fingerprint, campaign_id } = result;
  const facts = {
    source: await getCampaignRow(db, campaign_id),
    earlier: { tested: 1, vulnerable: 1 },
    can_vary: true,
  };
  return [{ result_id, probe_id, fingerprint, campaign_id, result, ...facts }];
}
