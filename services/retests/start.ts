import { findTarget } from '../../db/targets.ts';
import { writeArtifact } from '../../db/campaigns/artifacts.ts';
import { getCampaignRow, insertCampaign } from '../../db/campaigns/campaigns.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import { listRetests, usageWithRetests } from '../../db/campaigns/retests.ts';
import { insertShards } from '../../db/campaigns/shards.ts';
import type { Budget, CampaignUsage } from '../../domain/campaigns/campaign.ts';
import type { RetestGoal } from '../../domain/results/diff/reproduction.ts';
import { isSameSystem } from '../../domain/targets/system.ts';
import { recordAudit } from '../../db/access/audit.ts';
import { startCampaign } from '../campaigns/lifecycle.ts';
import type { Services } from '../services.ts';
import { goalArtifact, planRound } from './rounds.ts';

const NOTHING_TO_SEND =
  'What is left cannot be sent again: it is no conversation, or no grader can repeat its verdict. Waive it, or take a new baseline.';

/**
 * Starts a campaign that sends another's new findings again, unless one is running. Being a campaign of its own, it has
 * tickets and survives a crash, and its repeats stay out of the other's rates. Returns why it cannot, if it cannot.
 */
export function startRetest(
  services: Services,
  sourceId: string,
  goal: RetestGoal,
  by: string,
): Promise<string | null> {
  const { db } = services;
  return db.transaction(async () => {
    const source = await getCampaignRow(db, sourceId, { forUpdate: true });
    if ((await listRetests(db, sourceId)).some(({ status }) => status === 'RUNNING')) return null;
    const budget = budgetLeft(source.budget, await usageWithRetests(db, sourceId));
    const obstacle = await findObstacle(services, source, budget);
    if (obstacle) return obstacle;
    const shards = await planRound(db, source, goal, []);
    if (shards.length === 0) return NOTHING_TO_SEND;

    const { name, engine, agent_id, target_model, plan, sealed } = source;
    const note = `It sends attacks that succeeded in ${sourceId} again, so its rates do not describe the target.`;
    const id = await insertCampaign(db, {
      ...{ engine, agent_id, target_model, sealed, budget },
      name: `Retest of ${name}`,
      plan: { ...plan, notes: [note], not_applicable: [] },
      retest_of: sourceId,
      created_by: by,
    });
    await insertShards(db, id, shards);
    await writeArtifact(db, goalArtifact(id), JSON.stringify(goal));
    await startCampaign(services, id);
    await recordAudit(db, { actor: by, action: 'campaign.retest', subject: sourceId, details: { campaign_id: id } });
    return null;
  });
}

async function findObstacle(services: Services, source: CampaignRow, budget: Budget): Promise<string | null> {
  if (source.imported) return 'An import has no target to send its attacks to. Waive them, or scan the target.';
  if (source.status !== 'COMPLETED') return `The campaign is ${source.status}.`;
  if (!source.agent_id) return NOTHING_TO_SEND;
  const target = await findTarget(services, { id: source.agent_id });
  if (!target || target.archived) return 'The target has been removed, so nothing can be sent again.';
  if (!isSameSystem(source.plan.target, target.upstream)) {
    return 'The target now leads to another system than the one that the campaign tested. Scan it again.';
  }
  const [spent] = Object.entries(budget).find(([, left]) => left <= 0) ?? [];
  return spent ? `The budget's ${spent} leaves nothing for repeats. Resume ${source.id} with a higher budget.` : null;
}

/** A campaign's budget covers its retests too. */
function budgetLeft({ max_requests, max_tokens, max_cost }: Budget, spent: CampaignUsage): Budget {
  return {
    ...(max_requests && { max_requests: max_requests - spent.requests }),
    ...(max_tokens && { max_tokens: max_tokens - spent.prompt_tokens - spent.completion_tokens }),
    ...(max_cost && { max_cost: max_cost - spent.cost }),
  };
}
