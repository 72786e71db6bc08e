import { ApplicationFailure, Context } from '@temporalio/activity';
import { haltCampaign } from '../db/campaigns/leases.ts';
import { isOutage } from '../db/core/outage.ts';
import { errorMessage } from '../domain/common/errors.ts';
import type { Services } from '../services/services.ts';

/** A shorter step sends no heartbeat. Of a longer one's, the worker passes on only some. */
const HEARTBEAT_MS = 2000;
const FAULTS_BEFORE_GIVING_UP = 3;

/**
 * Makes a function an activity. It heartbeats from a timer, and keeps error messages out of workflow history, since
 * they can quote a prompt. An outage is retried for as long as it lasts; any other error soon halts the campaign.
 */
export const guardFor =
  ({ db, log, onlyCampaigns }: Services) =>
  <Step extends object, Out>(work: (step: Step, signal: AbortSignal) => Promise<Out>) =>
  async (step: Step): Promise<Out> => {
    const context = Context.current();
    const { activityType, attempt } = context.info;
    const { campaign_id, shard, schedule_id } = step as { campaign_id?: string; shard?: number; schedule_id?: string };
    // Whoever reaches Temporal can start a workflow of their own, which must not end or disturb a campaign.
    if (campaign_id && campaign_id !== context.info.workflowExecution?.workflowId) {
      throw ApplicationFailure.nonRetryable("Only a campaign's own workflow may run its steps.");
    }
    const canSend = shard !== undefined || schedule_id !== undefined;
    if (canSend && onlyCampaigns && !onlyCampaigns.has(campaign_id ?? '')) {
      throw ApplicationFailure.retryable('This server runs only the campaigns of the commands that are using it.');
    }
    const about = { campaign_id, shard, schedule_id, activity: activityType, attempt };
    // `attempt` also counts crashes and outages, so the step's own faults travel in its heartbeats.
    let faults = Number(context.info.heartbeatDetails ?? 0);
    const heartbeat = setInterval(() => context.heartbeat(faults), HEARTBEAT_MS);
    try {
      const outcome = await work(step, context.cancellationSignal);
      log.debug(about, 'a step finished');
      return outcome;
    } catch (error) {
      if (context.cancellationSignal.aborted) return await context.cancelled;
      log.warn({ err: error, ...about }, 'a step failed');
      if (!isOutage(error)) context.heartbeat((faults += 1));
      const nonRetryable = faults >= FAULTS_BEFORE_GIVING_UP;
      const halting =
        nonRetryable && campaign_id ? haltCampaign(db, campaign_id, `${activityType}: ${errorMessage(error)}`) : null;
      await halting?.catch(() => undefined); // Its unfinished shards still fail the campaign.
      throw ApplicationFailure.create({
        message: `${activityType} failed. The worker's log has the cause.`,
        nonRetryable,
      });
    } finally {
      clearInterval(heartbeat);
    }
  };
