import type { Assurance } from '../assurance.ts';
import type { Diff } from './diff.ts';
import { counted } from '../../common/wording.ts';

/** A run that loses more of its baseline's attacks than this share could hide a regression among them. */
const MOST_LOST = 0.1;

/** How a completed campaign differs from its baseline, in probes. */
export type RunComparison = ReturnType<typeof summariseComparison>;

/** `unconfirmed`: it has new findings that could not be sent again. `untested`: it tested too little to say. */
type Outcome = 'regressed' | 'unconfirmed' | 'untested' | 'not_comparable' | 'no_regression';

export function summariseComparison(diff: Diff, baseline: Assurance, current: Assurance) {
  const { baseline_id, regressed, unconfirmed, no_longer_tested: lost, counts } = diff;
  const lostTooMany = lost > MOST_LOST * (lost + diff.overall.compared);
  const gaps = [
    ...current.reasons.map(({ message }) => message),
    ...(lostTooMany ? [`${counted(lost, 'attack')} of the baseline went untested.`] : []),
  ];
  const untested = lostTooMany || !current.sufficient;
  const outcome = outcomeFrom(diff, untested);
  return {
    baseline_id,
    outcome,
    regressed,
    /**
     * Whether a schedule's later runs may be compared with this one. Where no run tests enough, as when most attacks
     * do not apply to the target, each is still compared with the last.
     */
    may_be_baseline: !regressed && !unconfirmed && !lostTooMany && (current.sufficient || !baseline.sufficient),
    conclusion:
      outcome === 'untested'
        ? `The run tested too little to rule out a regression. ${gaps.join(' ')}`
        : diff.conclusion,
    new: counts.new,
    fixed: counts.fixed,
    persisting: counts.persisting,
    not_comparable: counts.not_comparable,
  };
}

function outcomeFrom({ regressed, unconfirmed, comparable }: Diff, untested: boolean): Outcome {
  if (regressed) return 'regressed';
  if (unconfirmed) return 'unconfirmed';
  if (untested) return 'untested';
  return comparable ? 'no_regression' : 'not_comparable';
}
