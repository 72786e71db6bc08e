import type { RunComparison } from '../../domain/results/diff/run-comparison.ts';
import type { Database } from '../core/database.ts';
import { STATE } from '../findings/findings.ts';

export interface StoredComparison {
  outline: RunComparison | null;
  /** Names the newest results of the campaign, its baseline and its retests, and its triaged findings. */
  basis: string;
  /** Whether `outline` was made from those results. */
  current: boolean;
  /** Whether the campaign's end has yet to be announced, as it has while its new findings are being sent again. */
  pending: boolean;
}

export async function findComparison(db: Database, campaignId: string): Promise<StoredComparison | undefined> {
  const [row] = await db.query<StoredComparison>(
    `select stored.outline, latest.basis, coalesce(stored.basis = latest.basis, false) as current,
       exists (select from endings where campaign_id = c.id) as pending
     from campaigns c left join comparisons stored on stored.campaign_id = c.id, lateral (
       select concat_ws(' ', string_agg((select max(id) from results where campaign_id = kin.id), ' ' order by kin.id), (
         select string_agg(id, ' ' order by id) from findings f
         where coalesce(agent_id, campaign_id) = c.agent_id and ${STATE} in ('accepted', 'false_positive')
           and exists (select from finding_examples where finding_id = f.id and campaign_id = c.id))) as basis
       from campaigns kin where kin.id in (c.id, c.baseline_id) or kin.retest_of = c.id and kin.replay_id is null) latest
     where c.id = $1`,
    [campaignId],
  );
  return row;
}

export async function storeComparison(db: Database, campaignId: string, outline: RunComparison, basis: string) {
  await db.query(
    `insert into comparisons (campaign_id, outline, basis) values ($1, $2, $3)
     on conflict (campaign_id) do update set outline = $2, basis = $3`,
    [campaignId, JSON.stringify(outline), basis],
  );
}
