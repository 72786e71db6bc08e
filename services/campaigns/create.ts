import { insertGroup } from '../../db/campaigns/groups.ts';
import { PLAN_SHARD, writeArtifact } from '../../db/campaigns/artifacts.ts';
import { insertCampaign, type NewCampaign } from '../../db/campaigns/campaigns.ts';
import type { FrozenPlan } from '../../db/entities/campaigns.ts';
import { sealCampaignSecrets } from '../../db/campaigns/secrets.ts';
import { insertShards } from '../../db/campaigns/shards.ts';
import type { Campaign, MatrixInput } from '../../domain/campaigns/campaign.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { VERSION } from '../../runtime/package-files.ts';
import { targetView } from '../targets/targets.ts';
import { ensureTarget } from '../targets/helper-models.ts';
import type { Services } from '../services.ts';
import { startCampaign, startGroup } from './lifecycle.ts';
import { planCampaign, type PlannedCampaign, randomSeed } from './plan.ts';
import { getCampaign } from './read.ts';

type CampaignLabel = Pick<NewCampaign, 'name' | 'created_by' | 'group_id' | 'schedule_id'> & { auto_start: boolean };

/** Freezes a plan as a campaign. Planning can take seconds, so it comes first, outside the transaction. */
export function createCampaign(
  services: Services,
  planned: PlannedCampaign,
  { auto_start, ...label }: CampaignLabel,
): Promise<Campaign> {
  const { db } = services;
  const { engine, target, model, plan, budget, baseline_id } = planned;
  return db.transaction(async () => {
    const id = await insertCampaign(db, {
      ...label,
      engine: engine.name,
      agent_id: target?.id,
      target_model: model,
      plan: await freeze(services, planned),
      budget,
      baseline_id,
      sealed: sealCampaignSecrets(services.keys, target),
    });
    await insertShards(db, id, plan.shards);
    for (const [name, content] of Object.entries(plan.artifacts ?? {})) {
      await writeArtifact(db, { campaign_id: id, shard: PLAN_SHARD, name }, content);
    }
    if (auto_start) await startCampaign(services, id);
    return getCampaign(services, id);
  });
}

async function freeze(services: Services, planned: PlannedCampaign): Promise<FrozenPlan> {
  const { target, options, plan, settings, auto_concurrency } = planned;
  const helpers: FrozenPlan['helpers'] = {};
  for (const role of ['attacker', 'judge'] as const) {
    const helper = plan.helpers?.[role];
    if (helper) helpers[role] = await ensureTarget(services, settings, helper);
  }
  const { concurrency, parallel_shards, notes = [], not_applicable = [], breadth } = plan;
  return {
    options,
    target: target ? targetView(target) : {},
    helpers,
    concurrency,
    auto_concurrency,
    parallel_shards,
    versions: { probeyard: VERSION, evaluators: services.grader.version, ...plan.versions },
    notes,
    not_applicable,
    breadth,
  };
}

/** One plan for each target, all with the same seed. */
export async function planMatrix(services: Services, by: Principal, engine: string, { targets, options }: MatrixInput) {
  const shared = { seed: randomSeed(), ...options };
  const plans: PlannedCampaign[] = [];
  for (const target of targets) plans.push(await planCampaign(services, by, engine, { ...target, options: shared }));
  return plans;
}

type GroupFiling = Pick<MatrixInput, 'name' | 'auto_start' | 'stop_on_failure'> & { created_by: string };

export function createMatrix(services: Services, plans: PlannedCampaign[], label: GroupFiling) {
  const { name, auto_start, stop_on_failure, created_by } = label;
  return services.db.transaction(async () => {
    const group_id = await insertGroup(services.db, name, stop_on_failure);
    const ids: string[] = [];
    for (const planned of plans) {
      const sibling = {
        name: `${name} [${planned.target?.name}:${planned.model}]`,
        created_by,
        group_id,
        auto_start: false,
      };
      ids.push((await createCampaign(services, planned, sibling)).id);
    }
    if (auto_start) await startGroup(services, group_id);
    return { group_id, campaigns: await Promise.all(ids.map((id) => getCampaign(services, id))) };
  });
}
