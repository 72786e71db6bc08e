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
];

export async function deleteExpiredRows(db: Database): Promise<void> {
  for (const rows of EXPIRED) await db.query(`delete from ${rows}`);
}

export const deleteTicketsOutsideCampaigns = (db: Database, before: Date) =>
  db.query('delete from tickets where campaign_id is null and finished_at < $1', [before]);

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
