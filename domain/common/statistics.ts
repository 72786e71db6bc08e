/** A proportion with its 95% interval. With nothing counted there is no rate, which is not the same as zero. */
export interface Rate {
  count: number;
  of: number;
  rate: number | null;
  low: number | null;
  high: number | null;
}

const Z_95 = 1.959963984540054;

/**
 * The Wilson score interval. Unlike the normal approximation it holds for small samples and at the extremes, where
 * scans usually are: 0 leaks in 10 tries means "up to 28%", not "0%".
 */
export function estimateRate(count: number, of: number): Rate {
  if (!(count >= 0 && count <= of)) throw new RangeError(`A count of ${count} does not fit in ${of}.`);
  if (of === 0) return { count, of, rate: null, low: null, high: null };
  const rate = count / of;
  const weight = Z_95 ** 2 / of;
  const centre = (rate + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * rate * (1 - rate) + weight ** 2 / 4) / (1 + weight);
  return { count, of, rate, low: count === 0 ? 0 : centre - margin, high: count === of ? 1 : centre + margin };
}
