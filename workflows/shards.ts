import {
  CancellationScope,
  CancelledFailure,
  condition,
  defineSignal,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import {
  type CampaignRun,
  type PlanWindow,
  type ShardOutcome,
  WAKE_SIGNAL,
} from '../domain/campaigns/orchestration.ts';
import { shardSteps } from './steps.ts';

const MAX_RECHECK_MS = 3_600_000;
const MAX_HISTORY_EVENTS = 4000;

type Run = CampaignRun & { token_id: string };
type Shard = PlanWindow['shards'][number];

/** Runs a window of shards, a few at a time, until all have settled. Returns whether the campaign has more to do. */
export async function runShards(plan: PlanWindow, run: Run): Promise<boolean> {
  const woken = new Set<number>();
  setHandler(defineSignal<[number[]]>(WAKE_SIGNAL), (shards) => shards.forEach((index) => woken.add(index)));
  let { more } = plan;
  let stopped = false;
  let running = 0;
  const draining = () => stopped || workflowInfo().historyLength > MAX_HISTORY_EVENTS;

  async function seeThrough(shard: Shard): Promise<void> {
    for (let recheckMs = plan.approval_recheck_ms; ;) {
      while (running >= plan.parallel_shards) await condition(() => running < plan.parallel_shards);
      if (draining() || CancellationScope.current().consideredCancelled) return void (more = true);
      running += 1;
      woken.delete(shard.index);
      const outcome = await runShard(plan, shard, run)
        .catch((error: unknown) => {
          stopped = true;
          throw error;
        })
        .finally(() => (running -= 1));

      stopped ||= outcome === 'stopped';
      more ||= outcome === 'extended';
      if (outcome === 'incomplete') continue;
      if (outcome !== 'waiting') return;
      if (!(await condition(() => woken.has(shard.index) || draining(), recheckMs))) {
        recheckMs = Math.min(recheckMs * 2, MAX_RECHECK_MS);
      }
    }
  }

  // Every sibling settles before anything is cleaned up.
  const failure = (await Promise.allSettled(plan.shards.map(seeThrough))).find((end) => end.status === 'rejected');
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure('The campaign was cancelled.');
  if (failure) throw failure.reason;
  return more && !stopped;
}

async function runShard({ engine, has_config }: PlanWindow, { index, label }: Shard, run: Run): Promise<ShardOutcome> {
  const { generateConfig, runEngine, parseReport, matchTickets } = shardSteps(engine, label);
  const step = { ...run, shard: index };
  if (has_config) await generateConfig(step);
  const outcome = await runEngine(step);
  if (typeof outcome === 'string') return outcome;
  await parseReport(step);
  return matchTickets({ ...step, ...outcome });
}
