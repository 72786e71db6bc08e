import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { estimateRate } from '../../../../domain/common/statistics.ts';

it.each([
  [0, 10, 0, 0.2775],
  [5, 10, 0.2366, 0.7634],
  [81, 263, 0.2553, 0.3662],
])('gives %i of %i its Wilson interval', (count, of, low, high) => {
  expect(estimateRate(count, of)).toEqual({
    count,
    of,
    rate: count / of,
    low: expect.closeTo(low, 4),
    high: expect.closeTo(high, 4),
  });
});

it('has no rate when nothing was counted, and refuses an impossible count', () => {
  expect(estimateRate(0, 0)).toEqual({ count: 0, of: 0, rate: null, low: null, high: null });
  expect(() => estimateRate(3, 2)).toThrow(RangeError);
});

it('holds the rate, mirrors its complement and narrows with more trials', () => {
  return fc.assert(
    fc.property(fc.nat(1e5), fc.integer({ min: 1, max: 1e5 }), (hits, misses) => {
      const { rate, low, high } = estimateRate(hits, hits + misses);
      expect([0, low!, rate!, high!, 1].toSorted((a, b) => a - b)).toEqual([0, low, rate, high, 1]);
      expect(estimateRate(misses, hits + misses).high).toBeCloseTo(1 - low!, 10);
      const more = estimateRate(4 * hits, 4 * (hits + misses));
      expect(more.high! - more.low!).toBeLessThan(high! - low!);
    }),
    { seed: 1 },
  );
});
