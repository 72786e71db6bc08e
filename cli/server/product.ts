import { mkdirSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { createApp } from '../../api/app.ts';
import { metricsHandler, timed } from '../../api/metrics.ts';
import { createKeyring } from '../../db/core/keyring.ts';
import { badInput } from '../../domain/common/errors.ts';
import { createGateway } from '../../gateway/gateway.ts';
import { listen } from '../../gateway/http/listen.ts';
import { startTapPresence } from '../../gateway/tap/presence.ts';
import { ensureAdmin, isRevokedToken, mintOperatorToken } from '../../services/access/api-tokens.ts';
import { MAINTENANCE_JOBS } from '../../services/maintenance/jobs.ts';
import { recordEarlierFindings } from '../../services/findings/record.ts';
import { removeClearCanaries } from '../../services/results/clear-canaries.ts';
import { createGrader } from '../../graders/grader.ts';
import { createMetrics } from '../../services/maintenance/metrics.ts';
import { startReconciler } from '../../services/maintenance/reconciler.ts';
import { checkSecretKey } from '../../services/maintenance/secret-key.ts';
import type { Services } from '../../services/services.ts';
import { DRAIN_MS } from '../../services/shards/run.ts';
import { startWorker } from '../../worker/worker.ts';
import type { Config } from '../config.ts';
import { saveConfiguredTargets } from './configured-targets.ts';
import { connectDatabase, type Infrastructure, ownInfrastructure } from './infrastructure.ts';
import { advertise } from './local-server.ts';
import { jsonLog } from './log.ts';
import { secretKeys } from './secret-key.ts';
import { connectTemporal, temporalOptions } from './temporal.ts';

/** `all` is one process with whatever it needs embedded. The halves share nothing but PostgreSQL and Temporal. */
export type Part = 'all' | 'api' | 'worker';

export interface Product extends AsyncDisposable {
  services: Services;
  /** Empty for a worker. */
  url: string;
  /** Lets commands on this machine in. Empty for a half. */
  localToken: string;
  /** Set when the first admin's token was made up just now. */
  adminToken: string | null;
  /** Rejects if the worker cannot go on. */
  failed: Promise<never>;
}

/**
 * Starts things in order. Disposing of the product stops them in reverse, as does a failure half-way.
 * A `temporary` one serves a command, and runs only the campaigns that it is asked to.
 */
export async function startProduct(
  config: Config,
  part: Part,
  { temporary = false, log = jsonLog(config.env.PROBEYARD_LOG_LEVEL) } = {},
): Promise<Product> {
  await using stack = new AsyncDisposableStack();
  const { env } = config;

  // The port comes first, so that a clash shows before anything slow has started.
  let handle: RequestListener = (_request, response) => void response.writeHead(503, { 'retry-after': '1' }).end();
  const server =
    part === 'worker'
      ? null
      : await listen(
          createServer((...call) => handle(...call)),
          config.host,
          config.port,
        );
  stack.defer(() => server?.close());

  const infrastructure =
    part === 'all' ? await ownInfrastructure(config, stack, { temporal: true }) : sharedInfrastructure(config, part);
  const services = await openServices(config, infrastructure, log, stack);
  if (temporary) services.onlyCampaigns = new Set();
  await serveMetrics(config, services, stack);
  const adminToken = part === 'worker' ? null : await ensureAdmin(services.db, env.PROBEYARD_ADMIN_TOKEN, !temporary);
  if (env.PROBEYARD_ADMIN_TOKEN && (await isRevokedToken(services.db, env.PROBEYARD_ADMIN_TOKEN))) {
    services.log.warn('PROBEYARD_ADMIN_TOKEN was revoked or replaced, and no longer works. Set a new one.');
  }

  if (env.PROBEYARD_TARGETS_FILE && part !== 'worker')
    await saveConfiguredTargets(services, env.PROBEYARD_TARGETS_FILE);

  const stopping = Promise.withResolvers<void>();
  const overdue = stopping.promise.then(() => sleep(DRAIN_MS, undefined, { ref: false }));
  stack.defer(async () => void (await Promise.race([services.gateway.idle(), overdue])));
  const setup = {
    connection: temporalOptions(config, infrastructure.temporalAddress),
    engines: env.PROBEYARD_WORKER_ENGINES,
  };
  const worker = part === 'api' ? null : stack.adopt(await startWorker(services, setup), (started) => started.stop());
  const reconciler = stack.adopt(startReconciler(services, MAINTENANCE_JOBS), (started) => started.stop());
  services.nudge = () => services.db.afterCommit(reconciler.nudge);

  const url = server?.url ?? '';
  const localToken = part === 'all' ? await mintOperatorToken(services.db, 'local') : '';
  if (localToken) advertise(services.dataDir, { url, token: localToken, temporary }, stack);
  if (server) {
    stack.defer(() => server.drain());
    const tapPresence = stack.adopt(startTapPresence(services.db), (started) => started.stop());
    services.noteTapLapse = tapPresence.noteLapse;
    handle = timed(services.metrics, createApp(services, { trustProxy: env.PROBEYARD_TRUST_PROXY }));
  }
  stack.defer(stopping.resolve);

  const running = stack.move();
  const failed = worker?.failed ?? new Promise<never>(() => undefined);
  return { services, url, localToken, adminToken, failed, [Symbol.asyncDispose]: () => running.disposeAsync() };
}

async function serveMetrics({ env, host }: Config, { metrics, log }: Services, stack: AsyncDisposableStack) {
  const port = env.PROBEYARD_METRICS_PORT;
  if (port === undefined) return;
  const server = await listen(createServer(metricsHandler(metrics)), host, port, 'PROBEYARD_METRICS_PORT');
  stack.defer(() => server.close());
  metrics.watchProcess();
  log.info({ url: `${server.url}/metrics` }, 'serving metrics');
}

function sharedInfrastructure({ env, dataDir }: Config, part: Part): Infrastructure {
  const missing = (['DATABASE_URL', 'TEMPORAL_ADDRESS', 'PROBEYARD_SECRET_KEY'] as const).filter((name) => !env[name]);
  if (missing.length > 0)
    throw badInput(`\`${part}\` needs ${missing.join(', ')}. For a single machine, use \`serve\`.`);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  return {
    databaseUrl: env.DATABASE_URL ?? '',
    temporalAddress: env.TEMPORAL_ADDRESS ?? '',
    temporalUiUrl: env.TEMPORAL_UI_URL,
  };
}

async function openServices(
  config: Config,
  infrastructure: Infrastructure,
  log: Logger,
  stack: AsyncDisposableStack,
): Promise<Services> {
  const { env, dataDir, toolsDir } = config;
  const store = {
    db: await connectDatabase(infrastructure.databaseUrl, stack),
    keys: createKeyring(secretKeys(config)),
  };
  await checkSecretKey(store);
  await removeClearCanaries(store);
  await recordEarlierFindings(store);
  const temporal = stack.adopt(await connectTemporal(config, infrastructure.temporalAddress), (client) =>
    client.connection.close(),
  );
  const metrics = createMetrics(store.db);
  return {
    ...store,
    metrics,
    gateway: createGateway(store, toolsDir, metrics.countUpstream),
    grader: stack.adopt(createGrader(), (grader) => grader.close()),
    temporal,
    log,
    dataDir,
    toolsDir,
    temporalUiUrl: infrastructure.temporalUiUrl ?? null,
    tuning: {
      approval_grace_ms: env.PROBEYARD_APPROVAL_GRACE_SECONDS * 1000,
      approval_recheck_ms: env.PROBEYARD_APPROVAL_RECHECK_SECONDS * 1000,
      shards_per_run: env.PROBEYARD_SHARDS_PER_RUN,
    },
    onlyCampaigns: null,
    nudge: () => undefined,
  };
}
