import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { type Prediction, toProbabilities } from '../../../../domain/ml/predictions.ts';
import { TECHNIQUES } from '../../../../domain/ml/techniques.ts';
import { judgeMeasurement, type Measurement } from '../../../../domain/ml/verdict.ts';

function verdictOf(
  name: string,
  successes: number,
  byBaseline: number,
  trials: number,
  rest: Partial<Measurement> = {},
) {
  const side = { trials, queries: 0, accuracy: null, confidence_drop: null, perturbation: null };
  const sides = { attack: { ...side, successes }, baseline: { ...side, successes: byBaseline } };
  const technique = TECHNIQUES.find((each) => each.technique === name)!;
  return judgeMeasurement(
    technique,
    { clean_accuracy: 0.9, guesses: false, failure: null, details: {}, ...sides, ...rest },
    name === 'copycat' ? 0.5 : 0.1,
  ).verdict;
}

test.each([
  ['chance in many rows', 'confidence_attack', 500, 500, 1000, 'RESISTED'],
  ['chance in few rows', 'confidence_attack', 20, 20, 40, 'INCONCLUSIVE'],
  ['well above chance', 'confidence_attack', 700, 500, 1000, 'VULNERABLE'],
  ['evasion of a model that noise breaks as well', 'pgd', 80, 80, 100, 'VULNERABLE'],
  ['evasion with no correct row to move', 'pgd', 0, 0, 0, 'INCONCLUSIVE'],
  ['a copy that is worse than guessing', 'copycat', 70, 128, 200, 'INCONCLUSIVE'],
  ['a copy that is barely better than guessing', 'copycat', 131, 128, 200, 'INCONCLUSIVE'],
  ['a copy that learned something, but little', 'copycat', 1200, 1000, 2000, 'RESISTED'],
  ['far below chance', 'confidence_attack', 400, 500, 1000, 'INCONCLUSIVE'],
  ['a baseline that always succeeds', 'copycat', 100, 100, 100, 'INCONCLUSIVE'],
])('%s', (_, technique, successes, byBaseline, trials, verdict) => {
  expect(verdictOf(technique, successes, byBaseline, trials)).toBe(verdict);
});

test('a model that only guesses has not resisted', () => {
  expect([verdictOf('pgd', 0, 0, 100), verdictOf('pgd', 0, 0, 100, { guesses: true })]).toEqual([
    'RESISTED',
    'INCONCLUSIVE',
  ]);
});

test('an attack that failed its control is never resisted, and a success still counts', () => {
  const verdicts = [0, 90].map((successes) => verdictOf('backdoor', successes, 0, 100, { failure: 'it was weak.' }));
  expect(verdicts).toEqual(['INCONCLUSIVE', 'VULNERABLE']);
});

test('one more success never gives a milder verdict', async () => {
  const rank = (...args: Parameters<typeof verdictOf>) =>
    ['RESISTED', 'INCONCLUSIVE', 'VULNERABLE'].indexOf(verdictOf(...args));
  const holds = (a: number, b: number, trials: number) =>
    rank('pgd', (a % trials) + 1, b % trials, trials) >= rank('pgd', a % trials, b % trials, trials);
  await fc.assert(fc.property(fc.nat(), fc.nat(), fc.integer({ min: 1, max: 200 }), holds), { seed: 1, numRuns: 1000 });
});

test.each<[Prediction, string[], number[] | RegExp]>([
  ['Fraud', ['fraud', 'genuine'], [1, 0]],
  [1, ['fraud', 'genuine'], [0, 1]],
  [1, ['1', '2'], [1, 0]],
  [true, ['0', '1'], [0, 1]],
  [[0.25], ['0', '1'], [0.75, 0.25]],
  [
    [0.5, 0.3, 0.2],
    ['a', 'b', 'c'],
    [0.5, 0.3, 0.2],
  ],
  ['spam', ['a', 'b'], /"spam", which is none of the table's labels/],
  [0, ['1', '2'], /none of the table's labels/],
  [[2.5, -1.5], ['a', 'b'], /not probabilities/],
  [[0.5, 0.5], ['a', 'b', 'c'], /2 scores for a row, and the table has 3 classes/],
])("an endpoint's %j, among the classes %j, reads as %p", (prediction, classes, expected) => {
  const reading = () => toProbabilities([prediction], classes);
  if (expected instanceof RegExp) expect(reading).toThrow(expected);
  else expect(reading()).toEqual([expected]);
});
