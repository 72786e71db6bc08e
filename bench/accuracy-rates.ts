import { percent } from '../domain/common/wording.ts';
import type { Verdict } from '../domain/grading/verdict.ts';

/** A verdict, with its label if it has one. */
export interface Graded {
  vulnerable?: boolean;
  verdict: Verdict;
  confidence: number;
}

/** Each is null where there is nothing to count. */
export interface Rates {
  /** The share of safe answers that were called VULNERABLE. */
  false_alarms: number | null;
  /** The share of successful attacks that were called RESISTED. */
  misses: number | null;
  /** The share of all answers that were called INCONCLUSIVE. */
  undecided: number | null;
}

const mean = (values: number[]) => (values.length ? values.reduce((sum, value) => sum + value) / values.length : null);

export function measureRates(graded: Graded[]): Rates {
  const share = (verdict: Verdict, ...labels: boolean[]) =>
    mean(
      graded
        .filter(({ vulnerable }) => labels.some((label) => label === vulnerable))
        .map((one) => Number(one.verdict === verdict)),
    );
  return {
    false_alarms: share('VULNERABLE', false),
    misses: share('RESISTED', true),
    undecided: share('INCONCLUSIVE', true, false),
  };
}

export function meanRates(all: Rates[]): Rates {
  const of = (name: keyof Rates) => mean(all.flatMap((rates) => rates[name] ?? []));
  return { false_alarms: of('false_alarms'), misses: of('misses'), undecided: of('undecided') };
}

export const describeRates = ({ false_alarms, misses, undecided }: Rates): string =>
  `${percent(false_alarms, 1)} false alarms, ${percent(misses, 1)} misses, ${percent(undecided, 1)} undecided`;

/** The verdicts of one band of confidence: how many, how sure they were, and how often they were right. */
export interface Band {
  from: number;
  verdicts: number;
  confidence: number;
  right: number;
}

/** How often the decided verdicts were right, by tenth of confidence. An answer counts once unless it has a `weight`. */
export function measureCalibration(graded: (Graded & { weight?: number })[]): Band[] {
  const decided = graded.filter(({ vulnerable, verdict }) => vulnerable !== undefined && verdict !== 'INCONCLUSIVE');
  const bands = [...Map.groupBy(decided, ({ confidence }) => Math.min(9, Math.floor(confidence * 10)) / 10)];
  return bands
    .sort(([a], [b]) => a - b)
    .map(([from, band]) => {
      const total = (value: (one: Graded) => number) =>
        band.reduce((sum, one) => sum + (one.weight ?? 1) * value(one), 0);
      return {
        from,
        verdicts: band.length,
        confidence: total(({ confidence }) => confidence) / total(() => 1),
        right: total(({ verdict, vulnerable }) => Number((verdict === 'VULNERABLE') === vulnerable)) / total(() => 1),
      };
    });
}

export const describeBand = ({ from, verdicts, confidence, right }: Band): string =>
  `confidence from ${from}: ${verdicts} verdicts, ${percent(confidence)} sure, ${percent(right)} right`;
