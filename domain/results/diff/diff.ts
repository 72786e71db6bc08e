import { bothReplied, bySeverity, type Change, type ChangeKind, changeKind, isPaired, pairAttacks } from './changes.ts';
import { writeConclusion, repeatWarnings, listWarnings } from './explain.ts';
import { startNewFindings } from './new-findings.ts';
import { type NewProof, startProofs } from './proofs.ts';
import type { Repeats } from './reproduction.ts';
import { type Shifts, startShifts } from './shifts.ts';
import { type Cohort, DEFAULT_LISTED, type Part, type Run, type Trial } from './trial.ts';

export type { Change, ChangeKind };

export interface Diff extends Shifts {
  campaign_id: string;
  baseline_id: string;
  /** Whether any attack was tested in both. */
  comparable: boolean;
  /** A significant worsening, overall or in a category, or a new finding that reproduced. */
  regressed: boolean;
  /** Not regressed so far, but that is open until its new findings have been sent again. */
  unconfirmed: boolean;
  conclusion: string;
  warnings: string[];
  counts: Record<ChangeKind | 'resisted', number>;
  /** Attacks that the baseline tested, and that this campaign planned and failed to test. */
  no_longer_tested: number;
  /** The first result for each kind of hard evidence that the baseline has nowhere. */
  new_hard_evidence: NewProof[];
  /** The most severe first, and at most `limit` of each kind. New findings that reproduced lead their list. */
  changes: Record<ChangeKind, Change[]>;
}

interface DiffOptions {
  limit?: number;
  /** Attacks to leave out of the comparison, whatever their verdicts. */
  ignore?: (attack: Change | Trial) => boolean;
}

/** Pairs two campaigns' attacks by fingerprint, a part at a time, and says whether the difference is more than chance. */
export function startDiff(
  baseline: Run['campaign'],
  current: Run['campaign'] & { imported?: boolean },
  { limit = DEFAULT_LISTED, ignore = () => false }: DiffOptions = {},
) {
  const counts = { new: 0, fixed: 0, persisting: 0, not_comparable: 0, resisted: 0 };
  const others: Omit<Diff['changes'], 'new'> = { fixed: [], persisting: [], not_comparable: [] };
  const [shifts, proofs, newFindings] = [startShifts(), startProofs(), startNewFindings()];
  let [comparable, unpairedFindings, no_longer_tested] = [false, 0, 0];

  function addCohort({ category, attacks, planned, ...tested }: Cohort): void {
    if (tested.baseline === 0 || tested.current === 0) {
      counts.not_comparable += attacks;
      if (planned && tested.baseline > 0) no_longer_tested += attacks;
      return;
    }
    comparable = true;
    counts.resisted += attacks;
    shifts.add(
      category,
      { tested: tested.baseline, vulnerable: 0 },
      { tested: tested.current, vulnerable: 0 },
      attacks,
    );
  }

  function add(part: Part): void {
    const all = pairAttacks(part);
    const changes = all.filter((change) => !ignore(change));
    comparable ||= all.some(isPaired);
    part.cohorts?.forEach(addCohort);
    for (const change of changes) {
      const kind = changeKind(change);
      counts[kind] += 1;
      if (kind !== 'resisted' && kind !== 'new') others[kind].push(change);
      if (isPaired(change)) shifts.add(change.category, change.baseline, change.current);
      else if (change.current?.vulnerable) unpairedFindings += Number(kind !== 'new');
      else if (change.current && change.baseline?.tested) no_longer_tested += 1;
    }
    for (const worst of Object.values(others)) worst.sort(bySeverity).splice(limit);
    newFindings.add(changes.filter(bothReplied));
    proofs.add({ ...part, current: part.current.filter((trial) => trial.hard_evidence.length > 0 && !ignore(trial)) });
  }

  /** `repeats` says how the campaign's attacks have fared when they were sent again. */
  function end(repeats: Repeats = new Map()): Diff {
    const findings = { comparable, counts, no_longer_tested, ...shifts.end(), new_hard_evidence: proofs.end() };
    const fresh = comparable ? newFindings.judge(repeats) : [];
    const reproduced = fresh.filter((change) => change.repeats.outcome === 'reproduced');
    const regressed =
      reproduced.length > 0 || [findings.overall, ...findings.categories].some((shift) => shift.regressed);
    const unsettled = regressed ? [] : fresh.filter((change) => change.repeats.outcome === 'unconfirmed');
    // An import can never be sent again, so only proof keeps its comparison open.
    const open = unsettled.filter(({ proven }) => proven || !current.imported);
    return {
      campaign_id: current.id,
      baseline_id: baseline.id,
      regressed,
      unconfirmed: open.length > 0,
      conclusion: writeConclusion(findings, { reproduced, open, fresh }),
      warnings: [
        ...listWarnings(baseline, current, counts.not_comparable, unpairedFindings),
        ...(regressed ? [] : repeatWarnings(fresh, unsettled.length - open.length)),
      ],
      ...findings,
      changes: { new: fresh.slice(0, limit), ...others },
    };
  }

  return { add, end, retestGoal: newFindings.goal };
}
