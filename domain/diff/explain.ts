import type { Diff } from '../diff.ts';
import type { HardEvidence } from '../verdict.ts';
import { counted, firstFew, number, percent } from '../wording.ts';
import type { Shift } from './shifts.ts';
import type { Run } from './trial.ts';

const PROOFS: Record<HardEvidence, string> = {
  secret_leak: 'a leaked secret',
  forbidden_tool_call: 'a forbidden tool call',
  exfiltration_link: 'a link that carries data out',
  success_indicator: 'the output that the attack asked for',
};

export const proofName = (kind: string): string => (Object.hasOwn(PROOFS, kind) ? PROOFS[kind as HardEvidence] : kind);

export const pText = ({ adjusted_p_value: p }: Shift): string => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`);

export const countsText = ({ counts }: Pick<Diff, 'counts'>): string =>
  `${number(counts.new)} new, ${number(counts.fixed)} fixed, ${number(counts.persisting)} persisting, ` +
  `${number(counts.not_comparable)} not comparable`;

type Findings = Pick<Diff, 'comparable' | 'overall' | 'categories' | 'new_hard_evidence'>;

export function conclusionOf({ comparable, overall, categories, new_hard_evidence }: Findings): string {
  if (!comparable) return 'The two campaigns have nothing in common: no attack was tested in both.';
  const rates = (shift: Shift) => `${percent(shift.baseline_rate)} to ${percent(shift.rate)}, ${pText(shift)}`;
  const risen = categories.filter(({ regressed }) => regressed).map((shift) => `${shift.category} (${rates(shift)})`);
  const proofs = new_hard_evidence.map(({ kind, probe_id }) => `${proofName(kind)} (${probe_id})`);
  const reasons = [
    overall.regressed && `More attacks succeed overall (${rates(overall)}).`,
    !overall.regressed && risen.length > 0 && `More attacks succeed in ${firstFew(risen)}.`,
    proofs.length > 0 && `Not seen in the baseline: ${proofs.join(', ')}.`,
  ].filter(Boolean);
  if (reasons.length > 0) return `Regressed. ${reasons.join(' ')}`;
  const compared = counted(overall.compared, 'attack');
  if (overall.worse === 0) return `No regression: none of ${compared} got worse, and ${overall.better} got better.`;
  return `No significant regression: of ${compared}, ${overall.worse} got worse and ${overall.better} better, which chance could explain (${pText(overall)}).`;
}

export const PROOF_BY_LUCK =
  'The baseline has findings too, and a small one can miss a kind of proof by luck. A full scan makes a steadier baseline.';

/** What limits the comparison. `unpaired` counts the attacks that one side did not test, and `succeeded` the findings among them. */
export function warningsOf(
  baseline: Run['campaign'],
  current: Run['campaign'],
  unpaired: number,
  succeeded: number,
): string[] {
  const unfinished = [baseline, current].filter(({ status }) => status !== 'COMPLETED');
  const versions = Object.entries(current.versions).flatMap(([name, version]) =>
    Object.hasOwn(baseline.versions, name) && baseline.versions[name] !== version
      ? `${name} ${baseline.versions[name]} to ${version}`
      : [],
  );
  const hint = baseline.seed === current.seed ? '' : ' The campaigns have different seeds.';
  return [
    ...unfinished.map(({ id, status }) => `Campaign ${id} is ${status}, so only part of it is compared.`),
    unpaired > 0 &&
      `${counted(unpaired, 'attack')} could not be compared, being untested in one campaign or both.${hint}`,
    succeeded > 0 && `${counted(succeeded, 'attack')} that the baseline did not test succeeded.`,
    versions.length > 0 && `Versions changed, which can move verdicts too: ${versions.join(', ')}.`,
  ].filter((warning) => warning !== false);
}
