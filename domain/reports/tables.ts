import type { Comparison } from '../results/matrix-comparison.ts';
import type { Change, Diff } from '../results/diff/diff.ts';
import { repeatsText } from '../results/diff/explain.ts';
import type { Gate } from '../results/gate/gate.ts';
import { describeWaiver, waiverName } from '../results/gate/waiver.ts';
import { counted, number, percent, toTitle } from '../common/wording.ts';
import { targetName } from './overview.ts';
import type { Section } from './report.ts';

/** The tables that HTML and Markdown share. The first row is the header. */
export type Table = string[][];

export function rankingTable({ ranking }: Comparison, sections: Section[]): Table {
  const rows = ranking.map((target) => {
    const { risk, coverage } = sections.find(({ campaign }) => campaign.id === target.campaign_id)?.summary ?? {};
    return [
      targetName(target),
      target.status,
      risk?.risk_level ? `${risk.risk_level}, ${risk.risk_score}` : 'n/a',
      share(target),
      percent(coverage?.rate ?? null),
      percent(target.false_refusal_rate),
    ];
  });
  return [['Target, most vulnerable first', 'Status', 'Risk', 'Succeeded', 'Coverage', 'False refusals'], ...rows];
}

export const share = ({ vulnerable, tested }: { vulnerable: number; tested: number }): string =>
  tested === 0 ? 'not tested' : `${number(vulnerable)} of ${number(tested)}`;

export function newFindingsTable({ changes }: Diff, count: number): Table {
  const row = (change: Change) => [change.severity, toTitle(change.category), change.probe_id, repeatsText(change)];
  return [['New since the baseline', 'Category', 'Probe', 'Repeats'], ...changes.new.slice(0, count).map(row)];
}

export const gateTable = ({ checks }: Gate): Table => [
  ['Check', 'Result', 'Why'],
  ...checks.map(({ name, passed, message }) => [toTitle(name), passed ? 'Passed' : 'Not passed', message]),
];

/** What a reader must know beside the checks. The diff's own warnings are shown with the diff. */
export const gateRemarks = ({ waived, waivers, warnings, diff }: Gate): string[] => [
  ...(waived > 0 ? [`Waivers cover ${counted(waived, 'successful attack')}.`] : []),
  ...waivers.map((waiver) => `Waiver for ${waiverName(waiver)}. ${describeWaiver(waiver)}`),
  ...warnings.filter((warning) => !diff?.warnings.includes(warning)),
];

export const frameworksTable = ({ summary }: Section): Table => [
  ['Framework', 'Failed', 'Passed', 'Not tested'],
  ...summary.compliance.frameworks.map(({ name, version, failed, passed, not_tested }) => [
    `${name}, ${version}`,
    ...[failed, passed, not_tested].map(String),
  ]),
];
