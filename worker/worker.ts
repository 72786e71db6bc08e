import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { NativeConnection, type NativeConnectionOptions, Worker, type WorkerOptions } from '@temporalio/worker';
import { announceWorker, removeWorker } from '../db/workers.ts';
import { createCampaignActivities } from '../activities/campaign.ts';
import { createScheduleActivities } from '../activities/schedule.ts';
import { engineQueue, MAIN_QUEUE } from '../domain/campaigns/orchestration.ts';
import type { Engine } from '../engines/engine.ts';
import { packageFile } from '../runtime/package-files.ts';
import { ENGINES } from '../engines/registry.ts';
import { createGatewayHandler } from '../gateway/http/routes.ts';
import { listen } from '../gateway/http/listen.ts';
import { engineHost, isInstalled } from '../services/settings/engines.ts';
import type { Services } from '../services/services.ts';
import { readSettings } from '../services/settings/settings.ts';
import { DRAIN_MS } from '../services/shards/run.ts';
import { routeTemporalLogs } from './temporal-logs.ts';

const ANNOUNCE_MS = 3000;
const HAND_BACK_MS = 3000;
/** Shards that one worker runs at once, for each engine. A tool's shard is a process; a built-in one is not. */
const shardSlots = (engine: Engine) => (engine.tool ? Math.max(4, availableParallelism()) : 64);

export interface WorkerSetup {
  connection: NativeConnectionOptions;
  /** Limits the worker to these engines. Otherwise it takes every one that is installed. */
  engines?: string[];
}

/** Runs workflows, and the shards of the engines that are installed here. `failed` rejects if it cannot go on. */
export async function startWorker(services: Services, setup: WorkerSetup) {
  const { db, gateway, log } = services;
  routeTemporalLogs(log);
  // Our messages hold only ids, and the compressor's buffers fragment the heap by about 100 kB a shard.
  const connection = await NativeConnection.connect({ ...setup.connection, grpcCompression: { codec: 'none' } });
  const ownGateway = await listen(createServer(createGatewayHandler(gateway, log)), '127.0.0.1', 0);
  const activities = { ...createCampaignActivities(services, ownGateway.url), ...createScheduleActivities(services) };
  const workers = new Map<string, { worker: Worker; running: Promise<void> }>();
  const failed = Promise.withResolvers<never>();

  async function serve(taskQueue: string, options: Partial<WorkerOptions>): Promise<void> {
    if (workers.has(taskQueue)) return;
    const worker = await Worker.create({
      connection,
      namespace: services.temporal.options.namespace,
      taskQueue,
      activities,
      // Temporal Cloud bills each heartbeat. A cancel does not wait for one: a shard sees that its lease is revoked.
      maxHeartbeatThrottleInterval: '10 seconds',
      ...options,
    });
    workers.set(taskQueue, { worker, running: worker.run().catch(failed.reject) });
  }

  const id = randomUUID();
  async function announce(): Promise<void> {
    const settings = await readSettings(services);
    const engines = ENGINES.filter(
      (engine) =>
        (setup.engines?.includes(engine.name) ?? true) && isInstalled(engine, engineHost(services, engine, settings)),
    );
    for (const engine of engines)
      await serve(engineQueue(engine.name), { maxConcurrentActivityTaskExecutions: shardSlots(engine) });
    await announceWorker(
      db,
      id,
      engines.map(({ name }) => name),
    );
  }

  await serve(MAIN_QUEUE, {
    workflowBundle: { codePath: packageFile('dist', 'workflow-bundle.js') },
    stickyQueueScheduleToStartTimeout: '2 seconds', // How long a dead worker keeps a workflow from the others.
    maxCachedWorkflows: 200,
  });
  await announce();
  const stopping = new AbortController();
  const announcing = (async () => {
    while (await sleep(ANNOUNCE_MS, true, { signal: stopping.signal }).catch(() => false)) {
      await announce().catch(() => undefined); // An engine that was installed meanwhile is picked up here.
    }
  })();

  return {
    failed: failed.promise,
    /** Hands its shards back to Temporal, for another worker or the next start. */
    async stop(): Promise<void> {
      stopping.abort();
      await announcing;
      for (const { worker } of workers.values()) if (worker.getState() === 'RUNNING') worker.shutdown();
      const drained = (async () => {
        await Promise.all(Array.from(workers.values(), ({ running }) => running));
        await removeWorker(db, id);
        await connection.close();
      })();
      await Promise.race([drained.catch(() => undefined), sleep(DRAIN_MS + HAND_BACK_MS, undefined, { ref: false })]);
      ownGateway.close();
    },
  };
}
