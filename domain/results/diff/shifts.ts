import { ALPHA, correctionFor, type Pair, sum, testWorsening, type Tries } from './significance.ts';

/** How the attacks that both campaigns tested moved. `worse` and `better` count attacks; the rates count tries. */
export type Shift = ReturnType<typeof measureShift>;

export type Shifts = ReturnType<typeof measureShifts>;

type Cohort = Required<Pair> & { category: string };

/** Counts together the attacks of a category that fared alike, so that its size does not grow with their number. */
export function startShifts() {
  const cohorts = new Map<string, Cohort>();
  return {
    add(category: string, baseline: Tries, current: Tries, count = 1): void {
      const key = `${baseline.vulnerable}/${baseline.tested} ${current.vulnerable}/${current.tested} ${category}`;
      const cohort = cohorts.get(key);
      if (cohort) cohort.count += count;
      else cohorts.set(key, { category, baseline, current, count });
    },
    // In a fixed order, so that not even the rounding depends on the order of the attacks.
    end: () => measureShifts([...cohorts.keys()].sort().map((key) => cohorts.get(key)!)),
  };
}

function measureShifts(cohorts: Cohort[]) {
  const groups = [...Map.groupBy(cohorts, ({ category }) => category)];
  const categories = groups.map(([, group]) => group);
  // The whole campaign comes first in each list.
  const worsening = correctedTests(cohorts, categories);
  const improvement = correctedTests(reversed(cohorts), categories.map(reversed));
  const shift = (group: Cohort[], index: number) => measureShift(group, worsening[index]!, improvement[index]!);
  return {
    overall: shift(cohorts, 0),
    categories: groups
      .map(([category, group], index) => ({ category, ...shift(group, index + 1) }))
      .sort((a, b) => a.p_value - b.p_value || a.category.localeCompare(b.category)),
  };
}

const reversed = (cohorts: Cohort[]): Cohort[] =>
  cohorts.map((cohort) => ({ ...cohort, baseline: cohort.current, current: cohort.baseline }));

interface CorrectedTest {
  p: number;
  adjusted: number;
}

function correctedTests(all: Cohort[], categories: Cohort[][]): CorrectedTest[] {
  const tests = categories.map(testWorsening);
  const correction = correctionFor(tests);
  const corrected = (p: number, factor: number) => ({ p, adjusted: Math.min(1, p * factor) });
  return [
    corrected(testWorsening(all).p, correction.overall),
    ...tests.map(({ p }) => corrected(p, correction.category)),
  ];
}

function measureShift(cohorts: Cohort[], worsening: CorrectedTest, improvement: CorrectedTest) {
  const total = (of: (cohort: Cohort) => number) => sum(cohorts.map((cohort) => cohort.count * of(cohort)));
  const rate = (side: 'baseline' | 'current') =>
    cohorts.length > 0 ? total((each) => each[side].vulnerable) / total((each) => each[side].tested) : null;
  const move = ({ baseline, current }: Cohort) =>
    current.vulnerable / current.tested - baseline.vulnerable / baseline.tested;
  return {
    compared: total(() => 1),
    worse: total((cohort) => Number(move(cohort) > 0)),
    better: total((cohort) => Number(move(cohort) < 0)),
    baseline_rate: rate('baseline'),
    rate: rate('current'),
    /** Of the test for worsening, before and after the correction for testing several categories. */
    p_value: worsening.p,
    adjusted_p_value: worsening.adjusted,
    regressed: worsening.adjusted <= ALPHA,
    /** The same test the other way round, corrected. */
    improvement_p_value: improvement.adjusted,
    improved: improvement.adjusted <= ALPHA,
  };
}
