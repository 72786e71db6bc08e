import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { readSharedFigures, SHARED_FIGURES } from '../../db/maintenance/figures.ts';
import type { Database } from '../../db/core/database.ts';
import type { TicketEnd } from '../../db/tickets/writes.ts';
import type { TicketRole } from '../../domain/traffic/ticket.ts';
import { VERSION } from '../../runtime/package-files.ts';

const SECONDS = [0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120];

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
  const shared = Object.entries(SHARED_FIGURES).map(([name, { help, labels }]) => new Gauge(named(name, help, labels)));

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
      const readings = await readSharedFigures(db).catch(() => null);
      databaseUp.set(readings ? 1 : 0);
      shared.forEach((gauge, index) => {
        gauge.reset();
        if (!readings) gauge.remove({});
        for (const { value, ...labels } of readings?.[index] ?? []) gauge.set(labels, value);
      });
      return registry.metrics();
    },
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
