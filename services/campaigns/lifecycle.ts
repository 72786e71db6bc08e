import { findGroup, setStartRequested } from '../../db/campaigns/groups.ts';
import { findRuns, type RunState } from '../../db/campaigns/runs.ts';
import { findTarget } from '../../db/targets.ts';
import { deleteCampaignRows, getCampaignRow, updateCampaign } from '../../db/campaigns/campaigns.ts';
import type { Database } from '../../db/core/database.ts';
import { decideTickets, expiry, reopenTickets } from '../../db/tickets/decisions.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import { deleteExamples } from '../../db/findings/examples.ts';
import { findingScope, lockFindings } from '../../db/findings/findings.ts';
import { revokeCampaignTokens, storable } from '../../db/campaigns/leases.ts';
import { listResults, readTallies } from '../../db/results/results.ts';
import { listAllRetests } from '../../db/campaigns/retests.ts';
import { listShards, reopenShards } from '../../db/campaigns/shards.ts';
import { whyUnsupported } from '../../db/campaigns/unsupported-probes.ts';
import { type Budget, type CampaignStatus, hasEnded, type TargetCorrection } from '../../domain/campaigns/campaign.ts';
import { badInput, conflict, notFound } from '../../domain/common/errors.ts';
import type { CampaignRun } from '../../domain/campaigns/orchestration.ts';
import { hasReply } from '../../domain/results/tally.ts';
import { recordFindings } from '../findings/record.ts';
import { settleReplay } from '../findings/replays.ts';
import { requireEnabled } from '../settings/engines.ts';
import type { Services } from '../services.ts';
import { readSettings } from '../settings/settings.ts';
import { eraseEngineCopies, removeLocalFiles } from './local-files.ts';
import { reviewControls } from './review.ts';
import { applyTargetCorrection } from './retarget.ts';

/** Each of these commits a request. The reconciler carries it to Temporal, now or when Temporal is back. */

export function startCampaign(services: Services, id: string): Promise<void> {
  return changing(services, id, async (campaign) => {
    await allowToRun(services, campaign);
    if (campaign.status === 'RUNNING') return;
    if (campaign.status !== 'CREATED') throw conflict(`The campaign is ${campaign.status}. Resume it instead.`);
    await applyTargetCorrection(services, campaign);
    await updateCampaign(services.db, id, nextRun(campaign));
  });
}

/** Sends only what has no answer yet. */
export function resumeCampaign(
  services: Services,
  id: string,
  budget?: Budget,
  correction: TargetCorrection = {},
): Promise<void> {
  const { db } = services;
  return changing(services, id, async (campaign) => {
    if (campaign.imported) throw conflict('An imported campaign cannot be run.');
    await allowToRun(services, campaign);
    if (budget?.max_cost && !(await findTarget(services, { id: campaign.agent_id ?? '' }))?.prices)
      throw badInput('budget.max_cost: the agent has no prices.');
    if (budget) await updateCampaign(db, id, { budget });
    if (campaign.status === 'RUNNING' && campaign.cancel_requested)
      throw conflict('The campaign is still being cancelled.');
    if (campaign.status === 'RUNNING' && (correction.agent_id ?? correction.target_model))
      throw conflict('The campaign is running. Cancel it before you correct its target.');
    if (campaign.status === 'RUNNING') return;
    await applyTargetCorrection(services, campaign, correction);
    await reopenShards(db, id, await reopenTickets(db, id));
    await updateCampaign(db, id, nextRun(campaign));
  });
}

/** Traffic stops when this commits, whether or not Temporal is there. */
export function cancelCampaign(services: Services, id: string): Promise<void> {
  const { db } = services;
  return changing(services, id, async ({ status }) => {
    if (hasEnded(status)) return;
    if (status === 'CREATED') await updateCampaign(db, id, { status: 'CANCELLED', finished_at: new Date() });
    else await updateCampaign(db, id, { cancel_requested: true });
    await revokeCampaignTokens(db, id);
    await decideTickets(db, { campaign_id: id }, 'EXPIRED', expiry('The campaign was cancelled.'));
  });
}

export async function deleteCampaign(services: Services, id: string): Promise<void> {
  await changing(services, id, async (campaign) => {
    if (campaign.status === 'RUNNING') throw conflict('The campaign is running. Cancel it first.');
    for (const retest of await listAllRetests(services.db, id)) {
      if (retest.status === 'RUNNING')
        throw conflict(`Its retest ${retest.campaign_id} is running. Cancel that first.`);
      await deleteCampaign(services, retest.campaign_id);
    }
    await lockFindings(services.db, findingScope(campaign));
    await deleteExamples(services.db, id);
    await deleteCampaignRows(services.db, id);
  });
  await removeLocalFiles(services, id);
  await eraseEngineCopies(services);
}

/** The group's workflow starts its campaigns, as its children. */
export async function startGroup(services: Services, id: string): Promise<void> {
  const { db } = services;
  for (const member of await listMembers(db, id)) {
    await changing(services, member.id, async (campaign) => {
      if (campaign.status !== 'CREATED') return;
      await allowToRun(services, campaign);
      await applyTargetCorrection(services, campaign);
      await updateCampaign(db, campaign.id, { ...nextRun(campaign), started_run: 1 });
    });
  }
  await setStartRequested(db, id, true);
}

export async function cancelGroup(services: Services, id: string): Promise<void> {
  for (const member of await listMembers(services.db, id)) await cancelCampaign(services, member.id);
}

/** For a group that stops at its first failure: cancels the rest, if the database agrees that a campaign has failed. */
export async function cancelGroupAfterFailure(services: Services, id: string): Promise<void> {
  const members = await findRuns(services.db, { group_id: id });
  if (members.some(({ status }) => status === 'FAILED' || status === 'CANCELLED')) await cancelGroup(services, id);
}

async function listMembers(db: Database, group_id: string): Promise<RunState[]> {
  const members = await findRuns(db, { group_id });
  if (members.length === 0) throw notFound('group', group_id);
  return members;
}

/**
 * Records how a run ended, from what the database says was done. `cancelled` says that the workflow was cancelled. If
 * nobody asked for that here, the campaign stays RUNNING and gets a new workflow, since Temporal may have no sign-in.
 */
export async function finishCampaign(
  services: Services,
  { campaign_id, run }: CampaignRun,
  cancelled = false,
): Promise<CampaignStatus> {
  const { db } = services;
  // This can take long, so it comes before the campaign's row is locked.
  const before = await getCampaignRow(db, campaign_id);
  if (before.status === 'RUNNING' && before.run === run) {
    await reviewControls(db, before);
    await recordFindings(services, campaign_id);
  }
  return changing(services, campaign_id, async (campaign) => {
    if (campaign.status !== 'RUNNING' || campaign.run !== run) return campaign.status;
    const wasCancelled = campaign.cancel_requested;
    if (cancelled && !wasCancelled) return campaign.status;
    const error = wasCancelled ? null : (campaign.halt ?? (await describeShortfall(db, campaign)));
    const status = wasCancelled ? 'CANCELLED' : error ? 'FAILED' : 'COMPLETED';
    await revokeCampaignTokens(db, campaign_id);
    await decideTickets(db, { campaign_id }, 'EXPIRED', expiry('The campaign ended.'));
    // An approval of the rest ends with its run. A denial also holds when the campaign is resumed.
    const standing_decision = campaign.standing_decision?.status === 'DENIED' ? campaign.standing_decision : null;
    await updateCampaign(db, campaign_id, { status, error, standing_decision, finished_at: new Date() });
    if (campaign.replay_id) await settleReplay(db, campaign, wasCancelled ? 'It was cancelled.' : error);
    return status;
  });
}

async function describeShortfall(db: Database, { id: campaign_id, group_id }: CampaignRow): Promise<string | null> {
  const shards = await listShards(db, campaign_id);
  const unfinished = shards.filter(({ status }) => status !== 'done');
  const first = unfinished.find(({ error }) => error) ?? unfinished[0];
  if (first) {
    const cause = first.error ?? 'It never ran to its end.';
    return `${unfinished.length} of ${shards.length} shards did not finish. ${first.label}: ${cause}`;
  }
  const tallies = await readTallies(db, campaign_id);
  if (tallies.length === 0) {
    const reason = await whyUnsupported(db, campaign_id);
    return reason ? `No probe is applicable: each ${reason}.` : 'The engine produced no results.';
  }
  const answered = tallies.some(hasReply);
  const strict = group_id && (await findGroup(db, group_id))?.stop_on_failure;
  if (answered && !strict) return null;
  const [failed] = (await listResults(db, { campaign_id, verdict: ['ERROR'], limit: 1 })).items;
  if (!failed) return null;
  const { reason, rule } = failed.evidence;
  const shortfall = answered
    ? 'A prompt got no answer, and the group stops at its first failure'
    : 'No prompt got an answer';
  return storable(`${shortfall}: ${typeof reason === 'string' ? reason : rule}`);
}

async function allowToRun(services: Services, { id, engine }: CampaignRow): Promise<void> {
  requireEnabled(await readSettings(services), engine);
  services.db.afterCommit(() => services.onlyCampaigns?.add(id));
}

const nextRun = ({ run, started_at }: CampaignRow): Partial<CampaignRow> => ({
  status: 'RUNNING',
  run: run + 1,
  cancel_requested: false,
  cancel_delivered: false,
  halt: null,
  error: null,
  started_at: started_at ?? new Date(),
  finished_at: null,
});

function changing<T>(services: Services, id: string, change: (campaign: CampaignRow) => Promise<T>): Promise<T> {
  return services.db.transaction(async () => {
    services.nudge();
    const before = await getCampaignRow(services.db, id, { forUpdate: true });
    const outcome = await change(before);
    await logStatus(services, before);
    return outcome;
  });
}

/** The error stays out of the log, since it can quote a provider. */
async function logStatus({ db, log }: Services, before: CampaignRow): Promise<void> {
  const { id: campaign_id, engine, agent_id, group_id, schedule_id } = before;
  const { status = 'DELETED', run } = (await findRuns(db, { id: campaign_id }))[0] ?? {};
  if (status === before.status) return;
  const fields = { campaign_id, status, run, engine, agent_id, group_id, schedule_id };
  db.afterCommit(() => log.info(fields, `campaign ${status.toLowerCase()}`));
}
