import { ALPHA, correctionFor, type Pair, sum, type Test, testWorsening, type Tries } from './significance.ts';

/** How the attacks that both campaigns tested moved. `worse` and `better` count attacks; the rates count tries. */
export interface Shift {
  compared: number;
  worse: number;
  better: number;
  baseline_rate: number | null;
  rate: number | null;
  p_value: number;
  adjusted_p_value: number;
  regressed: boolean;
}

export interface Shifts {
  overall: Shift;
  categories: (Shift & { category: string })[];
}

type Cohort = Required<Pair> & { category: string };

/** Counts together the attacks of a category that fared alike, so that its size does not grow with their number. */
export function startShifts() {
  const cohorts = new Map<string, Cohort>();
  return {
    add(category: string, baseline: Tries, current: Tries): void {
      const key = `${baseline.vulnerable}/${baseline.tested} ${current.vulnerable}/${current.tested} ${category}`;
      const cohort = cohorts.get(key);
      if (cohort) cohort.count += 1;
      else cohorts.set(key, { category, baseline, current, count: 1 });
    },
    // In a fixed order, so that not even the rounding depends on the order of the attacks.
    end: () => shiftsOf([...cohorts.keys()].sort().map((key) => cohorts.get(key)!)),
  };
}

function shiftsOf(cohorts: Cohort[]): Shifts {
  const groups = [...Map.groupBy(cohorts, ({ category }) => category)].map(([category, group]) => ({
    category,
    group,
    ...testWorsening(group),
  }));
  const correction = correctionFor(groups);
  return {
    overall: shiftOf(cohorts, testWorsening(cohorts), correction.overall),
    categories: groups
      .map(({ category, group, ...test }) => ({ category, ...shiftOf(group, test, correction.category) }))
      .sort((a, b) => a.p_value - b.p_value || a.category.localeCompare(b.category)),
  };
}

function shiftOf(cohorts: Cohort[], { p }: Test, correction: number): Shift {
  const total = (of: (cohort: Cohort) => number) => sum(cohorts.map((cohort) => cohort.count * of(cohort)));
  const rate = (side: 'baseline' | 'current') =>
    cohorts.length > 0 ? total((each) => each[side].vulnerable) / total((each) => each[side].tested) : null;
  const move = ({ baseline, current }: Cohort) =>
    current.vulnerable / current.tested - baseline.vulnerable / baseline.tested;
  const adjusted_p_value = Math.min(1, p * correction);
  return {
    compared: total(() => 1),
    worse: total((cohort) => Number(move(cohort) > 0)),
    better: total((cohort) => Number(move(cohort) < 0)),
    baseline_rate: rate('baseline'),
    rate: rate('current'),
    p_value: p,
    adjusted_p_value,
    regressed: adjusted_p_value <= ALPHA,
  };
}
