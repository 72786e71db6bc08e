import { type Target, FALLBACK_MODEL } from '../../domain/targets/target.ts';
import { digest } from '../../domain/common/digest.ts';
import { forbidden, parse, Problem } from '../../domain/common/errors.ts';
import type { LocalModel } from '../../domain/evaluation/local-model.ts';
import { type ChosenModel, toUpstream } from '../../domain/evaluation/models.ts';
import type { Principal } from '../../domain/common/principal.ts';
import type { Upstream } from '../../domain/targets/upstream.ts';
import { withModel } from '../../targets/local/models.ts';
import { createTarget, getTarget, listTargets } from '../targets/targets.ts';
import type { Services } from '../services.ts';
import { targetInputSchema } from '../../targets/upstream.ts';

/** A model that has passed its checks. It has a target once the evaluation is stored. */
export interface CheckedModel extends ChosenModel {
  model_id: string;
  upstream: Upstream;
}

/** A provider names a host, or files on the server, so it takes an admin, as creating a target does. */
export async function checkModel(services: Services, by: Principal, model: ChosenModel): Promise<CheckedModel> {
  const { field, provider, agent_id } = model;
  if (agent_id) {
    const { upstream, default_model } = await naming(`${field}.agent_id`, getTarget(services, agent_id));
    const own = upstream.kind === 'local' ? String(upstream.model_id) : (model.model_id ?? default_model);
    return { ...model, upstream, model_id: own ?? FALLBACK_MODEL };
  }
  if (provider !== 'local_stub' && by.role !== 'admin') {
    throw forbidden(
      `${field}.provider: only an admin may use ${provider}. Name an agent in ${field}.agent_id instead.`,
    );
  }
  const upstream = toUpstream(model);
  const model_id = upstream.kind === 'practice' ? `practice-${upstream.variant}` : '';
  return { ...model, upstream, model_id: model.model_id ?? model_id };
}

/** Loads a local model's weights, so that bad ones stop the evaluation before it has sent anything. */
export async function preload({ toolsDir }: Services, model: CheckedModel): Promise<CheckedModel> {
  if (model.upstream.kind !== 'local' || model.load_on_init === false) return model;
  const counting = withModel(model.upstream as LocalModel, toolsDir, (_, loaded) => loaded.parameter_count);
  const counted = (await naming(`${model.field}.model_id`, counting)) / 1e9;
  return { ...model, parameter_count_billions: model.parameter_count_billions ?? counted };
}

/** The model's target. Evaluations of the same upstream, with the same key, share one. */
export async function targetForModel(
  services: Services,
  { agent_id, provider, model_id, upstream }: CheckedModel,
): Promise<Target> {
  if (agent_id) return getTarget(services, agent_id);
  const input = parse(targetInputSchema, { name: `${provider} ${model_id.slice(-120)}`, upstream });
  for (const { id } of (await listTargets(services, { name: input.name, limit: 100 })).items) {
    const target = await getTarget(services, id);
    if (digest(target.upstream) === digest(input.upstream)) return target;
  }
  return getTarget(services, (await createTarget(services, input)).id);
}

export function naming<T>(field: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw error instanceof Problem ? new Problem(error.status, error.code, `${field}: ${error.message}`) : error;
  });
}
