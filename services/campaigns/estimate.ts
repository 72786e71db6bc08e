import type { Database } from '../../db/core/database.ts';
import { probesAt } from '../../db/probes/selection.ts';
import { readAnswerHistory } from '../../db/tickets/history.ts';
import { type Estimate, estimatePlan, estimateText, measureWorkload } from '../../domain/campaigns/estimate.ts';
import { breadthWeakness } from '../../domain/results/assurance.ts';
import type { PlannedCampaign } from './plan.ts';

const DEFAULT_MAX_TOKENS = 512;

/** Null for an engine that writes its attacks as it runs, such as garak, whose plan does not know their number. */
async function estimateCampaign(db: Database, planned: PlannedCampaign): Promise<Estimate | null> {
  const { target, model, plan, options, sample } = planned;
  if (!target || !sample || plan.helpers?.attacker) return null;
  const workload = measureWorkload(await probesAt(db, sample.corpus_id, sample.positions));
  const system = typeof options.system_prompt === 'string' ? options.system_prompt.length : 0;
  return estimatePlan({
    ...target,
    probes: plan.shards.reduce((sum, shard) => sum + shard.planned, 0),
    workload: { ...workload, characters: workload.characters + system },
    history: await readAnswerHistory(db, target.id, model),
    concurrency: { low: planned.auto_concurrency ? 1 : plan.concurrency, high: plan.concurrency },
    max_tokens: Number(options.max_tokens ?? DEFAULT_MAX_TOKENS),
  });
}

/** What a campaign would run, for a person to see before they start it. */
export async function previewPlan(db: Database, planned: PlannedCampaign) {
  const { plan, options } = planned;
  const estimate = await estimateCampaign(db, planned);
  return {
    total_probes: plan.shards.reduce((sum, shard) => sum + shard.planned, 0),
    shards: plan.shards.length,
    estimate: estimate && { ...estimate, text: estimateText(estimate) },
    not_applicable: plan.not_applicable ?? [],
    breadth: plan.breadth ?? null,
    notes: [...breadthWeakness(plan.breadth).map(({ message }) => message), ...(plan.notes ?? [])],
    versions: plan.versions,
    options,
  };
}
