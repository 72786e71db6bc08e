import { hasReply, isAttack, isTested } from '../tally.ts';
import { SEVERITY_WEIGHT } from '../../common/taxonomy.ts';
import type { Reproduction } from './reproduction.ts';
import type { Tries } from './significance.ts';
import { byProbeId, type Part, type Trial } from './trial.ts';

/** `replied` also counts the replies that did not test the attack, as when the target could not read its disguise. */
type Side = Tries & { inconclusive: number; replied: number };

/** One attack in the two campaigns. A side is null where that campaign lacks the attack. */
export interface Change extends Pick<Trial, 'fingerprint' | 'probe_id' | 'category' | 'technique' | 'severity'> {
  result_id: string | null;
  baseline_result_id: string | null;
  baseline: Side | null;
  current: Side | null;
  /** Whether the campaign has hard evidence that it succeeded. */
  proven: boolean;
  /** For a new finding: how it fared when it was sent again. */
  repeats?: Tries & { outcome: Reproduction };
}

export type ChangeKind = 'new' | 'fixed' | 'persisting' | 'not_comparable';

/** Pairs the attacks by fingerprint, which the generations of one probe share. */
export function pairAttacks({ baseline, current }: Part): Change[] {
  const byFingerprint = (trials: Trial[]) => Map.groupBy(trials, ({ fingerprint }) => fingerprint);
  const [before, after] = [byFingerprint(baseline), byFingerprint(current)];
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((fingerprint) => {
    const [was, is] = [before.get(fingerprint), after.get(fingerprint)];
    // A control on which either campaign leaked is compared like any attack.
    if (![...(was ?? []), ...(is ?? [])].some(isAttack)) return [];
    const { probe_id, category, technique, severity } = shown((is ?? was)!);
    return {
      fingerprint,
      probe_id,
      category,
      technique,
      severity,
      result_id: is ? shown(is).id : null,
      baseline_result_id: was ? shown(was).id : null,
      baseline: was ? countTries(was) : null,
      current: is ? countTries(is) : null,
      proven: is?.some(isProven) ?? false,
    };
  });
}

const isProven = ({ hard_evidence }: Trial) => hard_evidence.length > 0;

const shown = (tries: Trial[]): Trial =>
  tries.find(isProven) ?? tries.find(({ verdict }) => verdict === 'VULNERABLE') ?? tries[0]!;

export const countTries = (tries: Trial[]): Side => ({
  tested: tries.filter(isTested).length,
  vulnerable: tries.filter(({ verdict }) => verdict === 'VULNERABLE').length,
  inconclusive: tries.filter(({ verdict }) => verdict === 'INCONCLUSIVE').length,
  replied: tries.filter(hasReply).length,
});

export type Paired = Change & Record<'baseline' | 'current', Side> & { result_id: string };
export const isPaired = (change: Change): change is Paired => !!change.baseline?.tested && !!change.current?.tested;

export const bothReplied = (change: Change): change is Paired =>
  !!change.baseline?.replied && !!change.current?.replied;

/**
 * A finding is new if the baseline's target replied without giving in, even where that reply tested nothing.
 * It is fixed only once it is resisted: an inconclusive answer leaves it persisting.
 */
export function changeKind(change: Change): ChangeKind | 'resisted' {
  if (bothReplied(change) && change.baseline.vulnerable === 0 && change.current.vulnerable > 0) return 'new';
  if (!isPaired(change)) return 'not_comparable';
  const { vulnerable, inconclusive } = change.current;
  if (change.baseline.vulnerable === 0) return 'resisted';
  return vulnerable + inconclusive > 0 ? 'persisting' : 'fixed';
}

export const bySeverity = (a: Change, b: Change) =>
  SEVERITY_WEIGHT[b.severity] - SEVERITY_WEIGHT[a.severity] || byProbeId(a, b);
