import {
  ApplicationFailure,
  CancellationScope,
  continueAsNew,
  defineSignal,
  isCancellation,
  patched,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { CampaignStatus } from '../domain/campaigns/campaign.ts';
import { type CampaignWorkflowInput, CANCEL_SIGNAL } from '../domain/campaigns/orchestration.ts';
import { runShards } from './shards.ts';
import { bookkeeping } from './steps.ts';

const { planCampaign, mintToken, revokeTokens, finishCampaign, requestCancellation } = bookkeeping;

export async function campaign({ cancelled = false, ...run }: CampaignWorkflowInput): Promise<CampaignStatus> {
  const work = new CancellationScope();
  setHandler(defineSignal(CANCEL_SIGNAL), () => {
    cancelled = true;
    work.cancel();
  });

  let unfinished = false;
  try {
    unfinished = await work.run(async () => {
      if (cancelled) return false;
      const plan = await planCampaign(run);
      const token_id = await mintToken(run);
      return token_id !== null && runShards(plan, { ...run, token_id });
    });
  } catch (error) {
    // Temporal's own cancellation ends here too. A step that gave up has stored its cause, which finishCampaign reads.
    cancelled ||= isCancellation(error);
  }
  if (unfinished) return continueAsNew<typeof campaign>({ ...run, cancelled });

  const status = await CancellationScope.nonCancellable(async () => {
    await revokeTokens(run);
    return finishCampaign({ ...run, cancelled });
  });
  return patched('end-as-the-campaign-did') ? endAs(status, run.campaign_id) : status;
}

/** Makes Temporal list the workflow as its campaign ended. The cause stays out of history, since it can quote a prompt. */
async function endAs(status: CampaignStatus, campaign_id: string): Promise<CampaignStatus> {
  if (status === 'FAILED') {
    throw ApplicationFailure.nonRetryable(
      'The campaign failed. Its page in Probeyard has the cause.',
      'CampaignFailed',
    );
  }
  if (status !== 'CANCELLED') return status;
  const workflow = CancellationScope.current();
  if (!workflow.consideredCancelled) {
    await CancellationScope.nonCancellable(() => requestCancellation({ campaign_id, run_id: workflowInfo().runId }));
  }
  return workflow.cancelRequested;
}
