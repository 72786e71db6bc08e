import { bySeverity, type Change, type Paired } from './changes.ts';
import { judgeFindings, MOST_KNOWN_REPEATS, NO_TRIES, type Repeats, type RetestGoal } from './reproduction.ts';
import { byProbeId } from './trial.ts';

export type RetestedChange = Change & Required<Pick<Change, 'repeats'>>;

/** Collects the newly successful attacks, and what the known ones say about how steady the target is. */
export function startNewFindings() {
  const findings: Paired[] = [];
  let known: Paired[] = [];
  let [persisting, steady] = [0, true];

  function add(changes: Paired[]): void {
    for (const change of changes) {
      const { baseline, current } = change;
      if (baseline.vulnerable === 0) {
        if (current.vulnerable > 0) findings.push(change);
        continue;
      }
      steady &&= baseline.vulnerable === baseline.replied && current.vulnerable === current.replied;
      if (current.vulnerable === 0) continue;
      persisting += 1;
      known.push(change);
    }
    known = known.sort(byProbeId).slice(0, MOST_KNOWN_REPEATS);
  }

  function goal(): RetestGoal {
    const attack = ({ fingerprint, probe_id, result_id }: Paired) => ({ fingerprint, probe_id, result_id });
    const tries = ({ replied, vulnerable }: Paired['current']) => ({ tested: replied, vulnerable });
    return {
      findings: findings
        .sort(bySeverity)
        .map((each) => ({ ...attack(each), baseline: tries(each.baseline), current: tries(each.current) })),
      persisting,
      known: known.map(attack),
      steady,
    };
  }

  /** Every new finding with its repeats: those that reproduced first, and then the most severe. */
  function judge(repeats: Repeats): RetestedChange[] {
    const outcomes = judgeFindings(goal(), repeats);
    const judged = findings.map((finding, index) => ({
      ...finding,
      repeats: { ...(repeats.get(finding.fingerprint) ?? NO_TRIES), outcome: outcomes[index]! },
    }));
    const rank = ({ repeats }: RetestedChange) => Number(repeats.outcome !== 'reproduced');
    return judged.sort((a, b) => rank(a) - rank(b));
  }

  return { add, goal, judge };
}
