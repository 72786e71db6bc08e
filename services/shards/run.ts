import { setMaxListeners } from 'node:events';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findShared, settleShared, writeAttemptArtifact } from '../../db/campaigns/artifacts.ts';
import { endLease, type Lease, renewLease, takeLease } from '../../db/campaigns/leases.ts';
import { isOutage, throughOutage } from '../../db/core/outage.ts';
import {
  completeShard,
  extendPlan,
  failShard,
  getShard,
  parkShard,
  setPlanned,
  setShardError,
} from '../../db/campaigns/shards.ts';
import { errorMessage, Problem } from '../../domain/common/errors.ts';
import type { ReportedRun, ShardOutcome, ShardStep } from '../../domain/campaigns/orchestration.ts';
import { withoutCanaries } from '../../domain/targets/registered-canaries.ts';
import type { RunContext, ShardContext, Submission } from '../../engines/engine.ts';
import { leaseCaller } from '../../gateway/caller.ts';
import { workingCopy } from '../campaigns/local-files.ts';
import { ticketGrader } from '../../domain/grading/grade-tickets.ts';
import { createJudge } from '../../graders/judge.ts';
import type { Services } from '../services.ts';
import { shardContext, TEMPLATE } from './context.ts';
import { createFailFast, stopIfGateIsLost } from './fail-fast.ts';
import { createShardLog } from './log.ts';
import { createRecorder } from './recorder.ts';
import { waitForTurn } from './pacing.ts';
import { findTappedTarget, learnApplication, modelCallReader } from './tap.ts';
import { type Interruption, watchRun } from './watch.ts';
import { probeWindow } from './window.ts';

/** How long a shutdown waits for answers that are on their way, so that none is paid for twice. */
export const DRAIN_MS = 20_000;

export interface RunRequest extends ShardStep {
  token_id: string;
  /** This worker's own gateway. */
  gatewayUrl: string;
  /** Fires when the activity is cancelled, or the worker stops. */
  signal: AbortSignal;
}

interface Ending {
  interruption: Interruption | null;
  failure: { message: string; final: boolean } | null;
}

/** Runs one attempt at a shard, under a lease of its own. */
export async function runShard(services: Services, request: RunRequest): Promise<ShardOutcome | ReportedRun> {
  const { db, gateway } = services;
  const { engine, context } = await shardContext(services, request);
  const taken = await takeLease(db, request.token_id, request.shard);
  if (!taken) {
    // An earlier attempt may have ended the shard without Temporal hearing of it. Planning again finds what is left.
    const { status } = await getShard(db, request.campaign_id, request.shard);
    return status === 'done' || status === 'failed' ? 'extended' : 'stopped';
  }
  const { lease, secret } = taken;
  let timedOut = false;
  try {
    const tapped = await findTappedTarget(services, request.campaign_id);
    const run = async (runContext: RunContext<unknown, unknown>) =>
      engine.run({ ...runContext, ...(tapped && { tap: await learnApplication(services, tapped, runContext) }) });
    const ending = await supervise(
      services,
      { ...request, lease, secret, context, showsProgress: Boolean(engine.parseReport) },
      run,
    );
    timedOut = ending.interruption?.why === 'timeout';
    request.signal.throwIfAborted();
    const outcome = await throughOutage(
      () => conclude(services, lease, ending, Boolean(engine.parseReport)),
      request.signal,
    );
    const isLost =
      context.campaign.config.fail_fast && outcome === 'done' && (await stopIfGateIsLost(services, lease.campaign_id));
    return isLost ? 'stopped' : outcome;
  } finally {
    const wasLive = await endLease(db, lease).catch(() => false); // Otherwise it expires.
    // The next attempt may run on another worker, which would send again whatever is still upstream.
    if (wasLive && !timedOut) await Promise.race([gateway.idle(lease), sleep(DRAIN_MS, undefined, { ref: false })]);
  }
}

export interface Attempt extends Pick<RunRequest, 'gatewayUrl' | 'signal'> {
  lease: Lease;
  secret: string;
  context: ShardContext<unknown, unknown>;
  showsProgress: boolean;
}

/** Gives `work` all that an engine may use, stops it when it must stop, and commits what it recorded. */
export async function supervise(
  services: Services,
  { lease, secret, context, showsProgress, gatewayUrl, signal: outer }: Attempt,
  work: (context: RunContext<unknown, unknown>) => Promise<void>,
): Promise<Ending> {
  const { db, gateway, tuning } = services;
  const { config } = context.campaign;
  const stop = new AbortController();
  const signal = AbortSignal.any([outer, stop.signal]);
  setMaxListeners(0, signal, outer);
  const recorder = createRecorder(db, lease, outer);
  const failFast = config.fail_fast && createFailFast(services, context, recorder.commit, outer);
  const { inTurn, onHeld } = probeWindow(context.campaign);
  const caller = await leaseCaller(services, lease);
  const retryDuringOutage = <T>(step: () => Promise<T>) => throughOutage(step, outer);

  // The gateway remembers the token now. Otherwise an outage would fail a tool's first requests, and cost the shard a try.
  await gateway.authenticate(secret).catch((error: unknown) => {
    if (!(error instanceof Problem)) throw error; // A lease that is revoked already ends the run in the usual way.
  });
  const readModelCalls = await modelCallReader(services, lease.campaign_id, outer);

  const workDir = join(workingCopy(services, lease.campaign_id), `shard-${lease.shard}-attempt-${lease.epoch}`);
  await rm(workDir, { recursive: true, force: true });
  await mkdir(workDir, { recursive: true, mode: 0o700 });
  const log = createShardLog(db, lease, secret, join(workDir, 'engine.log'));

  // The engine is released at once, while a request that is already upstream goes on to be recorded.
  const waiting = new Set<(reason: unknown) => void>();
  signal.addEventListener('abort', () => waiting.forEach((reject) => reject(signal.reason)));
  const submit = (submission: Submission) =>
    new Promise<Awaited<ReturnType<typeof gateway.submit>>>((resolve, reject) => {
      signal.throwIfAborted();
      waiting.add(reject);
      void waitForTurn(lease.campaign_id)
        .then(() => gateway.submit(caller, submission, { signal, onHeld }))
        .then(resolve, reject)
        .finally(() => waiting.delete(reject));
    });

  const runContext: RunContext<unknown, unknown> = {
    ...context,
    artifacts: {
      read: (name) => retryDuringOutage(() => context.artifacts.read(name)),
      write: (name, content) => retryDuringOutage(() => writeAttemptArtifact(db, lease, name, content)),
    },
    signal,
    workDir,
    template: String((await context.artifacts.read(TEMPLATE)) ?? ''),
    gateway: {
      url: config.gateway_url ?? gatewayUrl,
      token: secret,
      headers: { 'X-AISRF-Source': 'redteam', 'X-AISRF-Campaign-Id': lease.campaign_id },
    },
    submit,
    grade: ticketGrader(context.grader, createJudge(config.judge, submit), readModelCalls),
    inTurn: failFast ? failFast.inTurn : inTurn,
    record(result) {
      recorder.record(withoutCanaries(result, context.campaign.canaries));
      failFast?.noteResult(result);
    },
    log: log.add,
    setPlanned: (count) => retryDuringOutage(() => setPlanned(db, lease, count)),
    async share(name, make) {
      const key = { campaign_id: lease.campaign_id, shard: lease.shard, name };
      const offered = (await retryDuringOutage(() => findShared(db, key))) ?? (await make());
      return retryDuringOutage(() => settleShared(db, key, offered));
    },
    addShards: (shards, notes = []) => retryDuringOutage(() => extendPlan(db, lease, shards, notes)),
  };

  const timing = { graceMs: tuning.approval_grace_ms, timeoutMs: config.timeout_seconds * 1000 };
  const watching = watchRun(db, { lease, showsProgress, ...timing, signal, onTick: log.save }).finally(() =>
    stop.abort(),
  );
  const thrown = await work(runContext).then(
    () => null,
    (error: unknown) => ({ error }),
  );
  stop.abort();
  const interruption = await watching;
  await recorder.commit();
  await retryDuringOutage(log.save);

  if (!thrown) return { interruption: null, failure: null };
  if (isOutage(thrown.error) && !interruption) throw thrown.error; // Temporal repeats the step, and it counts as no failure.
  const timeout = `It ran for longer than timeout_seconds (${config.timeout_seconds}).\n${log.tail()}`.trim();
  if (interruption?.why === 'timeout') return { interruption, failure: { message: timeout, final: true } };
  return {
    interruption,
    failure: { message: log.mask(errorMessage(thrown.error)), final: thrown.error instanceof Problem },
  };
}

async function conclude(
  { db }: Services,
  lease: Lease,
  { interruption, failure }: Ending,
  hasReport: boolean,
): Promise<ShardOutcome | ReportedRun> {
  const { epoch } = lease;
  if (interruption?.why === 'waiting') return parkShard(db, lease, interruption.held).then(() => 'waiting');
  const revoked = (await renewLease(db, lease, hasReport)) === null;
  // An attempt that Temporal had given up on woke, and took the lease. That is no reason to stop the campaign.
  if (revoked && (await getShard(db, lease.campaign_id, lease.shard)).epoch !== epoch) return 'incomplete';
  if (hasReport) {
    await setShardError(db, lease, failure?.message ?? null);
    return { epoch, ended: revoked ? 'stopped' : !failure ? 'normally' : failure.final ? 'for_good' : 'with_error' };
  }
  if (revoked) return 'stopped';
  if (failure) return failShard(db, lease, failure.message, failure.final);
  const { planned, completed } = await getShard(db, lease.campaign_id, lease.shard);
  return completed >= planned
    ? completeShard(db, lease)
    : failShard(db, lease, `It gave ${completed} of ${planned} results.`);
}
