import { basename } from 'node:path';
import { parse } from '../../domain/common/errors.ts';
import { ATTACKS } from '../../domain/evaluation/attacks.ts';
import { type EvaluationRequest, evaluationRequestSchema } from '../../domain/evaluation/config.ts';
import { type ModelConfig, sharesKey } from '../../domain/evaluation/models.ts';
import { resolveScope } from '../../domain/evaluation/scope.ts';
import { MAX_MEGABYTES } from '../../domain/ml/options.ts';
import { readTable } from '../../domain/ml/table.ts';
import { readProbeFile } from '../../domain/probes/files/read.ts';
import { say } from '../output/terminal.ts';
import { readUserFile, readUserText } from '../read-file.ts';
import type { LoadedConfig } from './config-file.ts';

const MAX_DATASET_MEGABYTES = 64;

export interface RequestFlags {
  modelType: EvaluationRequest['model_type'];
  mlModel?: EvaluationRequest['ml_model'];
  allowPickle?: boolean;
  enableRag?: boolean;
  benchmark?: boolean;
}

/** The REST request for these flags. Files and the key are read here, on the user's machine, never by the server. */
export function buildRequest(flags: RequestFlags, { config, locate }: LoadedConfig, openAiKey?: string) {
  const { modelType: model_type, mlModel: ml_model, enableRag: enable_rag, benchmark } = flags;
  const withKey = (model: ModelConfig): ModelConfig =>
    !model.agent_id && (model.provider ?? config.model?.provider) === 'openai' && sharesKey(model, config)
      ? { ...model, api_key: model.api_key || config.model?.api_key || openAiKey || undefined }
      : model;
  const models = { model: config.model && withKey(config.model), models: config.models?.map(withKey) };
  const request = parse(evaluationRequestSchema, {
    ...{ model_type, ml_model, enable_rag, benchmark },
    config: {
      ...config,
      ...models,
      datasets: {},
      ml: { ...config.ml, model_file: undefined, allow_pickle: flags.allowPickle },
    },
  });
  resolveScope(request);

  for (const { name, categories } of model_type === 'ml' ? [] : ATTACKS.llm) {
    const given = config.datasets.llm[name];
    if (given === undefined) continue;
    const path = locate(given);
    const content = readUserFile(`datasets.llm.${name}`, path, (bytes) => bytes, MAX_DATASET_MEGABYTES);
    const { probes, notes } = readProbeFile({ name: path, content, defaults: { category: categories[0] } });
    for (const note of notes) say(`${given}: ${note}`);
    request.config.datasets.llm[name] = { probes };
  }
  if (model_type !== 'llm') attachMlFiles(request, { config, locate });
  return request;
}

function attachMlFiles({ config: sent }: EvaluationRequest, { config, locate }: LoadedConfig): void {
  if (config.datasets.ml) {
    const path = locate(config.datasets.ml);
    const csv = readUserText('datasets.ml', path, (text) => text, MAX_MEGABYTES.table);
    readTable({ name: path, csv }, config.ml); // The server does so too, but takes seconds to start.
    sent.datasets.ml = { name: basename(path), csv };
  }
  if (config.ml.model_file) {
    const path = locate(config.ml.model_file);
    const base64 = readUserFile('ml.model_file', path, (bytes) => bytes.toString('base64'), MAX_MEGABYTES.model);
    sent.ml.model_file = { name: basename(path), base64 };
  }
}
