import { countPendingTickets } from '../../db/tickets/decided.ts';
import { countCampaigns } from '../../db/campaigns/runs.ts';
import type { CampaignFilter } from '../../db/campaigns/campaigns.ts';
import { readTallies } from '../../db/results/results.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { reportedRisk } from '../../domain/compliance/options.ts';
import type { PageRequest } from '../../domain/common/page.ts';
import { summarise } from '../../domain/results/summary.ts';
import { isSameSeries, mayRate, ratingScan } from '../../domain/results/target-rating.ts';
import { listTargets } from '../targets/targets.ts';
import { listCampaigns } from '../campaigns/read.ts';
import type { Services } from '../services.ts';

const TREND_LENGTH = 12;
/** A target is rated from this many of its latest completed campaigns. */
const RATING_CAMPAIGNS = 100;
const RUNNING_SHOWN = 20;

/** Campaigns, newest first, each with the few figures that a list shows. */
export async function listCampaignOverviews(services: Services, filter: CampaignFilter & PageRequest) {
  const { items, next_cursor } = await listCampaigns(services, filter);
  return { items: await Promise.all(items.map((campaign) => readOverview(services, campaign))), next_cursor };
}

/** Targets, each with its rating and trend. They are read one at a time, which leaves the pool to running scans. */
export async function listTargetOverviews(services: Services, page: PageRequest & { id?: string }) {
  const { items: targets, next_cursor } = await listTargets(services, page);
  const items = [];
  for (const target of targets) items.push({ ...target, ...(await rateTarget(services, target.id)) });
  return { items, next_cursor };
}

export async function readActivity(services: Services) {
  const [pending_tickets, running_campaigns, running] = await Promise.all([
    countPendingTickets(services.db),
    countCampaigns(services.db, { status: 'RUNNING' }),
    listCampaigns(services, { status: ['RUNNING'], with_retests: true, limit: RUNNING_SHOWN }),
  ]);
  return { pending_tickets, running_campaigns, running: running.items.map(outlineCampaign) };
}

export type CampaignOverview = Awaited<ReturnType<typeof readOverview>>;
export type Activity = Awaited<ReturnType<typeof readActivity>>;

/** The campaign that a target is rated by, and the last ones of that engine and model that may rate it, oldest first. */
async function rateTarget(services: Services, agent_id: string) {
  const { items: campaigns } = await listCampaigns(services, {
    agent_id,
    status: ['COMPLETED'],
    limit: RATING_CAMPAIGNS,
  });
  const scans = await Promise.all(campaigns.map((campaign) => readOverview(services, campaign)));
  const rating = ratingScan(scans);
  const series = scans.filter((scan) => rating && isSameSeries(scan, rating) && mayRate(scan));
  return { rating, trend: series.slice(0, TREND_LENGTH).reverse() };
}

async function readOverview({ db }: Services, campaign: Campaign) {
  const tallies = await readTallies(db, campaign.id);
  const { risk_score, risk_level } = reportedRisk(campaign, tallies);
  const { rates, tested, by_category, assurance } = summarise(tallies, campaign);
  const categories = (count: 'tested' | 'vulnerable') =>
    Object.keys(by_category).filter((name) => by_category[name]![count] > 0);
  return {
    ...outlineCampaign(campaign),
    ...{ risk_score, risk_level, rates, tested, sufficient: assurance.sufficient },
    tested_categories: categories('tested'),
    breached_categories: categories('vulnerable'),
  };
}

const outlineCampaign = ({ target, options, config, not_applicable, breadth, notes, versions, ...outline }: Campaign) =>
  outline;
