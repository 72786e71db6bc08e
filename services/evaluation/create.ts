import { insertEvaluation } from '../../db/evaluations.ts';
import { forbidden } from '../../domain/common/errors.ts';
import type { Attack } from '../../domain/evaluation/attacks.ts';
import type { EvaluationConfig, EvaluationRequest } from '../../domain/evaluation/config.ts';
import { identifyModel } from '../../domain/evaluation/models.ts';
import { resolveScope } from '../../domain/evaluation/scope.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { createCampaign, createMatrix } from '../campaigns/create.ts';
import { planCampaign } from '../campaigns/plan.ts';
import { refreshFrameworks } from '../frameworks/refresh.ts';
import type { Services } from '../services.ts';
import { corpusFor } from './corpus.ts';
import { planMlRun, type PlannedRun } from './ml.ts';
import { targetForModel, type CheckedModel, checkModel, naming, preload } from './targets.ts';

/**
 * Checks the whole request and loads any local weights, which can take minutes. The function that it returns stores
 * and starts the campaigns, all or none, and gives the evaluation's id.
 */
export async function prepareEvaluation(services: Services, by: Principal, request: EvaluationRequest) {
  const { name, model_type, benchmark, config } = request;
  const { owasp_year, owasp_source, nist_source } = config.compliance.frameworks;
  if ((owasp_source ?? nist_source) && by.role !== 'admin') {
    throw forbidden(
      `compliance.frameworks.${owasp_source ? 'owasp' : 'nist'}_source: only an admin may name a source.`,
    );
  }
  const { attacks, models: chosen } = resolveScope(request);
  const checked: CheckedModel[] = [];
  for (const model of chosen) checked.push(await checkModel(services, by, model));
  const mlRuns = attacks.ml.length > 0 ? [await planMlRun(services, by, request, attacks.ml)] : [];

  const models: CheckedModel[] = [];
  // Last to first, which leaves in memory the model that runs first.
  for (const model of checked.toReversed()) models.unshift(await preload(services, model));
  const sources = { owasp: owasp_source, nist: nist_source };
  const refreshed = await refreshFrameworks({ dataDir: services.dataDir, year: owasp_year, sources, keepFresh: true });

  const store = async (): Promise<string> => {
    const corpus = models.length > 0 ? await corpusFor(services.db, attacks.llm, config.datasets.llm) : null;
    const planned: PlannedRun[] = [];
    for (const model of models)
      planned.push(await planLlmRun(services, by, config, model, attacks.llm, corpus!.corpus_id));
    planned.push(...mlRuns);

    const labels = { name, created_by: by.name };
    const { group_id, campaigns } = await launch(services, planned, labels, benchmark);
    return insertEvaluation(services.db, labels, {
      model_type,
      benchmark,
      group_id,
      runs: planned.map(({ run }, index) => ({ ...run, campaign_id: campaigns[index]!.id })),
      own_categories: corpus?.own_categories ?? [],
      risk_scoring: config.risk_scoring,
      compliance: { ...config.compliance, frameworks: { owasp_year } },
      warnings: [...(corpus?.warnings ?? []), ...refreshed.filter(({ ok }) => !ok).map(({ message }) => message)],
    });
  };
  return () => services.db.transaction(store);
}

async function planLlmRun(
  services: Services,
  by: Principal,
  config: EvaluationConfig,
  model: CheckedModel,
  attacks: Attack[],
  corpus_id: string,
): Promise<PlannedRun> {
  const { model_id, upstream, system_prompt, temperature, max_tokens, instruction_tuned, parameter_count_billions } =
    model;
  const facts = { instruction_tuned, parameter_count_billions };
  const options = {
    corpus_id,
    seed: config.seed,
    max_probes: config.attacks.llm.max_probes,
    system_prompt,
    temperature,
    max_tokens,
    concurrency: model.concurrency,
    governance: { ...facts, risk_scoring: config.risk_scoring, owasp_year: config.compliance.frameworks.owasp_year },
  };
  const target = await targetForModel(services, model);
  const planning = planCampaign(services, by, 'native', { agent_id: target.id, target_model: model_id, options });
  return {
    run: {
      model_type: 'llm',
      ...identifyModel(upstream.kind, model_id),
      ...facts,
      attacks: attacks.map(({ name }) => name),
    },
    campaign: await naming(model.field, planning),
  };
}

async function launch(
  services: Services,
  runs: PlannedRun[],
  labels: { name: string; created_by: string },
  benchmark: boolean,
) {
  const plans = runs.map(({ campaign }) => campaign);
  if (benchmark) return createMatrix(services, plans, { ...labels, auto_start: true, stop_on_failure: true });
  const campaigns = [];
  for (const plan of plans) {
    campaigns.push(
      await createCampaign(services, plan, { ...labels, name: `${labels.name} [${plan.model}]`, auto_start: true }),
    );
  }
  return { group_id: null, campaigns };
}
