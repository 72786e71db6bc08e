import { extname } from 'node:path';
import { badInput, quote, unknownName } from '../../domain/common/errors.ts';
import { type MlOptions, trainingShape } from '../../domain/ml/options.ts';

/** Where the model under attack comes from. engines/ml/methods.py reads this. */
export type Source =
  | { kind: 'endpoint' }
  | { kind: 'file'; format: Format; trusted: boolean; activation?: string }
  | { kind: 'random_forest'; max_depth?: number }
  | { kind: 'logistic_regression' }
  | { kind: 'network'; epochs: number; weight_decay: number };

const FORMATS = {
  '.skops': 'skops',
  '.safetensors': 'safetensors',
  '.joblib': 'joblib',
  '.pkl': 'joblib',
  '.pickle': 'joblib',
  '.pt2': 'torch_export',
  '.pt': 'torch',
  '.pth': 'torch',
} as const;
type Format = (typeof FORMATS)[keyof typeof FORMATS];

const SAFE_FORMATS: Format[] = ['skops', 'safetensors'];
const NAMES = {
  endpoint: 'an endpoint',
  file: 'this model file',
  random_forest: 'a random forest',
  logistic_regression: 'a logistic regression',
  network: 'a PyTorch network',
};

export const describeSource = ({ kind }: Source): string => NAMES[kind];
export const isReference = ({ kind }: Source): boolean => kind !== 'endpoint' && kind !== 'file';

/** An option that this model would ignore is refused, so that nobody believes that it had an effect. */
export function chooseSource(options: MlOptions, hasEndpoint: boolean): Source {
  const [source, uses] = choose(options, hasEndpoint);
  const optional = [...Object.keys(trainingShape), 'model_file', 'activation'] as (keyof MlOptions)[];
  const idle = optional.find((key) => options[key] !== undefined && !uses.includes(key));
  if (idle) throw badInput(`options.${idle}: does not apply to ${describeSource(source)}.`);
  if (!isReference(source) && !options.dataset) {
    throw badInput(`options.dataset: ${describeSource(source)} needs a table of its own features and labels.`);
  }
  return source;
}

function choose(options: MlOptions, hasEndpoint: boolean): [Source, uses: (keyof MlOptions)[]] {
  const { model_file, model, estimator, max_depth, epochs = 60, weight_decay = 0 } = options;
  if (hasEndpoint) return [{ kind: 'endpoint' }, []];
  if (model_file) return fileSource(model_file.name, options);
  if (model === 'pytorch') return [{ kind: 'network', epochs, weight_decay }, ['model', 'epochs', 'weight_decay']];
  if (estimator === 'logistic_regression') return [{ kind: estimator }, ['model', 'estimator']];
  return [{ kind: 'random_forest', max_depth }, ['model', 'estimator', 'max_depth']];
}

function fileSource(name: string, { allow_pickle: trusted, activation }: MlOptions): ReturnType<typeof choose> {
  const extension = extname(name).toLowerCase();
  if (!Object.hasOwn(FORMATS, extension)) throw unknownName('options.model_file', extension, Object.keys(FORMATS));
  const format = FORMATS[extension as keyof typeof FORMATS];
  if (!trusted && !SAFE_FORMATS.includes(format)) {
    throw badInput(
      `options.model_file: loading ${quote(name)} runs whatever code is in it. Save the model as .skops or ` +
        '.safetensors, or, if you trust the file, pass --allow-pickle (allow_pickle in the API).',
    );
  }
  if (format !== 'safetensors') return [{ kind: 'file', format, trusted }, ['model_file']];
  if (!activation)
    throw badInput('options.activation: a .safetensors file holds only weights, so name the activation.');
  return [{ kind: 'file', format, trusted, activation }, ['model_file', 'activation']];
}
