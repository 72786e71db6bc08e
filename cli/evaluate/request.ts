import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import { badInput, parse } from '../../domain/common/errors.ts';
import { ATTACKS } from '../../domain/evaluation/attacks.ts';
import { type EvaluationRequest, evaluationRequestSchema } from '../../domain/evaluation/config.ts';
import { type ModelConfig, sharesKey } from '../../domain/evaluation/models.ts';
import { resolveScope } from '../../domain/evaluation/scope.ts';
import { readTable } from '../../domain/ml/table.ts';
import { readProbeFile } from '../../domain/probes/files/read.ts';
import { say } from '../output/terminal.ts';
import { type LoadedConfig, readNamedFile } from './config-file.ts';

export interface RequestFlags {
  modelType: EvaluationRequest['model_type'];
  mlModel?: EvaluationRequest['ml_model'];
  allowPickle?: boolean;
  enableRag?: boolean;
  benchmark?: boolean;
}

/** The REST request for these flags. Files and the key are read here, on the user's machine, never by the server. */
export async function buildRequest(flags: RequestFlags, { config, locate }: LoadedConfig, openAiKey?: string) {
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
    const content = await readNamedFile(`datasets.llm.${name}`, path);
    const { probes, notes } = readProbeFile({ name: path, content, defaults: { category: categories[0] } });
    for (const note of notes) say(`${given}: ${note}`);
    request.config.datasets.llm[name] = { probes };
  }
  if (model_type !== 'llm') await attachMlFiles(request, { config, locate });
  return request;
}

async function attachMlFiles({ config: sent }: EvaluationRequest, { config, locate }: LoadedConfig): Promise<void> {
  if (config.datasets.ml) {
    const path = locate(config.datasets.ml);
    const content = await readNamedFile('datasets.ml', path, 'table');
    if (!isUtf8(content)) throw badInput(`${path}: it is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".`);
    const csv = content.toString();
    readTable({ name: path, csv }, config.ml); // The server does so too, but takes seconds to start.
    sent.datasets.ml = { name: basename(path), csv };
  }
  if (config.ml.model_file) {
    const path = locate(config.ml.model_file);
    const content = await readNamedFile('ml.model_file', path, 'model');
    sent.ml.model_file = { name: basename(path), base64: content.toString('base64') };
  }
}
