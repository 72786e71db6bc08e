import { figure, markdownTable } from '../markdown.ts';

/** One line of the results. The lists hold a value for each round. */
export interface Line {
  work: string;
  ours: number[];
  baseline?: { name: string; values: number[] };
  /** Bounds the ratio of the medians, or our own median when there is no baseline. */
  goal?: { atLeast: number } | { atMost: number };
}

/** For each piece of work, a reading for each round, of CPU seconds by process. */
export type Readings = Map<string, Record<string, number>[]>;

export const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.min(Math.floor(values.length * share), values.length - 1)] ?? NaN;

export const median = (values: number[]): number =>
  (quantile(values, 0.5) -
    quantile(
      values.map((v) => -v),
      0.5,
    )) /
  2;

function spread(values: number[]): string {
  const [low, high] = [Math.min(...values), Math.max(...values)].map(figure);
  return low === high ? `${low}` : `${figure(median(values))} (${low} to ${high})`;
}

function toCells({ work, ours, baseline, goal }: Line): string[] {
  if (baseline?.values.length === 0) return [work, spread(ours), `${baseline.name}: not run`, '', ''];
  const outcome = median(ours) / (baseline ? median(baseline.values) : 1);
  const against = baseline ? [`${baseline.name}: ${spread(baseline.values)}`, figure(outcome)] : ['', ''];
  if (!goal) return [work, spread(ours), ...against, ''];
  const [bound, met] =
    'atLeast' in goal
      ? [`at least ${figure(goal.atLeast)}`, outcome >= goal.atLeast]
      : [`at most ${figure(goal.atMost)}`, outcome <= goal.atMost];
  return [work, spread(ours), ...against, `${bound}: ${met ? 'met' : '**missed**'}`];
}

export const resultTable = (lines: Line[]): string =>
  markdownTable(['Work', 'Probeyard', 'Baseline', 'Ratio', 'Goal'], lines.map(toCells));

export function cpuTable(readings: Readings): string {
  const columns = [...new Set([...readings.values()].flat().flatMap(Object.keys))];
  const rows = Array.from(readings, ([work, rounds]) => [
    work,
    ...columns.map((name) => median(rounds.map((round) => round[name] ?? 0)).toFixed(1)),
  ]);
  return markdownTable(['Work', ...columns], rows);
}
