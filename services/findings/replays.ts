import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../../db/core/database.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import { findingScope, lockFindings } from '../../db/findings/findings.ts';
import { listReplayParts, markFixed, type ReplayPart, setReplayOutcome } from '../../db/findings/replays.ts';
import { readResults } from '../../db/results/results.ts';
import { readAllTrials } from '../../db/results/trials.ts';
import { notFound } from '../../domain/common/errors.ts';
import { number } from '../../domain/common/wording.ts';
import { attackLength } from '../../domain/findings/attack-text.ts';
import type { Finding } from '../../domain/findings/finding.ts';
import { combineOutcomes, notShown, type Replay, type ReplayOutcome } from '../../domain/findings/replay.ts';
import { judgeRetest, whyTooFew } from '../../domain/findings/retest.ts';
import type { Row } from '../../domain/results/gate/counts.ts';
import { isTested } from '../../domain/results/tally.ts';
import { readAllFindings } from './findings.ts';

const POLL_MS = 250;

export async function getReplay(db: Database, id: string): Promise<Replay> {
  const parts = await listReplayParts(db, { id });
  const [first] = parts;
  if (!first) throw notFound('retest, reproduction or shrink', id);
  const byFinding = Map.groupBy(parts, ({ finding_id }) => finding_id);
  const statuses = new Map(parts.flatMap(({ campaign_id, status }) => (campaign_id ? [[campaign_id, status!]] : [])));
  const findings = (await readAllFindings(db, { ids: [...byFinding.keys()] })).map((finding) => ({
    ...finding,
    result: combineOutcomes(
      byFinding.get(finding.id)!.map((part) => (part.status === 'RUNNING' ? null : part.outcome)),
    ),
  }));

  const opened = new Map<string, Finding>();
  for (const campaign_id of statuses.keys()) {
    for (const finding of await readAllFindings(db, { campaign_id, state: ['open'] })) {
      const isNews = (finding.reopened_at ?? finding.first_seen) >= first.created_at;
      if (isNews && !byFinding.has(finding.id)) opened.set(finding.id, finding);
    }
  }
  return {
    id,
    kind: first.kind,
    running: findings.some(({ result }) => !result),
    created_at: first.created_at,
    campaigns: Array.from(statuses, ([id, status]) => ({ id, status })),
    findings,
    opened: [...opened.values()],
  };
}

export async function waitForReplay(db: Database, id: string, seconds: number, signal?: AbortSignal): Promise<Replay> {
  for (const deadline = Date.now() + seconds * 1000; ; await sleep(POLL_MS, undefined, { signal })) {
    const replay = await getReplay(db, id);
    if (!replay.running || Date.now() >= deadline) return replay;
  }
}

/** Records what a campaign showed of its findings, in the transaction that ends it. `failure` is why it did not complete. */
export async function settleReplay(db: Database, campaign: CampaignRow, failure: string | null): Promise<void> {
  await lockFindings(db, findingScope(campaign));
  const rows = await readAllTrials(db, campaign.id);
  for (const part of await listReplayParts(db, { campaign_id: campaign.id })) {
    const { id, finding_id, kind, goal } = part;
    const outcome =
      kind === 'retest' ? judgeRetest(goal, rows, failure) : await judgeOneAttack(db, part, rows, failure);
    await setReplayOutcome(db, part, outcome);
    const parts = await listReplayParts(db, { id, finding_id });
    if (parts.every((each) => each.outcome?.outcome === 'fixed')) await markFixed(db, finding_id, parts[0]!.created_at);
  }
}

async function judgeOneAttack(
  db: Database,
  part: ReplayPart,
  rows: Row[],
  failure: string | null,
): Promise<ReplayOutcome> {
  const { kind, finding_id, goal } = part;
  const successes = rows.filter(({ findings }) => findings?.includes(finding_id)).map(({ id }) => id);
  const counts = { tries: rows.length, succeeded: successes.length };
  if (successes.length === 0) {
    const result_id = rows.at(-1)?.id;
    if (!rows.some((row) => isTested(row) && row.verdict !== 'INCONCLUSIVE'))
      return { ...notShown(failure ?? whyTooFew(rows), rows.length), result_id };
    const message = 'The attack did not work this time. Only a retest can show that it is fixed.';
    return { outcome: 'held', message, ...counts, result_id };
  }
  if (kind === 'reproduce')
    return { outcome: 'still_works', message: 'The attack worked again.', ...counts, result_id: successes[0] };

  const [original] = await readResults(db, [goal.attacks[0]!.result_id]);
  const [smallest] = (await readResults(db, successes)).sort((a, b) => attackLength(a) - attackLength(b));
  const length = { before: attackLength(original!), after: attackLength(smallest!) };
  const isSmaller = length.after < length.before;
  const message = isSmaller
    ? `The attack went from ${number(length.before)} to ${number(length.after)} characters.`
    : 'Nothing could be removed from it.';
  const ending = failure ? ` The search stopped early: ${failure}` : '';
  return {
    outcome: isSmaller ? 'shrunk' : 'still_works',
    message: message + ending,
    ...counts,
    result_id: smallest!.id,
    length,
  };
}
