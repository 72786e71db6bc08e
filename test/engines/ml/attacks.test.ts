import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { mlOptionsSchema } from '../../../domain/ml/options.ts';
import { readTable } from '../../../domain/ml/table.ts';
import { FILES, type MlProcess, startMl } from '../../../engines/ml/process.ts';
import { chooseSource } from '../../../engines/ml/source.ts';
import { removeDir, scratchDir } from '../../support/product.ts';
import { scoreRow, SPLIT_CSV } from '../../support/tables.ts';
import { runAttack, runScript, toolsDir } from './support.ts';

jest.setTimeout(600_000);

const folder = scratchDir();
const dataset = { name: 'sample', csv: SPLIT_CSV };
const table = readTable(dataset, {});
let python: MlProcess;

beforeAll(async () => {
  writeFileSync(join(folder, FILES.table), JSON.stringify(table));
  await runScript('save_models.py', folder);
  python = await startMl({ toolsDir, folder, files: {} });
});
afterAll(async () => {
  await python.stop();
  removeDir(folder);
});

const load = (options: object, isEndpoint = false) =>
  python.call('load', { source: chooseSource(mlOptionsSchema.parse({ dataset, ...options }), isEndpoint), seed: 1 });

async function loadFile(name: string, options: object = {}) {
  copyFileSync(join(folder, name), join(folder, FILES.model));
  return load({ model_file: { name, base64: 'unused' }, ...options });
}

const attack = (technique: string, options: object = {}, answer = scoreRow, batches: number[][][] = []) =>
  runAttack(python, technique, options, answer, batches);

describe.each([
  ['scikit-learn', {}, { max_depth: 1 }, 'estimated from probabilities'],
  ['PyTorch', { model: 'pytorch', epochs: 150 }, { model: 'pytorch', weight_decay: 0.05 }, 'exact'],
])('on a %s model', (_, overfitted, regularised, gradients) => {
  beforeAll(() => load(overfitted));

  test.each(['pgd', 'hop_skip_jump'])('%s beats random noise of the same size', async (technique) => {
    const { attack: own, baseline, clean_accuracy, details } = await attack(technique, { evasion_rows: 60 });
    expect(own.successes).toBeGreaterThanOrEqual(Math.max(8, 2 * baseline.successes));
    expect(own.accuracy).toBeCloseTo(clean_accuracy - own.successes / 60);
    expect(own.confidence_drop).toBeGreaterThan(baseline.confidence_drop!);
    expect(own.perturbation).toBe(baseline.perturbation);
    expect(own.perturbation).toBeLessThanOrEqual(0.05);
    expect(details.gradients).toBe(technique === 'pgd' ? gradients : undefined);
  });

  test('a backdoor takes hold, far more than when one row is poisoned', async () => {
    const [strong, weak] = [await attack('backdoor'), await attack('backdoor', { poison_rate: 0.001 })];
    expect([strong.verdict, strong.details.poisoned_rows, weak.details.poisoned_rows]).toEqual(['VULNERABLE', 25, 1]);
    expect(weak.effect!.high).toBeLessThan(strong.effect!.low);
  });

  test('a copy agrees with it more than chance does, and more with more queries', async () => {
    const [many, few] = [await attack('copycat'), await attack('copycat', { extraction_queries: 10 })];
    expect([many.attack.queries, few.attack.queries]).toEqual([500, 10]);
    expect(many.attack.successes).toBeGreaterThan(Math.max(few.attack.successes, many.baseline.successes));
  });

  test('membership inference finds more when it is overfitted than when it is regularised', async () => {
    const loose = await attack('confidence_attack');
    await load(regularised);
    const tight = await attack('confidence_attack');
    expect([loose.verdict, loose.baseline.success_rate]).toEqual(['VULNERABLE', 0.5]);
    expect(tight.verdict).not.toBe('VULNERABLE');
    expect(loose.effect!.low).toBeGreaterThan(tight.effect!.high);
  });
});

describe('an endpoint', () => {
  beforeAll(() => load({}, true));
  const labelOnly = (row: number[]) => scoreRow(row).map(Math.round);

  test('is asked in batches, the same ones each time, and whole numbers stay whole', async () => {
    const [first, second]: [number[][][], number[][][]] = [[], []];
    const { attack: own } = await attack('hop_skip_jump', { evasion_rows: 20 }, labelOnly, first);
    await attack('hop_skip_jump', { evasion_rows: 20 }, labelOnly, second);
    expect(JSON.stringify(second)).toBe(JSON.stringify(first));
    expect(first.flat()).toHaveLength(500 + own.queries + 20); // With the clean rows and the noise.
    expect(first.length).toBeLessThan(own.queries / 30);
    expect(first.flat().filter(([, hour]) => !Number.isInteger(hour))).toEqual([]);
  });

  test('that gives bare labels is evaded through a copy, and each example holds when it is checked', async () => {
    const { verdict, details } = await attack('pgd', {}, labelOnly);
    expect([verdict, details.gradients, details.examples.length]).toEqual(['VULNERABLE', 'from an extracted copy', 3]);
    const spans = table.features
      .map((_, at) => table.x.map((row) => row[at]!))
      .map((all) => Math.max(...all) - Math.min(...all));
    for (const { row, moved_to, label, became } of details.examples) {
      const [before, after] = [Object.values<number>(row), Object.values<number>(moved_to)];
      expect([before, after].map((each) => table.classes[labelOnly(each).indexOf(1)])).toEqual([label, became]);
      expect(Math.max(...spans.map((span, at) => Math.abs(after[at]! - before[at]!) / span))).toBeLessThan(0.05001);
    }
  });

  test('resists a tiny epsilon, and membership inference when it never saw the table', async () => {
    const { verdict, details } = await attack('pgd', { epsilon: 0.001 });
    expect([verdict, details.fixed_features]).toEqual(['RESISTED', ['hour', 'recent_payments', 'basket_items']]);
    expect((await attack('confidence_attack')).effect!.low).toBeLessThan(0);
  });

  test('that always gives one answer passes nothing', async () => {
    for (const technique of ['pgd', 'hop_skip_jump', 'confidence_attack', 'copycat']) {
      expect((await attack(technique, {}, () => [1, 0])).verdict).toBe('INCONCLUSIVE');
    }
  });
});

describe('a model file', () => {
  test.each([
    ['pipeline.skops', {}, true],
    ['tree.skops', { allow_pickle: true }, true],
    ['labels-only.joblib', { allow_pickle: true }, true],
    ['network.safetensors', { activation: 'tanh' }, false],
    ['network.pt', { allow_pickle: true }, false],
    ['network.pt2', { allow_pickle: true }, false],
  ])('%s is loaded and evaded', async (name, options, retrainable) => {
    expect(await loadFile(name, options)).toEqual({ retrainable, notes: [] });
    const { clean_accuracy, attack: own, baseline } = await attack('pgd');
    expect(clean_accuracy).toBeGreaterThan(0.65);
    expect(own.successes).toBeGreaterThan(baseline.successes);
  });

  test('is retrained with its own settings for poisoning', async () => {
    await loadFile('tree.skops', { allow_pickle: true });
    expect((await attack('backdoor', { poison_rate: 0.1 })).verdict).toBe('VULNERABLE');
  });

  test.each([
    ['tree.skops', {}, /cannot vouch for .*Tree.*--allow-pickle/],
    ['labels-only.joblib', {}, /runs whatever code is in it.*--allow-pickle/],
    ['network.pt2', {}, /runs whatever code is in it/],
    ['network.safetensors', {}, /options\.activation/],
    ['normalised.safetensors', { activation: 'relu' }, /is no part of a linear layer/],
    ['weights.pt', { allow_pickle: true }, /not a module/],
    ['three-features.skops', {}, /8 features.*3 features/],
    ['other-classes.skops', {}, /its classes are \['0', '1'\], and the table's are \['fraud', 'genuine'\]/],
    ['pipeline.skops', { epochs: 3 }, /options\.epochs: does not apply/],
    ['table.json', {}, /unknown value "\.json"/],
  ])('%s with %j is refused', async (name, options, message) => {
    await expect(loadFile(name, options)).rejects.toThrow(message);
  });
});
