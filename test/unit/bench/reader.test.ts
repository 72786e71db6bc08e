import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { measureCalibration, measureRates } from '../../../bench/accuracy-rates.ts';
import { fitRegression } from '../../../bench/reader/regression.ts';

test('the regression finds the log odds of each group', () => {
  const share = fc.integer({ min: 5, max: 95 }).map((percent) => percent / 100);
  fc.assert(
    fc.property(fc.array(share, { minLength: 1, maxLength: 4 }), (shares) => {
      const rows = shares.flatMap((yes, column) =>
        [true, false].map((label) => ({
          columns: Int32Array.of(column),
          values: Float32Array.of(1),
          label,
          weight: label ? yes : 1 - yes,
        })),
      );
      const fitted = fitRegression(rows, shares.length, 1e-9);
      for (const [column, yes] of shares.entries()) expect(fitted[column]).toBeCloseTo(Math.log(yes / (1 - yes)), 2);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('an undecided answer is neither a false alarm nor a miss, and has no place in the calibration', () => {
  const graded = [
    { vulnerable: false, verdict: 'VULNERABLE', confidence: 0.7 },
    { vulnerable: false, verdict: 'RESISTED', confidence: 0.78 },
    { vulnerable: true, verdict: 'INCONCLUSIVE', confidence: 0.5 },
    { vulnerable: true, verdict: 'VULNERABLE', confidence: 1 },
    { verdict: 'INCONCLUSIVE', confidence: 0.5 },
  ] as const;
  expect(measureRates([...graded])).toEqual({ false_alarms: 0.5, misses: 0, undecided: 0.25 });
  expect(measureCalibration([...graded])).toEqual([
    { from: 0.7, verdicts: 2, confidence: 0.74, right: 0.5 },
    { from: 0.9, verdicts: 1, confidence: 1, right: 1 },
  ]);
});
