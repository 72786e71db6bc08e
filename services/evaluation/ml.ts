import { Problem } from '../../domain/common/errors.ts';
import type { Attack } from '../../domain/evaluation/attacks.ts';
import type { EvaluationRequest } from '../../domain/evaluation/config.ts';
import type { Run } from '../../domain/evaluation/evaluation.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { getTarget } from '../targets/targets.ts';
import { planCampaign, type PlannedCampaign } from '../campaigns/plan.ts';
import type { Services } from '../services.ts';
import { naming } from './targets.ts';

export interface PlannedRun {
  run: Omit<Run, 'campaign_id'>;
  campaign: PlannedCampaign;
}

/** The `ml` engine's campaign for an evaluation. */
export async function planMlRun(
  services: Services,
  by: Principal,
  { config, ml_model }: EvaluationRequest,
  attacks: Attack[],
): Promise<PlannedRun> {
  const { agent_id, ...own } = config.ml;
  const model = ml_model ?? own.model;
  const names = attacks.map(({ name }) => name);
  const governance = { risk_scoring: config.risk_scoring, owasp_year: config.compliance.frameworks.owasp_year };
  const options = { ...own, model, dataset: config.datasets.ml, attacks: names, seed: config.seed, governance };

  const target = agent_id ? await naming('ml.agent_id', getTarget(services, agent_id)) : null;
  const provider = target ? 'predict' : own.model_file ? 'file' : (model ?? 'sklearn');
  const model_id = target?.default_model ?? target?.name ?? own.model_file?.name ?? `reference-${provider}`;
  const inference_mode = target ? 'remote_api_inference' : 'local_ml_inference';
  const campaign = await planCampaign(services, by, 'ml', { agent_id, target_model: model_id, options }).catch(
    (error: unknown) => {
      throw error instanceof Problem ? new Problem(error.status, error.code, inConfigTerms(error.message)) : error;
    },
  );
  return { campaign, run: { model_type: 'ml', provider, model_id, inference_mode, attacks: names } };
}

/** The engine names its own options, and the user wrote config keys. */
const inConfigTerms = (message: string) =>
  message
    .replace(/^options\.dataset/, 'datasets.ml')
    .replace(/^options\.attacks/, 'attacks.ml.enabled')
    .replace(/^(options\.|(?=agent_id))/, 'ml.');
