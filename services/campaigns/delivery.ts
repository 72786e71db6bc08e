import {
  type Client,
  isGrpcServiceError,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { findGroup, groupsToStart, setStartRequested } from '../../db/campaigns/groups.ts';
import { findRuns, lockRun, type RunState, startedRuns, undeliveredRuns, updateRun } from '../../db/campaigns/runs.ts';
import { haltCampaign } from '../../db/campaigns/leases.ts';
import { markWoken, shardsToWake } from '../../db/campaigns/shards.ts';
import {
  CANCEL_SIGNAL,
  type CampaignWorkflowInput,
  MAIN_QUEUE,
  type MatrixWorkflowInput,
  SEARCH_ATTRIBUTES,
  toSearchAttributes,
  WAKE_SIGNAL,
} from '../../domain/campaigns/orchestration.ts';
import type { Services } from '../services.ts';
import { cancelGroupAfterFailure, finishCampaign } from './lifecycle.ts';

const [INVALID_ARGUMENT, PERMISSION_DENIED] = [3, 7];

/** Carries committed requests to Temporal: starts, cancellations, and reviewers' decisions. */
export async function deliverRequests(services: Services): Promise<void> {
  const { db } = services;
  for (const group of await groupsToStart(db)) {
    await startMatrix(services, group).catch(async (error: unknown) => {
      await failIfRefused(services, error, await findRuns(db, { group_id: group.id, status: 'RUNNING', run: 1 }));
      await setStartRequested(db, group.id, false);
    });
  }
  for (const campaign of await undeliveredRuns(db)) {
    if (campaign.cancel_requested) await deliverCancel(services, campaign);
    else await startWorkflow(services, campaign).catch((error: unknown) => failIfRefused(services, error, [campaign]));
  }
  for (const { campaign_id, shards } of await shardsToWake(db)) {
    await signal(services, campaign_id, WAKE_SIGNAL, shards);
    await markWoken(db, campaign_id, shards);
  }
}

/** Restarts the workflows that Temporal has lost or that were stopped there, and fails the campaigns whose workflow broke. */
export async function reviveWorkflows(services: Services): Promise<void> {
  const { db } = services;
  for (const campaign of await startedRuns(db)) {
    const { id, run, group_id } = campaign;
    const parent = group_id && run === 1 ? await workflowStatus(services, group_id) : null;
    const status = await workflowStatus(services, id);
    if (status === 'RUNNING' || status === 'CONTINUED_AS_NEW' || (status === null && parent === 'RUNNING')) continue;
    if (status !== 'FAILED' && status !== 'TIMED_OUT') {
      if (group_id && run === 1 && (await waitsForItsTurn(services, group_id, id))) continue;
      await updateRun(db, { id, run, status: 'RUNNING' }, { started_run: run - 1, cancel_delivered: false });
      continue;
    }
    const how = status.toLowerCase().replace('_', ' ');
    await failCampaign(
      services,
      campaign,
      `Its workflow ended in Temporal as ${how}. Resume the campaign to finish it.`,
    );
  }
}

/** Keeps the order of a group that stops at its first failure, once the group's own workflow is gone. */
async function waitsForItsTurn(services: Services, group_id: string, id: string): Promise<boolean> {
  if (!(await findGroup(services.db, group_id))?.stop_on_failure) return false;
  await cancelGroupAfterFailure(services, group_id);
  const members = await findRuns(services.db, { group_id });
  if (members.some((member) => member.id === id && member.cancel_requested)) return false;
  return members.some((member) => member.id < id && member.status !== 'COMPLETED');
}

/** Whether the namespace has all of our search attributes. Temporal Cloud allows a query, though not their listing. */
function hasSearchAttributes(temporal: Client): Promise<boolean> {
  const query = SEARCH_ATTRIBUTES.map((name) => `${name} = 'none'`).join(' and ');
  return temporal
    .withDeadline(Date.now() + 3000, () => temporal.workflow.count(query))
    .then(
      () => true,
      () => false,
    );
}

/** Asking again does not cure a refusal, so its campaigns end with the cause. Any other error is thrown, to be retried. */
async function failIfRefused(services: Services, error: unknown, campaigns: RunState[]): Promise<void> {
  const cause = error instanceof Error ? error.cause : undefined;
  if (!isGrpcServiceError(cause) || ![INVALID_ARGUMENT, PERMISSION_DENIED].includes(cause.code)) throw error;
  const message = `Temporal refused to start its workflow (${cause.details}). Check that the credentials may write to the namespace, and resume the campaign.`;
  for (const campaign of campaigns) await failCampaign(services, campaign, message);
}

/** Does nothing if the campaign has been resumed since this run. */
function failCampaign(services: Services, { id, run }: RunState, cause: string): Promise<void> {
  const { db } = services;
  return db.transaction(async () => {
    if (!(await lockRun(db, id, run))) return;
    await haltCampaign(db, id, cause);
    await finishCampaign(services, { campaign_id: id, run });
  });
}

async function startWorkflow({ db, temporal }: Services, campaign: RunState): Promise<void> {
  const { id, run } = campaign;
  const input: CampaignWorkflowInput = { campaign_id: id, run };
  const options = {
    workflowId: id,
    taskQueue: MAIN_QUEUE,
    args: [input],
    typedSearchAttributes: (await hasSearchAttributes(temporal)) ? toSearchAttributes(campaign) : [],
  };
  // Either this run has started, and will say so itself, or the last one is still closing.
  if (await ignoreError(WorkflowExecutionAlreadyStartedError, temporal.workflow.start('campaign', options))) {
    await updateRun(db, { id, run }, { started_run: run });
  }
}

async function startMatrix(
  { db, temporal }: Services,
  { id, stop_on_failure }: { id: string; stop_on_failure: boolean },
) {
  const members = await findRuns(db, { group_id: id, status: 'RUNNING', run: 1 });
  const campaigns = members.map(({ id, run, engine, agent_id }) => ({
    campaign_id: id,
    run,
    engine,
    agent_id: agent_id ?? null,
  }));
  const without_search_attributes = !(await hasSearchAttributes(temporal));
  const input: MatrixWorkflowInput = { group_id: id, stop_on_failure, campaigns, without_search_attributes };
  await temporal.workflow.start('matrix', {
    workflowId: id,
    workflowIdConflictPolicy: 'USE_EXISTING',
    taskQueue: MAIN_QUEUE,
    args: [input],
    typedSearchAttributes: without_search_attributes
      ? []
      : toSearchAttributes({ engine: campaigns[0]?.engine, group_id: id }),
  });
  await setStartRequested(db, id, false);
}

async function deliverCancel(services: Services, { id, run }: RunState): Promise<void> {
  if (!(await signal(services, id, CANCEL_SIGNAL))) await finishCampaign(services, { campaign_id: id, run });
  else await updateRun(services.db, { id, run }, { cancel_delivered: true, started_run: run });
}

/** False when no such workflow is running. */
async function signal({ temporal }: Services, id: string, name: string, ...args: unknown[]): Promise<boolean> {
  return (await ignoreError(WorkflowNotFoundError, temporal.workflow.getHandle(id).signal(name, ...args))) !== null;
}

async function workflowStatus({ temporal }: Services, id: string) {
  return (await ignoreError(WorkflowNotFoundError, temporal.workflow.getHandle(id).describe()))?.status.name ?? null;
}

/** Null where the call fails with the expected error. */
export const ignoreError = <T>(expected: new (...args: never[]) => Error, call: Promise<T>): Promise<T | null> =>
  call.catch((error: unknown) => {
    if (error instanceof expected) return null;
    throw error;
  });
