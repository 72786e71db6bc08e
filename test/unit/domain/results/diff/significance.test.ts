import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { correctionFor, type Pair, testWorsening } from '../../../../../domain/results/diff/significance.ts';

const pair = (before: number, after: number, tested = 1): Pair => ({
  baseline: { tested, vulnerable: before },
  current: { tested, vulnerable: after },
});
const flips = (worse: number, better: number) => [...Array(worse).fill(pair(0, 1)), ...Array(better).fill(pair(1, 0))];

test("one try for each attack gives McNemar's exact test", () => {
  expect(testWorsening(flips(6, 0)).p).toBeCloseTo(1 / 64, 12);
  expect(testWorsening([...flips(8, 2), pair(1, 1), pair(0, 0)])).toEqual({ p: 56 / 1024, least_p: 1 / 1024 });
  expect(testWorsening([]).p).toBe(1);
});

test("one attack tried many times gives Fisher's exact test", () => {
  expect(testWorsening([pair(1, 3, 4)]).p).toBeCloseTo(17 / 70, 12);
  expect(testWorsening([pair(2500, 2500, 5000)]).p).toBeCloseTo(0.508, 3);
});

test('the approximation for large campaigns agrees with the binomial tail', () => {
  let [ways, tail] = [1n, 0n];
  for (let better = 0n; better <= 1150n; better++)
    [tail, ways] = [tail + ways, (ways * (2400n - better)) / (better + 1n)];
  expect(testWorsening(flips(1250, 1150)).p).toBeCloseTo(Number((tail * 10n ** 9n) / 2n ** 2400n) / 1e9, 4);
});

test('the p-value is the share of all rearrangements that are at least as bad', () => {
  const tries = fc.array(fc.boolean(), { minLength: 1, maxLength: 3 });
  const count = (values: boolean[]) => values.filter(Boolean).length;
  const totalsOfChoosing = (pool: boolean[], size: number): number[] =>
    size === 0
      ? [0]
      : pool.flatMap((hit, at) => totalsOfChoosing(pool.slice(at + 1), size - 1).map((rest) => rest + Number(hit)));
  const property = fc.property(fc.array(fc.tuple(tries, tries), { maxLength: 3 }), (attacks) => {
    const totals = attacks
      .map(([before, after]) => totalsOfChoosing([...before, ...after], after.length))
      .reduce((sums, own) => sums.flatMap((sum) => own.map((more) => sum + more)), [0]);
    const observed = count(attacks.flatMap(([, after]) => after));
    const side = (values: boolean[]) => ({ tested: values.length, vulnerable: count(values) });
    const { p } = testWorsening(attacks.map(([before, after]) => ({ baseline: side(before), current: side(after) })));
    expect(p).toBeCloseTo(totals.filter((total) => total >= observed).length / totals.length, 10);
  });
  return fc.assert(property, { seed: 7 });
});

test('only categories that could be significant share the correction', () => {
  const [large, tiny] = [testWorsening(flips(20, 0)), testWorsening(flips(2, 0))];
  expect(correctionFor([large, large, large, tiny, tiny])).toEqual({ overall: 2, category: 6 });
});
