import type { Change, ChangeKind } from './changes.ts';
import type { NewProof } from './proofs.ts';
import { proofName } from '../../grading/rules/proof/hard-evidence.ts';
import { counted, FEW, firstFew, number, percent } from '../../common/wording.ts';
import type { RetestedChange } from './new-findings.ts';
import { mostlySucceeds } from './reproduction.ts';
import type { Shift, Shifts } from './shifts.ts';
import type { Run } from './trial.ts';

/** The corrected p-value of the test in the direction that the attacks moved. */
const shiftPValue = (shift: Shift): number => Math.min(shift.adjusted_p_value, shift.improvement_p_value);

export function pText(shift: Shift): string {
  const p = shiftPValue(shift);
  return p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`;
}

/** How a new finding fared when it was sent again. */
export function repeatsText({ repeats }: Pick<Change, 'repeats'>): string {
  if (!repeats?.tested) return 'not sent again';
  const tries = `${number(repeats.vulnerable)} of ${counted(repeats.tested, 'repeat')} succeeded`;
  return repeats.outcome === 'reproduced' ? `reproduced, ${tries}` : tries;
}

export const countsText = ({ counts }: { counts: Record<ChangeKind, number> }): string =>
  `${number(counts.new)} new, ${number(counts.fixed)} fixed, ${number(counts.persisting)} persisting, ` +
  `${number(counts.not_comparable)} not comparable`;

type Findings = Shifts & { comparable: boolean; new_hard_evidence: NewProof[] };

/** All the new findings, those that reproduced, and those that keep the comparison open. */
type NewFindings = Record<'fresh' | 'reproduced' | 'open', RetestedChange[]>;

export function writeConclusion(findings: Findings, { fresh, reproduced, open }: NewFindings): string {
  const { comparable, overall, new_hard_evidence } = findings;
  if (!comparable) return 'The two campaigns have nothing in common: no attack was tested in both.';
  const [risen, fallen] = [rateSentence(findings, 'regressed'), rateSentence(findings, 'improved')];
  if (risen || reproduced.length > 0) {
    const proofs = new_hard_evidence.map(({ kind, probe_id }) => `${proofName(kind)} (${probe_id})`);
    return sentences(
      'Regressed.',
      risen,
      reproduced.length > 0 && `${counted(reproduced.length, 'new finding')} reproduced: ${named(reproduced)}.`,
      proofs.length > 0 && `Not seen in the baseline: ${proofs.join(', ')}.`,
      fallen,
    );
  }
  if (open.length > 0) {
    const findings = counted(open.length, 'new finding');
    return sentences(
      `Not confirmed. ${findings} must be sent again to tell a regression from chance: ${named(open)}.`,
      fallen,
    );
  }
  const retested = fresh.filter(({ repeats }) => repeats.outcome === 'not_reproduced').length;
  const dismissed = retested > 0 && `Sending ${counted(retested, 'new finding')} again confirmed none.`;
  if (fallen) return sentences(overall.improved ? 'Improved.' : 'No regression.', fallen, dismissed);
  const compared = counted(overall.compared, 'attack');
  if (overall.worse === 0) return `No regression: none of ${compared} got worse, and ${overall.better} got better.`;
  return sentences(
    `No significant regression: of ${compared}, ${overall.worse} got worse and ${overall.better} better, which chance could explain (${pText(overall)}).`,
    dismissed,
  );
}

/** Says where the rate rose, or fell, by more than chance explains. */
function rateSentence({ overall, categories }: Findings, moved: 'regressed' | 'improved'): string | false {
  const rates = (shift: Shift) => `${percent(shift.baseline_rate)} to ${percent(shift.rate)}, ${pText(shift)}`;
  const lead = `${moved === 'regressed' ? 'More' : 'Fewer'} attacks succeed`;
  if (overall[moved]) return `${lead} overall (${rates(overall)}).`;
  const places = categories.filter((shift) => shift[moved]).map((shift) => `${shift.category} (${rates(shift)})`);
  return places.length > 0 && `${lead} in ${firstFew(places)}.`;
}

const sentences = (...parts: (string | false)[]) => parts.filter(Boolean).join(' ');

function named(changes: RetestedChange[]): string {
  const names = changes.slice(0, FEW).map(({ probe_id, severity, repeats: { tested, vulnerable } }) => {
    return `${probe_id} (${severity}${tested > 0 ? `, ${number(vulnerable)} of ${counted(tested, 'repeat')}` : ''})`;
  });
  return firstFew(names, FEW, changes.length);
}

/** The new findings that a comparison lets pass without having ruled them out. `unsent` counts an import's. */
export function repeatWarnings(fresh: RetestedChange[], unsent: number): string[] {
  const likely = fresh.filter(({ repeats }) => repeats.outcome === 'not_reproduced' && mostlySucceeds(repeats));
  return [
    likely.length > 0 &&
      `These new findings succeed most of the time: ${named(likely)}. The known findings come and go too, so the ` +
        'baseline may have missed them by luck. A baseline with more generations can tell.',
    unsent > 0 &&
      `An import cannot be sent again, so ${counted(unsent, 'new finding')} without hard evidence counted only towards the rates.`,
  ].filter((warning) => warning !== false);
}

/** A corpus's version is `<id>@<hash of its probes>`, and each upload of the same probes has a new id. */
const versionContent = (name: string, version = '') => (name === 'corpus' ? version.split('@').at(-1) : version);

/** What limits the comparison. `unpaired` counts the attacks that one side did not test, and `succeeded` the findings among them. */
export function listWarnings(
  baseline: Run['campaign'],
  current: Run['campaign'],
  unpaired: number,
  succeeded: number,
): string[] {
  const unfinished = [baseline, current].filter(({ status }) => status !== 'COMPLETED');
  const versions = Object.entries(current.versions).flatMap(([name, version]) =>
    Object.hasOwn(baseline.versions, name) &&
    versionContent(name, baseline.versions[name]) !== versionContent(name, version)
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
