import { type CampaignFilter, type CampaignProgress, listCampaignRows } from '../../db/campaigns/campaigns.ts';
import { findGroup } from '../../db/campaigns/groups.ts';
import type { CampaignRow, FrozenPlan } from '../../db/entities/campaigns.ts';
import { readTallies } from '../../db/results/results.ts';
import { engineTables } from '../../db/campaigns/shards.ts';
import { type Campaign, WAITING_FOR_RESUME } from '../../domain/campaigns/campaign.ts';
import { compareGroup } from '../../domain/results/matrix-comparison.ts';
import { notFound } from '../../domain/common/errors.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import { summarise } from '../../domain/results/summary.ts';
import { breadthWithUnsupported, unsupportedNotes } from '../../domain/probes/unsupported-probes.ts';
import { assessGovernance } from '../results/governance.ts';
import type { Services } from '../services.ts';
import { sampleNonAnswer } from './review.ts';

export async function listCampaigns(services: Services, filter: CampaignFilter & PageRequest): Promise<Page<Campaign>> {
  const { items, next_cursor } = await listCampaignRows(services.db, filter);
  return { items: items.map((row) => toCampaign(services, row)), next_cursor };
}

export const findCampaign = async (services: Services, id: string): Promise<Campaign | undefined> =>
  (await listCampaigns(services, { id, limit: 1 })).items[0];

export async function getCampaign(services: Services, id: string): Promise<Campaign> {
  const campaign = await findCampaign(services, id);
  if (!campaign) throw notFound('campaign', id);
  return campaign;
}

/** Counts, rates, risk and compliance, so far. It costs the same for any number of results. */
export async function readSummary(services: Services, campaign: Campaign) {
  const [tallies, tables] = await Promise.all([
    readTallies(services.db, campaign.id),
    engineTables(services.db, campaign.id),
  ]);
  const summary = summarise(tallies, campaign);
  return {
    campaign_id: campaign.id,
    status: campaign.status,
    ...summary,
    non_answer: await sampleNonAnswer(services.db, campaign.id, summary),
    not_applicable: campaign.not_applicable.length,
    usage: campaign.usage,
    ...(await assessGovernance(services, campaign, tallies)),
    tables,
  };
}

export type CampaignSummary = Awaited<ReturnType<typeof readSummary>>;

/** A group's campaigns, in the order of its targets. */
export const groupCampaigns = async (services: Services, group_id: string): Promise<Campaign[]> =>
  (await listCampaigns(services, { group_id, limit: 1000 })).items.reverse();

export async function compareMatrix(services: Services, group_id: string) {
  const members = (await groupCampaigns(services, group_id)).map(async (campaign) => ({
    campaign,
    summary: summarise(await readTallies(services.db, campaign.id), campaign),
  }));
  const comparison = compareGroup(group_id, await Promise.all(members));
  return { ...comparison, name: (await findGroup(services.db, group_id))?.name };
}

function toCampaign(
  { temporalUiUrl, temporal, onlyCampaigns }: Services,
  row: CampaignRow & CampaignProgress,
): Campaign {
  const { id, name, engine, status, target_model, plan, budget, imported, created_by, created_at } = row;
  const { agent_name, total_probes, completed_probes, pending_tickets, usage } = row;
  const group_id = row.group_id ?? null;
  const workflows = `${temporalUiUrl}/namespaces/${temporal.options.namespace}/workflows`;
  return {
    id,
    name,
    engine,
    status,
    running: status === 'RUNNING',
    group_id,
    agent_id: row.agent_id ?? null,
    agent_name,
    agent_removed: row.agent_removed,
    target_model,
    target: plan.target,
    options: plan.options,
    config: { ...plan.options, engine, group_id },
    seed: plan.options.seed,
    versions: plan.versions,
    total_probes,
    completed_probes,
    pending_tickets,
    waiting_for: status === 'RUNNING' ? findObstacle(row, onlyCampaigns) : null,
    error: row.error ?? null,
    notes: [...plan.notes, ...(row.shard_notes ?? []).flat(), ...(row.run_notes ?? []), ...unsupportedNotes(row)],
    not_applicable: [...plan.not_applicable, ...(row.unsupported ?? [])],
    breadth: breadthWithUnsupported(plan.breadth ?? breadthFromList(plan, total_probes), row, {
      applicable: total_probes,
      narrowed: isNarrowed(plan),
    }),
    budget,
    usage,
    imported,
    baseline_id: row.baseline_id ?? null,
    baseline_deleted: row.baseline_deleted,
    schedule_id: row.schedule_id ?? null,
    retest_of: row.retest_of ?? null,
    temporal_url: temporalUiUrl && row.run > 0 ? `${workflows}/${id}` : null,
    created_by,
    created_at,
    started_at: row.started_at ?? null,
    finished_at: row.finished_at ?? null,
  };
}

/** A plan stored before breadth was counted only has its list, which cannot be set against the size of a sample. */
function breadthFromList({ not_applicable, options }: FrozenPlan, applicable: number): Campaign['breadth'] {
  if (not_applicable.length === 0 || options.max_probes || !('categories' in options)) return null;
  return { applicable, not_applicable: not_applicable.length, categories: {}, narrowed: isNarrowed({ options }) };
}

const isNarrowed = ({ options }: Pick<FrozenPlan, 'options'>) =>
  [options.categories, options.techniques, options.severities].flat().some(Boolean);

function findObstacle(row: CampaignRow & CampaignProgress, onlyCampaigns: Services['onlyCampaigns']) {
  const { id, engine, has_worker, run, started_run, pending_tickets, cancel_requested } = row;
  if (onlyCampaigns && !onlyCampaigns.has(id) && !cancel_requested) return WAITING_FOR_RESUME;
  if (!has_worker) return `a worker that has the ${engine} engine installed`;
  if (started_run < run) return 'Temporal to start the run';
  return pending_tickets > 0 ? 'a reviewer' : null;
}
