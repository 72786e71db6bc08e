import { badInput } from '../common/errors.ts';
import { getAttacks } from './attacks.ts';
import type { EvaluationRequest } from './config.ts';
import { chooseModels, toUpstream } from './models.ts';

/**
 * The language models and the attacks that a request asks for. A type of model that is not evaluated has no attacks.
 * It needs no server, so the CLI refuses a bad request before it starts one.
 */
export function resolveScope({ model_type, benchmark, enable_rag, ml_model, config }: EvaluationRequest) {
  if (benchmark && model_type !== 'llm') throw badInput(`--benchmark needs --model-type llm, not ${model_type}.`);
  if (enable_rag && model_type === 'ml') throw badInput('--enable-rag needs --model-type llm or both.');
  if (ml_model && model_type === 'llm') throw badInput('--ml-model needs --model-type ml or both.');
  const models = model_type === 'ml' ? [] : chooseModels(config, benchmark);
  for (const model of models) {
    const clash = (['provider', 'base_url', 'api_key'] as const).find((key) => model[key]);
    if (!model.agent_id) toUpstream(model);
    else if (clash)
      throw badInput(`${model.field}.${clash}: cannot go with agent_id. The agent says where prompts go.`);
  }
  const llm = model_type === 'ml' ? [] : getAttacks('llm', config.attacks, enable_rag ? ['rag'] : []);
  return { models, attacks: { llm, ml: model_type === 'llm' ? [] : getAttacks('ml', config.attacks) } };
}
