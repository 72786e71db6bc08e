import type { Change, Diff } from '../../domain/results/diff/diff.ts';
import { countsText, pText, repeatsText } from '../../domain/results/diff/explain.ts';
import type { Gate } from '../../domain/results/gate/gate.ts';
import { describeWaiver, waiverName } from '../../domain/results/gate/waiver.ts';
import { counted, number, percent } from '../../domain/common/wording.ts';
import { EXIT, labelled } from '../output/terminal.ts';

export const GATE_EXIT = { passed: EXIT.done, failed: EXIT.gateFailed, incomplete: EXIT.runFailed } as const;

/** Every line starts with a word of ours, so that a CI runner reads none of them as its own command. */
const row = (name: string, text: string) => labelled(name, text.replace(/\s*\n\s*/g, ' '));

export const gateText = ({ outcome, checks, waived, waivers, warnings, diff }: Gate): string =>
  [
    row('Gate', outcome.toUpperCase()),
    ...checks.map(({ name, passed, message }) => row(`${passed ? 'ok  ' : 'FAIL'} ${name}`, message)),
    ...(diff ? [row('Findings', countsText(diff)), ...changeRows(diff, 'new', 5)] : []),
    ...(waived > 0 ? [row('Waived', counted(waived, 'finding'))] : []),
    ...waivers.map((waiver) => row('Waiver', `${waiverName(waiver)}. ${describeWaiver(waiver)}`)),
    ...warnings.map((warning) => row('Warning', warning)),
  ].join('\n');

export function diffText(diff: Diff): string {
  const moved = diff.categories.filter(({ worse, better }) => worse + better > 0);
  return [
    diff.conclusion,
    row('Findings', countsText(diff)),
    ...moved.map((shift) => {
      const { category, baseline_rate, rate, worse, better, regressed, improved } = shift;
      const text = `${category}: ${percent(baseline_rate)} to ${percent(rate)}, ${worse} worse, ${better} better, ${pText(shift)}`;
      return row(regressed ? 'Regressed' : improved ? 'Improved' : 'Category', text);
    }),
    ...changeRows(diff, 'new', 20),
    ...changeRows(diff, 'fixed', 20),
    ...diff.warnings.map((warning) => row('Warning', warning)),
  ].join('\n');
}

function changeRows({ changes, counts }: Diff, kind: 'new' | 'fixed', most: number): string[] {
  const name = kind === 'new' ? 'New' : 'Fixed';
  const text = (change: Change) => {
    const { severity, probe_id, category, repeats } = change;
    return `${severity.padEnd(9)}${probe_id} (${category})${repeats?.tested ? `: ${repeatsText(change)}` : ''}`;
  };
  const shown = changes[kind].slice(0, most).map((change) => row(name, text(change)));
  const rest = counts[kind] - shown.length;
  return rest > 0 ? [...shown, row(name, `and ${number(rest)} more`)] : shown;
}
