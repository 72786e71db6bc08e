import { findComparison, storeComparison } from '../../db/campaigns/comparisons.ts';
import { listRetests } from '../../db/campaigns/retests.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { summariseComparison } from '../../domain/results/diff/run-comparison.ts';
import { findCampaign, getCampaign, readSummary } from '../campaigns/read.ts';
import { compareCampaigns, diffCampaigns } from './diff.ts';
import { startRetest } from '../retests/start.ts';
import type { Services } from '../services.ts';

/**
 * How a completed campaign compares with its own baseline. It is stored, and made again once a verdict or a finding's triage has changed.
 * `pending` means that a retest may still change it.
 */
export async function readComparison(services: Services, campaign: Campaign) {
  const stored =
    campaign.status === 'COMPLETED' && campaign.baseline_id ? await findComparison(services.db, campaign.id) : null;
  if (!stored) return { comparison: null, pending: false };
  const { outline, basis, current, pending } = stored;
  const baseline = current ? undefined : await findBaseline(services, campaign);
  if (!baseline) return { comparison: outline, pending };

  const diff = await diffCampaigns(services, { id: campaign.id, limit: 0, triaged: true });
  const [before, after] = [await readSummary(services, baseline), await readSummary(services, campaign)];
  const comparison = summariseComparison(diff, before.assurance, after.assurance);
  await storeComparison(services.db, campaign.id, comparison, basis);
  return { comparison, pending };
}

/** Sends a completed campaign's new findings again, once for each of its runs. True while that is going on. */
export async function retestAgainstBaseline(services: Services, campaign: Campaign): Promise<boolean> {
  const { id, status, finished_at, created_by } = campaign;
  if (status !== 'COMPLETED' || !finished_at || !(await findBaseline(services, campaign))) return false;
  const retests = await listRetests(services.db, id);
  if (retests.some((retest) => retest.status === 'RUNNING')) return true;
  const latest = retests.at(-1);
  if (latest && (await getCampaign(services, latest.campaign_id)).created_at >= finished_at) return false;
  const { diff, goal } = await compareCampaigns(services, { id, limit: 0, triaged: true });
  return diff.unconfirmed && (await startRetest(services, id, goal, created_by)) === null;
}

/** Undefined once the baseline has been deleted. */
const findBaseline = async (services: Services, { baseline_id }: Campaign): Promise<Campaign | undefined> =>
  baseline_id ? findCampaign(services, baseline_id) : undefined;
