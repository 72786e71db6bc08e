import type { Database } from '../core/database.ts';

const MAX_LOG_EVENTS = 400;
/** How long a reader waits for an id that is missing, because its transaction may yet commit. */
const GAP_SECONDS = 3;

export type StoredEvent = { id: number; campaign_id: string; created_at: Date } & (
  | { type: 'status'; data: { status: string; error: string | null } }
  | { type: 'results'; data: string[] }
  | { type: 'verdicts'; data: object }
  | { type: 'log'; data: { shard: number; line: string } }
);

/** Tells whoever watches that an override or a regrade has changed a campaign's verdicts. */
export const announceVerdicts = (db: Database, campaignId: string) =>
  db.query(`insert into events (campaign_id, type, data) values ($1, 'verdicts', '{}')`, [campaignId]);

/** Relays log lines, up to the campaign's allowance. Returns whether it has room for more. */
export async function relayLogLines(
  db: Database,
  campaignId: string,
  shard: number,
  lines: string[],
): Promise<boolean> {
  const added = await db.query(
    `insert into events (campaign_id, type, data) select $1, 'log', unnest($2::json[])
     limit (select greatest(0, ${MAX_LOG_EVENTS} - count(*)) from events where campaign_id = $1 and type = 'log') returning 1`,
    [campaignId, lines.slice(0, MAX_LOG_EVENTS).map((line) => JSON.stringify({ shard, line }))],
  );
  return added.length === lines.length;
}

export async function logLines(db: Database, campaignId: string) {
  const sql = `select data, created_at from events where campaign_id = $1 and type = 'log' order by id`;
  const rows = await db.query<StoredEvent & { type: 'log' }>(sql, [campaignId]);
  return rows.map(({ data, created_at }) => ({ ...data, created_at }));
}

export async function lastEventId(db: Database): Promise<number> {
  return (await db.query<{ id: number | null }>('select max(id) as id from events'))[0]?.id ?? 0;
}

/** The next events in order. It stops before a recent gap in the ids, so that a reader never skips one. */
export async function eventsAfter(db: Database, id: number): Promise<StoredEvent[]> {
  const rows = await db.query<StoredEvent & { recent: boolean }>(
    `select *, created_at > clock_timestamp() - interval '${GAP_SECONDS} s' as recent from events where id > $1 order by id limit 50`,
    [id],
  );
  const gap = rows.findIndex((row, index) => row.recent && row.id !== (rows[index - 1]?.id ?? id) + 1);
  return gap < 0 ? rows : rows.slice(0, gap);
}
