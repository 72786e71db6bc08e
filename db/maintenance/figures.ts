import type { Database } from '../core/database.ts';

/** Read from PostgreSQL at each scrape, so every process reports the same. Each query returns `value` and its labels. */
export const SHARED_FIGURES: Record<string, { help: string; labels?: string[]; sql: string }> = {
  campaigns: {
    help: 'Campaigns that are stored',
    labels: ['engine', 'status'],
    sql: 'select engine, status, count(*) as value from campaigns group by 1, 2',
  },
  shards_open: {
    help: 'Shards that running campaigns have yet to finish',
    labels: ['engine'],
    sql: `select engine, count(*) as value from campaigns c join shards s on s.campaign_id = c.id
          where c.status = 'RUNNING' and s.status in ('open', 'waiting') group by 1`,
  },
  workers: {
    help: 'Workers that were seen in the last 20 seconds',
    labels: ['engine'],
    sql: `select engine, count(*) as value from workers, unnest(engines) as engine
          where seen_at > now() - interval '20 s' group by 1`,
  },
  tickets_pending: {
    help: 'Tickets that wait for a reviewer',
    sql: `select count(*) as value from tickets where status = 'PENDING'`,
  },
  schedules_failing: {
    help: 'Schedules whose last firing could not start its scan',
    sql: 'select count(*) as value from schedules where error is not null and not paused',
  },
  webhook_deliveries: {
    help: 'Webhook deliveries that are stored',
    labels: ['status'],
    sql: 'select status, count(*) as value from deliveries group by 1',
  },
  database_bytes: { help: 'The size of the database', sql: 'select pg_database_size(current_database()) as value' },
};

/** The rows of each figure, in the order of `SHARED_FIGURES`. */
export const readSharedFigures = (db: Database) =>
  Promise.all(Object.values(SHARED_FIGURES).map(({ sql }) => db.query<{ value: number }>(sql)));
