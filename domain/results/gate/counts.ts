import { columnNames } from '../columns.ts';
import { byProbeId, type Trial } from '../diff/trial.ts';
import { hasReply, isAttack, isTested, type Tally, TALLY_KEYS, TALLY_SUMS } from '../tally.ts';
import type { Severity } from '../../common/taxonomy.ts';
import { FEW } from '../../common/wording.ts';
import type { AnyWaiver } from './waiver.ts';

/** A result, which is also a tally of one. `findings` are the ids of those that it is an example of. */
export type Row = Trial & Tally & { findings?: string[] | null };

const KEYS = columnNames(TALLY_KEYS);
const SUMS = ['count', ...columnNames(TALLY_SUMS)] as const;

/** All that a gate needs to know of a campaign's results, in a size that does not grow with their number. */
export function startCounting(waiversFor: (row: Row) => AnyWaiver[]) {
  const counts = {
    results: 0,
    replied: 0,
    tested: 0,
    /** Those that got a reply. */
    attacks: 0,
    judge_failures: 0,
    /** Findings that a waiver covers. */
    waived: 0,
    /** How many of them each waiver covers. */
    usedWaivers: new Map<AnyWaiver, number>(),
    /** Of the attacks that got a reply, and that no waiver covers. */
    tallies: new Map<string, Tally>(),
    /** The first few findings of each severity that no waiver covers. */
    examples: new Map<Severity, Row[]>(),
    add,
  };

  function add(row: Row): void {
    const { severity, verdict } = row;
    counts.results += 1;
    if (!hasReply(row)) return;
    counts.replied += 1;
    counts.tested += Number(isTested(row));
    counts.judge_failures += Number(row.judge_failed);
    if (!isAttack(row)) return;
    counts.attacks += 1;

    const covering = waiversFor(row);
    if (verdict === 'VULNERABLE' && covering.length > 0) {
      counts.waived += 1;
      for (const waiver of covering) counts.usedWaivers.set(waiver, (counts.usedWaivers.get(waiver) ?? 0) + 1);
    }
    if (covering.length > 0) return;

    const key = JSON.stringify(KEYS.map((name) => row[name]));
    const tally = counts.tallies.get(key);
    if (tally) for (const name of SUMS) tally[name] += row[name];
    else counts.tallies.set(key, { ...row });
    if (verdict === 'VULNERABLE')
      counts.examples.set(severity, [...(counts.examples.get(severity) ?? []), row].sort(byProbeId).slice(0, FEW));
  }

  return counts;
}

export type GateCounts = ReturnType<typeof startCounting>;
