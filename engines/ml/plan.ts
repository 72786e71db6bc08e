import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '../../domain/common/digest.ts';
import { badInput, forbidden, errorMessage, quote } from '../../domain/common/errors.ts';
import { MAX_MEGABYTES, type MlAttack, type MlOptions } from '../../domain/ml/options.ts';
import { readTable } from '../../domain/ml/table.ts';
import { TECHNIQUES } from '../../domain/ml/techniques.ts';
import type { Plan, PlanContext } from '../engine.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { torchTool } from '../../runtime/torch/environment.ts';
import { FILES, startMl } from './process.ts';
import { describeSource, isReference, type Source, chooseSource } from './source.ts';

/** The options, with a name and a hash in place of each file's content. */
export interface MlConfig extends Omit<MlOptions, 'dataset' | 'model_file'> {
  dataset: { name: string; sha256: string; rows: number; features: string[]; classes: string[] };
  model_file?: { name: string; sha256: string };
}

export interface MlSpec {
  source: Source;
  techniques: string[];
}

const SAMPLE = 'ml-sample.csv';
const INSPECTION_MS = 180_000;

/** One shard runs every attack, because starting Python and training take longer than most attacks do. */
export async function planMl(context: PlanContext<MlOptions, object>): Promise<Plan<MlConfig, MlSpec>> {
  const { options, target, isAdmin } = context;
  const { dataset: given, model_file, ...settings } = options;
  if (options.allow_pickle && !isAdmin) throw forbidden('options.allow_pickle: only an admin may load a pickle.');
  if (target.upstream_kind !== null && target.upstream_kind !== 'predict') {
    throw badInput(`agent_id: the ml engine needs an agent of the kind predict, not ${target.upstream_kind}.`);
  }
  const source = chooseSource(options, target.upstream_kind !== null);
  const dataset = given ?? { name: SAMPLE, csv: await readFile(packageFile('examples', SAMPLE), 'utf8') };
  const table = readTable(dataset, options);
  const tableJson = Buffer.from(JSON.stringify(table));
  const model = model_file && modelBytes(model_file.base64);
  const files = { [FILES.table]: tableJson, ...(model && { [FILES.model]: model }) };

  const trained = `No model was given, so ${describeSource(source)} was trained on ${dataset.name} and attacked.`;
  const { retrainable, notes } = model_file
    ? await inspect(context, model_file.name, source, files)
    : { retrainable: isReference(source), notes: isReference(source) ? [trained] : [] };
  const knowsTraining = isReference(source) || table.trained_on !== null;
  const selected = TECHNIQUES.filter(({ attack }) => options.attacks.includes(attack));
  const not_applicable = selected.flatMap(({ attack, technique }) => {
    const reason = obstacleTo(attack, { retrainable, knowsTraining });
    return reason ? { id: `${attack}.${technique}`, reason } : [];
  });
  const techniques = selected
    .filter(({ attack }) => !obstacleTo(attack, { retrainable, knowsTraining }))
    .map(({ technique }) => technique);
  if (techniques.length === 0) throw badInput(`options.attacks: none can run. ${not_applicable[0]?.reason ?? ''}`);

  const { features, classes, y } = table;
  return {
    config: {
      ...settings,
      dataset: { name: dataset.name, sha256: sha256(tableJson), rows: y.length, features, classes },
      model_file: model && { name: model_file.name, sha256: sha256(model) },
    },
    shards: [{ label: 'attacks', planned: techniques.length, spec: { source, techniques } }],
    concurrency: options.concurrency,
    parallel_shards: 1,
    versions: { art: torchTool.version },
    not_applicable,
    notes,
    artifacts: files,
  };
}

function obstacleTo(attack: MlAttack, { retrainable, knowsTraining }: Record<string, boolean>): string | null {
  if (attack === 'poisoning' && !retrainable) return 'Poisoning needs a model that can be retrained.';
  const needsTraining = attack === 'poisoning' || attack === 'membership_inference';
  return needsTraining && !knowsTraining ? 'The table has no split column to say which rows trained the model.' : null;
}

function modelBytes(base64: string): Buffer {
  if (Buffer.byteLength(base64, 'base64') <= MAX_MEGABYTES.model * 2 ** 20) return Buffer.from(base64, 'base64');
  throw badInput(`options.model_file: it is over the limit of ${MAX_MEGABYTES.model} MiB.`);
}

/** Loads a model file, so that one that does not fit the table is refused before a campaign exists. */
async function inspect(
  { toolsDir, options: { seed } }: PlanContext<MlOptions, object>,
  name: string,
  source: Source,
  files: Record<string, Uint8Array>,
) {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'probeyard-ml-'));
  try {
    const signal = AbortSignal.timeout(INSPECTION_MS);
    await using python = await startMl({ toolsDir, folder: folder.path, files, signal });
    return await python.call('load', { source, seed });
  } catch (error) {
    throw badInput(`options.model_file: cannot use ${quote(name)}: ${errorMessage(error).slice(0, 1000)}`);
  }
}
