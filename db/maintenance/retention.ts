import type { Database } from '../core/database.ts';

/** Rows that have expired, whatever the settings say. */
const EXPIRED = [
  'api_tokens where expires_at < now()',
  `workers where seen_at < now() - interval '1 day'`,
  `events where type = 'results' and created_at < now() - interval '1 day'`,
  `target_sessions where campaign_id is null and updated_at < now() - interval '1 day'`,
  `deliveries where created_at < now() - interval '30 days'`,
  'findings where examples = 0 and agent_id in (select id from agents where archived or internal)',
  'groups g where not exists (select from campaigns where group_id = g.id)',
  // The hour is for a campaign that was being planned as its corpus was removed.
  `corpora c where removed_at < now() - interval '1 hour'
     and not exists (select from campaigns where strpos(plan::text, c.id) > 0)`,
];

export async function deleteExpiredRows(db: Database): Promise<void> {
  for (const rows of EXPIRED) await db.query(`delete from ${rows}`);
}

export const deleteTicketsOutsideCampaigns = (db: Database, before: Date) =>
  db.query('delete from tickets where campaign_id is null and finished_at < $1', [before]);

/** What retention would delete, if it kept nothing that ended before this time. */
export async function countOlder(db: Database, before: Date) {
  const [counts] = await db.query<{ campaigns: number; results: number; other_tickets: number }>(
    `with old as (select id, retest_of from campaigns where coalesce(imported_at, finished_at) < $1)
     select (select count(*)::int from old where retest_of is null) as campaigns,
       (select coalesce(sum(count), 0)::int from tallies where campaign_id in (select id from old)) as results,
       (select count(*)::int from tickets where campaign_id is null and finished_at < $1) as other_tickets`,
    [before],
  );
  return counts!;
}

/** Locks a campaign that ended before this time. An import has its report's dates, so its age counts from the import. */
export async function lockOldCampaign(db: Database, before: Date): Promise<{ id: string } | undefined> {
  const oldest = `select id from campaigns c where coalesce(imported_at, finished_at) < $1
    and not exists (select from campaigns where retest_of = c.id and status = 'RUNNING')
    order by id limit 1 for update skip locked`;
  return (await db.query<{ id: string }>(oldest, [before]))[0];
}

/** Those of `names` that look like a campaign's id and belong to no stored campaign. */
export const unknownCampaigns = (db: Database, names: string[]) =>
  db.query<{ id: string }>(
    `select id from unnest($1::text[]) as id where id like 'cmp\\_%' except select id from campaigns`,
    [names],
  );
