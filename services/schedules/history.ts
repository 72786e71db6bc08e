import { readTallies } from '../../db/results/results.ts';
import { assessCampaign, testedNothing } from '../../domain/results/assurance.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import type { Schedule, ScheduleAlert } from '../../domain/automation/schedule.ts';
import { findCampaign, listCampaigns } from '../campaigns/read.ts';
import { readComparison } from '../results/comparisons.ts';
import type { Services } from '../services.ts';

/** How many completed runs in a row may fail to be a baseline before the search for one stops. */
const MOST_RUNS = 100;

/**
 * Walks back through a schedule's completed runs to the one that the next is compared with. A run that got worse or
 * tested too little is passed over, so an alert lasts until a run is as good as that baseline again, or is accepted.
 */
export async function readHistory(services: Services, schedule_id: string, acceptedRun: string | null | undefined) {
  const { items: runs } = await listCampaigns(services, { schedule_id, status: ['COMPLETED'], limit: MOST_RUNS });
  let alert: ScheduleAlert | null = null;
  for (const run of runs) {
    if (run.id === acceptedRun) return { alert, baseline_id: run.id };
    const { comparison, pending } = await readComparison(services, run);
    if ((comparison?.may_be_baseline ?? true) && (await testedAnAttack(services, run)))
      return { alert, baseline_id: run.id };
    if (!comparison || pending) continue;
    const baseline_deleted = !(await findCampaign(services, comparison.baseline_id));
    const about = { campaign_id: run.id, created_at: run.created_at, comparison, baseline_deleted };
    if (comparison.outcome === 'unconfirmed') alert ??= about;
    if (comparison.outcome !== 'regressed') continue;
    // Its own baseline is the answer, however many runs have been worse since.
    alert = about;
    if (!baseline_deleted) return { alert, baseline_id: comparison.baseline_id };
    // Without it, nothing older is left to compare with.
    return { alert, baseline_id: run.id };
  }
  const inherited = runs.length === MOST_RUNS ? runs.at(-1)?.baseline_id : null;
  return { alert, baseline_id: inherited && (await findCampaign(services, inherited)) ? inherited : null };
}

export async function readLastRun(services: Services, schedule_id: string): Promise<Schedule['last_run']> {
  const [run] = (await listCampaigns(services, { schedule_id, limit: 1 })).items;
  if (!run) return null;
  const { id: campaign_id, status, created_at, baseline_id } = run;
  const { comparison, pending } = await readComparison(services, run);
  const baseline_deleted = baseline_id !== null && !(await findCampaign(services, baseline_id));
  return { campaign_id, status, created_at, baseline_id, baseline_deleted, comparison: pending ? null : comparison };
}

const testedAnAttack = async ({ db }: Services, campaign: Campaign): Promise<boolean> =>
  !testedNothing(assessCampaign(campaign, await readTallies(db, campaign.id)));
