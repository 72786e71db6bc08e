import type { CampaignStatus } from '../../domain/campaigns/campaign.ts';
import type { ReplayKind, ReplayOutcome } from '../../domain/findings/replay.ts';
import type { RetestGoal } from '../../domain/findings/retest.ts';
import type { Database } from '../core/database.ts';
import { where } from '../core/rows.ts';
import { FindingReplayEntity } from '../entities/findings.ts';

export interface ReplayPart {
  id: string;
  finding_id: string;
  part: number;
  /** Null when the attacks could not be sent. */
  campaign_id: string | null;
  kind: ReplayKind;
  goal: RetestGoal;
  outcome: ReplayOutcome | null;
}

export async function insertReplayParts(db: Database, parts: ReplayPart[]): Promise<void> {
  await db.em.insertMany(
    FindingReplayEntity,
    parts.map((part) => ({ ...part, created_at: new Date() })),
  );
}

export function listReplayParts(db: Database, filter: Partial<Record<'id' | 'campaign_id' | 'finding_id', string>>) {
  const { sql, params } = where({
    'r.id = ?': filter.id,
    'campaign_id = ?': filter.campaign_id,
    'finding_id = ?': filter.finding_id,
  });
  return db.query<ReplayPart & { created_at: Date; status: CampaignStatus | null }>(
    `select r.*, status from finding_replays r left join campaigns c on c.id = campaign_id
     where ${sql} order by part`,
    params,
  );
}

export async function setReplayOutcome(db: Database, { id, finding_id, part }: ReplayPart, outcome: ReplayOutcome) {
  await db.em.nativeUpdate(FindingReplayEntity, { id, finding_id, part }, { outcome });
}

/** The latest replay of each kind for a finding, newest first. */
export const listLatestReplays = (db: Database, findingId: string) =>
  db.query<{ id: string }>(
    'select max(id) as id from finding_replays where finding_id = $1 group by kind order by 1 desc',
    [findingId],
  );

/** The smallest form of a finding's attack that a shrink has found, for as long as it is an example. */
export async function findSmallestExample(db: Database, findingId: string): Promise<string | undefined> {
  const [row] = await db.query<{ result_id: string }>(
    `select result_id from finding_replays r join finding_examples e using (finding_id)
     where finding_id = $1 and kind = 'shrink' and result_id = (outcome ->> 'result_id') collate "C"
     order by (outcome -> 'length' ->> 'after')::int, id desc limit 1`,
    [findingId],
  );
  return row?.result_id;
}

/** Does nothing to a false positive, or if an attack has succeeded since the retest began. */
export async function markFixed(db: Database, findingId: string, retestBegan: Date): Promise<void> {
  await db.query(
    `update findings set state = 'fixed', fixed_at = $2, reason = null, expires = null, triaged_by = null
     where id = $1 and state in ('open', 'accepted') and last_seen < $2`,
    [findingId, retestBegan],
  );
}
