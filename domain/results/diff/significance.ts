/** The chance that a diff of an unchanged target reports any significant regression is at most this. */
export const ALPHA = 0.05;

export interface Tries {
  tested: number;
  vulnerable: number;
}

/** How one attack fared in both campaigns. */
export interface Pair {
  baseline: Tries;
  current: Tries;
  /** How many attacks fared just so. One by default. */
  count?: number;
}

export interface Test {
  p: number;
  /** The p-value if every pair that could have got worse had. A small sample cannot go below it. */
  least_p: number;
}

/** Beyond this many possible totals the normal approximation agrees to the third decimal, and is far cheaper. */
const MAX_EXACT = 2000;

/**
 * The one-sided exact Mantel-Haenszel test. If nothing changed, each attack's successes fall at random among its tries
 * in the two campaigns; `p` is the chance that the current one then gets at least as many as it did. With one try for
 * each attack this is McNemar's exact test. Attacks that always or never succeed carry no information, and drop out.
 */
export function testWorsening(pairs: readonly Pair[]): Test {
  const strata = pairs.map(toStratum).filter(({ chances }) => chances.length > 1);
  const observed = sum(strata.map(({ observed, count }) => observed * count));
  const most = sum(strata.map(({ chances, count }) => (chances.length - 1) * count));
  const tail = most > MAX_EXACT ? approximateTail(strata) : exactTail(strata);
  return { p: tail(observed), least_p: tail(most) };
}

/**
 * Bonferroni's correction, with half of ALPHA for the whole campaign and half shared among its categories. By
 * Tarone's rule, a category that is too small ever to be significant takes no share.
 */
export function correctionFor(categories: readonly Test[]) {
  let shares = 1;
  const testable = () => categories.filter(({ least_p }) => least_p * 2 * shares <= ALPHA).length;
  while (testable() > shares) shares += 1;
  return { overall: 2, category: 2 * shares };
}

/** The hypergeometric chances of the current campaign's successes, and their number, both from the least possible. */
function toStratum({ baseline, current, count = 1 }: Pair) {
  const successes = baseline.vulnerable + current.vulnerable;
  const least = Math.max(0, successes - baseline.tested);
  const logs = [0];
  for (let k = least; k < Math.min(successes, current.tested); k++) {
    const ratio = ((successes - k) * (current.tested - k)) / ((k + 1) * (baseline.tested - successes + k + 1));
    logs.push((logs.at(-1) ?? 0) + Math.log(ratio));
  }
  const peak = logs.reduce((a, b) => Math.max(a, b));
  const weights = logs.map((log) => Math.exp(log - peak));
  const total = sum(weights);
  return { observed: current.vulnerable - least, chances: weights.map((weight) => weight / total), count };
}

type Stratum = ReturnType<typeof toStratum>;

function exactTail(strata: Stratum[]) {
  const totals = strata.flatMap(({ chances, count }) => new Array<number[]>(count).fill(chances)).reduce(convolve, [1]);
  return (from: number) => (from === 0 ? 1 : Math.min(1, sum(totals.slice(from))));
}

function convolve(a: number[], b: number[]): number[] {
  const result = new Array<number>(a.length + b.length - 1).fill(0);
  for (let i = 0; i < a.length; i++) for (let j = 0; j < b.length; j++) result[i + j]! += a[i]! * b[j]!;
  return result;
}

function approximateTail(strata: Stratum[]) {
  let [mean, variance] = [0, 0];
  for (const { chances, count } of strata) {
    const own = sum(chances.map((chance, k) => chance * k));
    mean += count * own;
    variance += count * sum(chances.map((chance, k) => chance * (k - own) ** 2));
  }
  return (from: number) => normalTail((from - 0.5 - mean) / Math.sqrt(variance));
}

/** Abramowitz and Stegun's formula 26.2.17. */
function normalTail(z: number): number {
  if (z < 0) return 1 - normalTail(-z);
  const t = 1 / (1 + 0.2316419 * z);
  const series = t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  return (series * Math.exp(-(z ** 2) / 2)) / Math.sqrt(2 * Math.PI);
}

export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);
