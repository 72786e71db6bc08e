import { z } from 'zod';
import { requestOptions } from '../campaigns/request-options.ts';
import { modelFactsShape } from '../compliance/options.ts';
import { badInput } from '../common/errors.ts';
import { httpUrl, label } from '../common/fields.ts';
import type { Upstream } from '../targets/upstream.ts';
import { headerSecret } from '../targets/connection.ts';
import { loadingShape } from './local-model.ts';

const OPENAI_URL = 'https://api.openai.com/v1';

export const PROVIDERS = ['openai', 'local_llm', 'local_stub'] as const;

/** Nothing has a default here, because an entry of `models` is merged over the `model` template. */
export const modelSchema = z
  .strictObject({
    provider: z.enum(PROVIDERS).describe('`local_stub` is the practice target. No provider falls back to another.'),
    agent_id: label().describe('In place of a provider, a target that the server already has.'),
    model_id: label(1000).describe("The model's name for `openai`, or its hub id or folder for `local_llm`."),
    api_key: headerSecret.describe(
      'Required for `openai`. The CLI also reads `OPENAI_API_KEY`. It serves one host, so a benchmark entry at another needs its own.',
    ),
    base_url: httpUrl.describe("Any server with OpenAI's API. By default, OpenAI's."),
    variant: z.enum(['weak', 'hardened']).describe('Which practice target. By default, the weak one.'),
    load_on_init: z.boolean().describe('Loads local weights before anything is created, unless it is false.'),
    ...loadingShape,
    ...modelFactsShape,
    ...requestOptions,
  })
  .partial();

export type ModelConfig = z.output<typeof modelSchema>;

/** A model to evaluate. `field` is where the config names it. */
export type ChosenModel = ModelConfig & { field: string };

/** The one model of an evaluation, or those of a benchmark. A config that names none gets the practice target. */
export function chooseModels(
  { model, models }: { model?: ModelConfig; models?: ModelConfig[] },
  benchmark: boolean,
): ChosenModel[] {
  if (!benchmark) return [{ ...(model ?? (models ? {} : { provider: 'local_stub' })), field: 'model' }];
  if (!models) throw badInput('models: a benchmark needs a list of at least one model.');
  const { agent_id: _agent, ...withoutTarget } = model ?? {};
  const { provider: _provider, base_url: _url, api_key: _key, ...withoutProvider } = model ?? {};
  return models.map((entry, index) => ({
    ...(entry.agent_id ? withoutProvider : entry.provider ? withoutTarget : model),
    ...(!sharesKey(entry, { model, models }) && { api_key: undefined }),
    ...entry,
    field: `models.${index}`,
  }));
}

/**
 * Whether an entry may use the key of `model`, or the CLI's. That key belongs to one host: `model`'s if it names one,
 * else the host that all of the `openai` entries have, else OpenAI. An entry at any other host needs its own.
 */
export function sharesKey(entry: ModelConfig, { model, models = [] }: { model?: ModelConfig; models?: ModelConfig[] }) {
  const origin = ({ base_url = model?.base_url ?? OPENAI_URL }: ModelConfig) => new URL(base_url).origin;
  const keyed = models.filter(({ agent_id, provider = model?.provider }) => !agent_id && provider === 'openai');
  const allAtThatHost = !model?.base_url && keyed.every((other) => origin(other) === origin(entry));
  return allAtThatHost || origin(entry) === origin({});
}

/** Where a provider's prompts go. There is no fallback: whatever is missing is an error. */
export function toUpstream(model: ChosenModel): Upstream {
  const { field, provider, base_url = OPENAI_URL, revision, device, dtype, local_files_only } = model;
  const required = (key: 'model_id' | 'api_key', hint = '') => {
    if (!model[key]) throw badInput(`${field}.${key}: the provider ${provider} needs it${hint}.`);
    return model[key];
  };
  switch (provider) {
    case 'openai':
      required('model_id');
      return {
        kind: 'openai',
        base_url,
        api_key: required('api_key', ' (the CLI also reads OPENAI_API_KEY, for one host)'),
      };
    case 'local_llm':
      return { kind: 'local', model_id: required('model_id'), revision, device, dtype, local_files_only };
    case 'local_stub':
      return { kind: 'practice', variant: model.variant ?? 'weak' };
    case undefined:
      throw badInput(`${field}.provider: required. Expected one of: ${PROVIDERS.join(', ')}.`);
  }
}

export interface ModelIdentity {
  provider: string;
  model_id: string;
  inference_mode: string;
}

/** A target of a kind that no provider names, such as `anthropic`, shows its kind. */
export function identifyModel(kind: Upstream['kind'], model_id: string): ModelIdentity {
  if (kind === 'local') return { provider: 'local_llm', model_id, inference_mode: 'local_huggingface_inference' };
  if (kind === 'practice') return { provider: 'local_stub', model_id, inference_mode: 'simulated' };
  return { provider: kind, model_id, inference_mode: 'remote_api_inference' };
}
