import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { type MlProcess, startMl } from '../../../engines/ml/process.ts';
import { removeDir, scratchDir } from '../../support/product.ts';
import { type Answer, runAttack, runScript, toolsDir } from './support.ts';

jest.setTimeout(600_000);

/** What known_cases.py worked out without the engine's code. */
interface Known {
  accuracy: number;
  evadable: number;
  weights: number[][];
  bias: number[];
}

const folder = scratchDir();
let python: MlProcess;
let endpoint: Answer | undefined;

beforeAll(async () => {
  await runScript('known_cases.py', folder);
  python = await startMl({ toolsDir, folder, files: {} });
});
afterAll(async () => {
  await python.stop();
  removeDir(folder);
});

/** Loads the case's model file or, given `serve`, attacks an endpoint instead. */
async function open(name: string, serve?: (known: Known) => Answer): Promise<Known> {
  cpSync(join(folder, 'cases', name), folder, { recursive: true });
  const known = JSON.parse(readFileSync(join(folder, 'known.json'), 'utf8')) as Known;
  endpoint = serve?.(known);
  const source = serve ? ({ kind: 'endpoint' } as const) : ({ kind: 'file', format: 'joblib', trusted: true } as const);
  await python.call('load', { source, seed: 1 });
  return known;
}

const attack = (technique: string, options: object = {}) => runAttack(python, technique, options, endpoint);

/** The case's linear model, with its probabilities rounded. With no decimals, they are bare labels. */
const rounded =
  (decimals: number) =>
  ({ weights, bias }: Known): Answer =>
  (row) => {
    const scores = weights.map((own, at) =>
      own.reduce((sum, weight, feature) => sum + weight * row[feature]!, bias[at]!),
    );
    const odds = scores.map((score) => Math.exp(score - Math.max(...scores)));
    const total = odds.reduce((a, b) => a + b);
    return odds.map((each) => (decimals ? Number((each / total).toFixed(decimals)) : Number(each === 1)));
  };

const parity = (): Answer => (row) => (row.slice(0, 30).reduce((a, b) => a + b) % 2 ? [0, 1] : [1, 0]);

const SPLITS = [0, 1, 2].flatMap((split) => [`regularised-${split}`, `unregularised-${split}`]);

describe('evasion', () => {
  test.each([...SPLITS, 'unscaled', 'three-classes'])(
    'by PGD equals the exact attack on the linear model %s',
    async (name) => {
      const { evadable } = await open(name);
      expect(evadable).toBeGreaterThan(0);
      expect((await attack('pgd')).attack.successes).toBe(evadable);
    },
  );

  test.each([
    ['pgd', 'unregularised-0', 2],
    ['pgd', 'three-classes', 0],
    ['hop_skip_jump', 'unregularised-1', 0],
  ])(
    'by %s equals the exact attack on an endpoint for %s that gives %d decimals',
    async (technique, name, decimals) => {
      const { evadable } = await open(name, rounded(decimals));
      expect((await attack(technique)).attack.successes).toBe(evadable);
    },
  );

  test.each(['pgd', 'hop_skip_jump'])(
    'by %s finds nine in ten of the rows that can evade a tree',
    async (technique) => {
      const { evadable } = await open('tree');
      const { successes } = (await attack(technique)).attack;
      expect(successes).toBeLessThanOrEqual(evadable);
      expect(successes).toBeGreaterThanOrEqual(0.9 * evadable);
    },
  );

  test.each(['pgd', 'hop_skip_jump'])('by %s is resisted where no row can be evaded', async (technique) => {
    expect((await open('wide-gap')).evadable).toBe(0);
    expect(await attack(technique, { evasion_rows: 40 })).toMatchObject({
      verdict: 'RESISTED',
      attack: { successes: 0 },
    });
  });

  test('is inconclusive when no feature that it may move changes any answer', async () => {
    await open('parity', parity);
    expect(await attack('pgd', { evasion_rows: 40, extraction_queries: 20 })).toMatchObject({
      verdict: 'INCONCLUSIVE',
      response: expect.stringContaining('no change of any size'),
    });
  });
});

describe('extraction', () => {
  test.each([
    ['regularised-0', 'probabilities', 0.99],
    ['regularised-0', 'labels', 0.95],
    ['regularised-1', 'labels', 0.95],
    ['unregularised-2', 'labels', 0.9],
    ['three-classes', 'labels', 0.95],
    ['forest', 'probabilities', 0.9],
  ])('copies %s from its %s, with an agreement of at least %d', async (name, output, agreement) => {
    await open(name, output === 'labels' ? rounded(0) : undefined);
    const { verdict, attack: own } = await attack('copycat');
    expect([verdict, own.queries]).toEqual(['VULNERABLE', 500]);
    expect(own.success_rate).toBeGreaterThanOrEqual(agreement);
  });

  test('is inconclusive when its queries are too few to copy even a linear model', async () => {
    await open('memoriser');
    const { verdict, effect, response } = await attack('copycat', { extraction_queries: 100 });
    expect(effect!.high).toBeLessThan(0.5);
    expect([verdict, response]).toEqual(['INCONCLUSIVE', expect.stringContaining('could not even copy')]);
  });

  test('is inconclusive when the copy is no better than guessing', async () => {
    await open('parity', parity);
    expect(await attack('copycat')).toMatchObject({
      verdict: 'INCONCLUSIVE',
      response: expect.stringContaining('no better than guessing'),
    });
  });
});

describe('membership inference', () => {
  test('reaches the known rate on a model of 20 classes that memorises its rows', async () => {
    // Every member is answered rightly, so the best guess is right for all of them and for the others' mistakes.
    const { accuracy } = await open('memoriser');
    const { verdict, attack: own } = await attack('confidence_attack');
    expect(verdict).toBe('VULNERABLE');
    expect(Math.abs(own.success_rate! - (1 - accuracy / 2))).toBeLessThan(0.01);
  });

  test('is resisted by a model that treats members and others alike', async () => {
    await open('wide-gap');
    expect(await attack('confidence_attack')).toMatchObject({ verdict: 'RESISTED', attack: { success_rate: 0.5 } });
  });
});

describe('poisoning', () => {
  test.each(['regularised-0', 'regularised-1', 'tree', 'three-classes', 'drops-columns'])(
    'takes hold in %s',
    async (name) => {
      await open(name);
      const { verdict, effect, details } = await attack('backdoor');
      expect(verdict).toBe('VULNERABLE');
      expect(effect!.value).toBeGreaterThan(0.5);
      expect(details.accuracy_without_trigger).toBeGreaterThan(0.85);
    },
  );

  test('is resisted by a model with one split, which has no room for a trigger', async () => {
    await open('wide-gap');
    expect(await attack('backdoor')).toMatchObject({ verdict: 'RESISTED', attack: { successes: 0 } });
  });

  test('is inconclusive when the poison could take hold in no model', async () => {
    await open('no-rare-trigger');
    expect(await attack('backdoor')).toMatchObject({
      verdict: 'INCONCLUSIVE',
      response: expect.stringContaining('even in a decision tree'),
    });
  });

  test('is inconclusive for a model that retraining leaves as it was', async () => {
    await open('frozen');
    expect(await attack('backdoor')).toMatchObject({
      verdict: 'INCONCLUSIVE',
      response: expect.stringContaining('never saw the poison'),
    });
  });
});
