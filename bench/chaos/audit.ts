import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../test/support/api.ts';
import { answerWatch, check, type Evidence, leftProcesses, type StoredAnswers } from './checker.ts';
import type { Cluster } from './cluster.ts';
import { checkFindings } from './findings/checker.ts';
import type { Witness } from './witness.ts';

/** What a scenario found. It has passed when `failures` is empty. */
export interface Report {
  figures: Record<string, string | number>;
  failures: string[];
}

const WATCH_MS = 500;

/** Notes answers as they are stored, until the stack is disposed of. */
export function watchAnswers(stack: AsyncDisposableStack, { sql }: Cluster): StoredAnswers {
  const stored: StoredAnswers = new Map();
  const look = answerWatch(sql, stored);
  const watching = (async () => {
    while (!stack.disposed)
      await look()
        .catch(() => undefined)
        .then(() => sleep(WATCH_MS)); // PostgreSQL may be down.
  })();
  stack.defer(() => watching);
  return stored;
}

/** Runs the checker over a cluster whose campaigns have ended. `logs` is a folder for what the processes printed. */
export async function audit(cluster: Cluster, witness: Witness, evidence: Evidence, logs?: string): Promise<Report> {
  const { sql, server, workers } = cluster;
  const folders = workers.map(({ dataDir }) => dataDir);
  await until('quiet', () => witness.inFlight() === 0 && leftProcesses(folders).length === 0, 10).catch(
    () => undefined,
  );
  const violations = [...(await check(sql, evidence)), ...(await checkFindings(sql)), ...leftProcesses(folders)];
  const nodes = [server, ...workers];
  if (logs) mkdirSync(logs, { recursive: true });
  if (logs) for (const node of nodes) writeFileSync(join(logs, `${basename(node.dataDir)}.log`), node.output());

  const [counts] = await sql<Record<'answered' | 'denied' | 'failed', number>>(
    `select count(*) filter (where status = 'COMPLETED')::int as answered, count(*) filter (where status = 'DENIED')::int as denied,
       count(*) filter (where status = 'FAILED')::int as failed
     from tickets where agent_id not in (select id from agents where tap_key_hash is not null) and model <> all($1)`,
    [evidence.orders.flatMap(({ model, stateful }) => (stateful ? model : []))],
  );
  const { answered, denied, failed } = counts!;
  const deaths = nodes.filter((node) => node.hasDied());
  return {
    failures: [
      ...deaths.map((node) => `${basename(node.dataDir)} ended by itself:\n${node.output().slice(-2000)}`),
      ...violations.map(({ rule, detail }) => `${rule}: ${detail}`),
    ],
    figures: {
      Campaigns: evidence.orders.length,
      'Probes planned': evidence.orders.reduce((sum, { planned }) => sum + planned, 0),
      'Requests that the target saw': evidence.log.length,
      'Tickets answered, denied and failed': `${answered}, ${denied} and ${failed}`,
      'Answers given but never stored': evidence.log.filter(({ answer }) => answer).length - answered,
    },
  };
}
