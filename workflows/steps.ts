import { ActivityCancellationType, type ActivityOptions, proxyActivities } from '@temporalio/workflow';
import type { CampaignActivities } from '../activities/campaign.ts';
import { engineQueue } from '../domain/campaigns/orchestration.ts';

/** Retries are unlimited, so that an outage only pauses a campaign. Each activity decides for itself when to give up. */
export const RETRY: ActivityOptions = {
  startToCloseTimeout: '1 hour',
  heartbeatTimeout: '15 seconds',
  retry: { initialInterval: '500 milliseconds', maximumInterval: '5 seconds' },
};

export const bookkeeping = proxyActivities<CampaignActivities>(RETRY);

/** A shard's steps, on the queue of the workers that have its engine. `summary` names the shard in the Temporal UI. */
export const shardSteps = (engine: string, summary: string) =>
  proxyActivities<CampaignActivities>({
    ...RETRY,
    summary,
    taskQueue: engineQueue(engine),
    // The activity enforces the campaign's own timeout, which leaves out the time spent waiting for approval.
    startToCloseTimeout: '365 days',
    // The engine must be gone, and its results committed, before the campaign is marked as ended.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
