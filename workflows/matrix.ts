import { CancellationScope, executeChild, ParentClosePolicy } from '@temporalio/workflow';
import { type MatrixWorkflowInput, toSearchAttributes } from '../domain/campaigns/orchestration.ts';
import type { campaign } from './campaign.ts';
import { bookkeeping } from './steps.ts';

/** One child campaign for each target. A target that fails leaves the others running, unless `stop_on_failure` is set. */
export async function matrix(input: MatrixWorkflowInput): Promise<void> {
  const { group_id, campaigns, stop_on_failure, without_search_attributes } = input;
  const completes = ({ campaign_id, run, ...attributes }: MatrixWorkflowInput['campaigns'][number]) =>
    executeChild<typeof campaign>('campaign', {
      workflowId: campaign_id,
      args: [{ campaign_id, run }],
      typedSearchAttributes: without_search_attributes ? [] : toSearchAttributes({ ...attributes, group_id }),
      // The default would terminate a child without letting it revoke its tokens.
      parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
    }).then(
      (status) => status === 'COMPLETED',
      () => false,
    );

  if (!stop_on_failure) return void (await Promise.all(campaigns.map(completes)));
  for (const member of campaigns) {
    if (await completes(member)) continue;
    return CancellationScope.nonCancellable(() => bookkeeping.cancelGroup({ group_id }));
  }
}
