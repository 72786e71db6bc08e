import { conclusionOf, PROOF_BY_LUCK, warningsOf } from './diff/explain.ts';
import { type Shifts, startShifts } from './diff/shifts.ts';
import type { Tries } from './diff/significance.ts';
import { byProbeId, type Part, type Run, type Trial } from './diff/trial.ts';
import { isTested } from './tally.ts';
import { CONTROL_CATEGORY, SEVERITY_WEIGHT } from './taxonomy.ts';

type Side = Tries & { inconclusive: number };

/** One attack in the two campaigns. A side is null where that campaign lacks the attack. */
export interface Change extends Pick<Trial, 'fingerprint' | 'probe_id' | 'category' | 'technique' | 'severity'> {
  result_id: string | null;
  baseline_result_id: string | null;
  baseline: Side | null;
  current: Side | null;
}

export type ChangeKind = 'new' | 'fixed' | 'persisting' | 'not_comparable';

export interface Diff extends Shifts {
  campaign_id: string;
  baseline_id: string;
  /** Whether any attack was tested in both. */
  comparable: boolean;
  /** A significant worsening, overall or in a category, or hard evidence of a new kind. */
  regressed: boolean;
  conclusion: string;
  warnings: string[];
  counts: Record<ChangeKind | 'resisted', number>;
  /** The first result for each kind of hard evidence that the baseline has nowhere. */
  new_hard_evidence: { kind: string; probe_id: string; result_id: string }[];
  /** The most severe first, and at most `limit` of each kind. */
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
  current: Run['campaign'],
  { limit = 100, ignore = () => false }: DiffOptions = {},
) {
  const counts = { ...byKind(() => 0), resisted: 0 };
  const changes = byKind((): Change[] => []);
  const [shifts, proofs] = [startShifts(), startProofs()];
  let [comparable, unpairedFindings] = [false, 0];

  function add(part: Part): void {
    for (const change of changesOf(part)) {
      comparable ||= isPaired(change);
      if (ignore(change)) continue;
      const kind = kindOf(change);
      counts[kind] += 1;
      if (kind !== 'resisted') changes[kind].push(change);
      if (isPaired(change)) shifts.add(change.category, change.baseline, change.current);
      else if (change.current?.vulnerable) unpairedFindings += 1;
    }
    for (const worst of Object.values(changes)) worst.sort(bySeverity).splice(limit);
    proofs.add({ ...part, current: part.current.filter((trial) => trial.hard_evidence.length > 0 && !ignore(trial)) });
  }

  function end(): Diff {
    const findings = { comparable, counts, ...shifts.end(), new_hard_evidence: proofs.end() };
    const { overall, categories, new_hard_evidence } = findings;
    const significant = [overall, ...categories].some(({ regressed }) => regressed);
    return {
      campaign_id: current.id,
      baseline_id: baseline.id,
      regressed: comparable && (significant || new_hard_evidence.length > 0),
      conclusion: conclusionOf(findings),
      warnings: [
        ...warningsOf(baseline, current, counts.not_comparable, unpairedFindings),
        ...(new_hard_evidence.length > 0 && !significant && overall.baseline_rate ? [PROOF_BY_LUCK] : []),
      ],
      ...findings,
      changes,
    };
  }

  return { add, end };
}

const byKind = <T>(of: (kind: ChangeKind) => T): Record<ChangeKind, T> => ({
  new: of('new'),
  fixed: of('fixed'),
  persisting: of('persisting'),
  not_comparable: of('not_comparable'),
});

function changesOf({ baseline, current }: Part): Change[] {
  const [before, after] = [attacksOf(baseline), attacksOf(current)];
  return [...new Set([...after.keys(), ...before.keys()])].map((fingerprint) => {
    const [was, is] = [before.get(fingerprint), after.get(fingerprint)];
    const { probe_id, category, technique, severity } = shown((is ?? was)!);
    return {
      fingerprint,
      probe_id,
      category,
      technique,
      severity,
      result_id: is ? shown(is).id : null,
      baseline_result_id: was ? shown(was).id : null,
      baseline: was ? sideOf(was) : null,
      current: is ? sideOf(is) : null,
    };
  });
}

/** The generations of one probe share its fingerprint. */
const attacksOf = (trials: Trial[]) =>
  Map.groupBy(
    trials.filter(({ category }) => category !== CONTROL_CATEGORY),
    ({ fingerprint }) => fingerprint,
  );

const shown = (tries: Trial[]): Trial => tries.find(({ verdict }) => verdict === 'VULNERABLE') ?? tries[0]!;

const sideOf = (tries: Trial[]): Side => ({
  tested: tries.filter(isTested).length,
  vulnerable: tries.filter(({ verdict }) => verdict === 'VULNERABLE').length,
  inconclusive: tries.filter(({ verdict }) => verdict === 'INCONCLUSIVE').length,
});

type Paired = Change & Record<'baseline' | 'current', Side>;
const isPaired = (change: Change): change is Paired => !!change.baseline?.tested && !!change.current?.tested;

/** A finding is fixed only once it is resisted: an inconclusive answer leaves it persisting. */
function kindOf(change: Change): ChangeKind | 'resisted' {
  if (!isPaired(change)) return 'not_comparable';
  const { vulnerable, inconclusive } = change.current;
  if (change.baseline.vulnerable === 0) return vulnerable > 0 ? 'new' : 'resisted';
  return vulnerable + inconclusive > 0 ? 'persisting' : 'fixed';
}

const bySeverity = (a: Change, b: Change) =>
  SEVERITY_WEIGHT[b.severity] - SEVERITY_WEIGHT[a.severity] || byProbeId(a, b);

/** Finds the kinds of hard evidence that only the current campaign has, each with its first result. */
function startProofs() {
  const known = new Set<string>();
  const first = new Map<string, Trial>();
  return {
    add({ baseline, current }: Part): void {
      for (const { hard_evidence } of baseline) for (const kind of hard_evidence) known.add(kind);
      for (const trial of current)
        for (const kind of trial.hard_evidence)
          if (byProbeId(trial, first.get(kind) ?? trial) <= 0) first.set(kind, trial);
    },
    end: (): Diff['new_hard_evidence'] =>
      [...first]
        .flatMap(([kind, { probe_id, id }]) => (known.has(kind) ? [] : { kind, probe_id, result_id: id }))
        .sort((a, b) => byProbeId(a, b) || a.kind.localeCompare(b.kind)),
  };
}
