import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { freePort } from '../../runtime/embedded/service.ts';
import { apiClient } from '../../test/support/api.ts';
import { ADMIN_TOKEN, startProcess } from '../../test/support/product.ts';
import type { Backing } from '../backing.ts';
import { procFile } from '../processes.ts';

type Env = Record<string, string | undefined>;

/** An `api` or a `worker` with a folder of its own, which can be ended and started again. */
async function startNode(stack: AsyncDisposableStack, args: string[], dataDir: string, env: Env) {
  const start = () => startProcess([...args, '--data-dir', dataDir], env);
  const lives = [await start()];
  const current = () => lives.at(-1)!;
  let ended = false;
  stack.defer(async () => void (await current().kill('SIGKILL')));

  return {
    dataDir,
    pid: () => current().pid,
    /** Counts its starts. Null while it is away. */
    life: () => (ended ? null : lives.length),
    /** Whether it has ended without being told to. */
    hasDied: () => !ended && procFile(current().pid, 'cmdline') === '',
    output: () => lives.map((life) => life.output()).join(''),
    /** The attempts of a campaign's shards that ran here. */
    attemptsAt(campaignId: string): string[] {
      const folder = join(dataDir, 'scans', campaignId);
      return existsSync(folder) ? readdirSync(folder) : [];
    },
    /** Resolves to its exit code. */
    end(signal: NodeJS.Signals): Promise<number | null> {
      ended = true;
      return current().kill(signal);
    },
    async start(): Promise<void> {
      // A start gives up on a database that stays away, and a supervisor would try again.
      lives.push(await start().catch(start).catch(start));
      ended = false;
    },
  };
}

export type ClusterNode = Awaited<ReturnType<typeof startNode>>;

/** One `api` and some workers, which share PostgreSQL and Temporal and nothing else. `shared` is for all of them. */
export async function startCluster(stack: AsyncDisposableStack, backing: Backing, workerEnvs: Env[], shared: Env = {}) {
  const env = { ...backing.env, ...shared };
  const port = await freePort(backing.dataDir);
  const url = `http://127.0.0.1:${port}`;
  const node = (name: string, args: string[], own: Env = {}) =>
    startNode(stack, args, join(backing.dataDir, name), { ...env, ...own });
  const [server, ...workers] = await Promise.all([
    node('api', ['api', '--port', String(port)]),
    ...workerEnvs.map((own, index) => node(`worker-${index}`, ['worker'], own)),
  ]);
  const address = backing.env.TEMPORAL_ADDRESS;
  const connection = Connection.lazy({ address, channelArgs: { 'grpc.max_reconnect_backoff_ms': 1000 } });
  stack.defer(() => connection.close());

  return {
    ...backing,
    url,
    server,
    workers,
    api: apiClient(() => url, ADMIN_TOKEN),
    temporal: new Client({ connection, namespace: shared.TEMPORAL_NAMESPACE }),
    async addWorker(own: Env = {}): Promise<ClusterNode> {
      const worker = await node(`worker-${workers.length}`, ['worker'], own);
      workers.push(worker);
      return worker;
    },
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
