import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Database } from '../../db/core/database.ts';
import type { TicketEnd } from '../../db/tickets/writes.ts';
import type { TicketRole } from '../../domain/traffic/ticket.ts';
import { VERSION } from '../../runtime/package-files.ts';

const SECONDS = [0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120];

/** Read from PostgreSQL at each scrape, so every process reports the same. Each query returns `value` and its labels. */
const SHARED: Record<string, { help: string; labels?: string[]; sql: string }> = {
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

/** One process's metrics. No label holds a name, an id or a text that a user chose. */
export function createMetrics(db: Database) {
  const registry = new Registry();
  const named = (name: string, help: string, labelNames: string[] = []) => {
    return { name: `probeyard_${name}`, help, labelNames, registers: [registry] };
  };
  new Gauge(named('build_info', 'The version', ['version'])).set({ version: VERSION }, 1);
  const sent = new Counter(
    named('upstream_requests_total', 'Requests sent upstream, retries included', ['role', 'outcome']),
  );
  const upstreamSeconds = new Histogram({
    ...named('upstream_seconds', 'Time for an upstream reply', ['role']),
    buckets: SECONDS,
  });
  const tokens = new Counter(named('tokens_total', 'Tokens that upstreams reported', ['role', 'side']));
  const httpSeconds = new Histogram({
    ...named('http_request_seconds', 'Time for a reply of the API or its gateway', ['method', 'route', 'status']),
    buckets: SECONDS,
  });
  const databaseUp = new Gauge(named('database_up', 'Whether this process can read the database'));
  const shared = Object.entries(SHARED).map(([name, { help, labels, sql }]) => ({
    sql,
    gauge: new Gauge(named(name, help, labels)),
  }));

  return {
    contentType: registry.contentType,
    /** Adds CPU, memory and event loop figures, which cost a little to keep. */
    watchProcess: () => collectDefaultMetrics({ register: registry }),

    countUpstream(role: TicketRole, { tries, prompt_tokens, completion_tokens }: TicketEnd): void {
      for (const { failure, duration_ms } of tries) {
        sent.inc({ role, outcome: failure ?? 'answered' });
        upstreamSeconds.observe({ role }, duration_ms / 1000);
      }
      tokens.inc({ role, side: 'prompt' }, prompt_tokens);
      tokens.inc({ role, side: 'completion' }, completion_tokens);
    },

    timeRequest: () => httpSeconds.startTimer(),

    /** Without a database the shared figures are left out, since a stale or zero one would mislead. */
    async scrape(): Promise<string> {
      const reading = Promise.all(shared.map(({ sql }) => db.query<{ value: number }>(sql)));
      const readings = await reading.catch(() => null);
      databaseUp.set(readings ? 1 : 0);
      shared.forEach(({ gauge }, index) => {
        gauge.reset();
        if (!readings) gauge.remove({});
        for (const { value, ...labels } of readings?.[index] ?? []) gauge.set(labels, value);
      });
      return registry.metrics();
    },
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
