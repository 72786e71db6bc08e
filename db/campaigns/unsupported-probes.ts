import { UnsupportedProbeEntity } from '../entities/results.ts';
import type { ResultDraft } from '../../domain/results/result.ts';
import { CONTROL_CATEGORY } from '../../domain/common/taxonomy.ts';
import type { Database } from '../core/database.ts';

const MAX_LISTED = 1000;

/**
 * Takes the probes that the target cannot receive out of a shard's plan. Any of `others` that was taken out earlier has a
 * result now, after the target was corrected, and goes back in.
 */
export async function setUnsupported(
  db: Database,
  { campaign_id, shard }: { campaign_id: string; shard: number },
  unsupported: readonly ResultDraft[],
  others: string[],
): Promise<void> {
  await db.query(
    `with removed as (
       insert into unsupported_probes (campaign_id, shard, probe_id, category, reason)
       select $1, $2, * from unnest($3::text[], $4::text[], $5::text[]) on conflict do nothing returning 1
     ), restored as (
       delete from unsupported_probes where campaign_id = $1 and probe_id = any($6) returning 1
     ), change as (select (select count(*) from restored) - (select count(*) from removed) as probes)
     update shards set planned = greatest(planned + probes, 0) from change where campaign_id = $1 and index = $2 and probes <> 0`,
    [
      campaign_id,
      shard,
      unsupported.map(({ probe_id }) => probe_id),
      unsupported.map(({ category }) => category),
      unsupported.map(({ evidence }) => evidence.unsupported),
      others,
    ],
  );
}

/** The columns of `UnsupportedProbes`, for a query in which `c` is the campaign. */
export const UNSUPPORTED_COLUMNS = `
  (select json_agg(u) from (
     select probe_id as id, reason from unsupported_probes where campaign_id = c.id and category <> '${CONTROL_CATEGORY}'
     order by probe_id limit ${MAX_LISTED}) u) as unsupported,
  (select json_agg(u) from (
     select category, count(*) as count,
       (select coalesce(sum(t.count), 0) from tallies t where t.campaign_id = c.id and t.category = p.category) as results
     from unsupported_probes p where campaign_id = c.id and category <> '${CONTROL_CATEGORY}' group by 1) u) as unsupported_categories`;

export const whyUnsupported = async (db: Database, campaign_id: string): Promise<string | undefined> =>
  (await db.em.findOne(UnsupportedProbeEntity, { campaign_id }))?.reason;
