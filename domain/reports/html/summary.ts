import type { Diff } from '../../results/diff/diff.ts';
import { countsText } from '../../results/diff/explain.ts';
import type { Gate } from '../../results/gate/gate.ts';
import type { Slice } from '../../results/summary.ts';
import { percent, toTitle } from '../../common/wording.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import {
  listCategories,
  listFacts,
  listFigures,
  listGaps,
  explainVerdict,
  writeHeadline,
  intervalText,
  describeShortfall,
  targetName,
  worstFindings,
} from '../overview.ts';
import type { ReportedResult, Section } from '../report.ts';
import { gateRemarks, gateTable, newFindingsTable, share } from '../tables.ts';
import { badge, list, part, table } from './parts.ts';

const WORST = 5;

/** What a manager reads: the risk, the worst findings, what was not tested and what to do. */
export async function renderSummary(section: Section): Promise<Markup> {
  const { campaign, summary } = section;
  const [diff, worst, gaps] = [await section.diff(), await worstFindings(section, WORST), await listGaps(section)];
  const shortfall = describeShortfall(section);
  const figures = listFigures(section).map(
    ({ name, value, detail }, index) =>
      markup`<div class="${index === 0 && summary.risk.risk_level?.toLowerCase()}"><dt>${name}</dt><dd><b>${value}</b>${detail}</dd></div>`,
  );
  const facts = listFacts(section).map(([name, value]) => markup`<dt>${name}</dt><dd>${value}</dd>`);
  return markup`<p class="muted">${targetName(campaign)}, tested with the ${campaign.engine} engine</p>
${shortfall && markup`<p class="alert"><b>Incomplete.</b> ${shortfall}</p>`}
<p class="headline">${writeHeadline(section)}</p>
<dl class="figures">${figures}</dl>
${section.gate && gateResult(section.gate)}
${diff && change(diff)}
${worst.length > 0 && part('Worst findings', table([['Severity', 'Category', 'Attack', 'Grounds'], ...worst.map(worstRow)]))}
${part('What was not tested', list(gaps) || markup`<p>Every planned probe was tested and judged.</p>`)}
${categories(section)}
${part('Set-up', markup`<dl class="facts">${facts}</dl>`)}
${compliance(section)}`;
}

const worstRow = (finding: ReportedResult): Content[] => [
  badge(finding.severity),
  toTitle(finding.category),
  markup`<a href="#${finding.id}">${toTitle(finding.technique)}</a>`,
  explainVerdict(finding),
];

const gateResult = (gate: Gate): Markup =>
  part(`Gate: ${gate.outcome}`, table(gateTable(gate)), list(gateRemarks(gate)));

function change(diff: Diff): Markup {
  const [header = [], ...rows] = newFindingsTable(diff, WORST);
  return part(
    'Change since the baseline',
    markup`<p class="${(diff.regressed || diff.unconfirmed) && 'alert'}">${diff.conclusion}</p><p>Against ${diff.baseline_id}: ${countsText(diff)}.</p>`,
    list(diff.warnings),
    table([header, ...rows.map(([severity = '', ...rest]) => [badge(severity), ...rest])]),
  );
}

function categories(section: Section): Content {
  const rows = listCategories(section).map((row) => [
    markup`<b>${row.title}</b><br><span class="muted">${share(row)}</span>`,
    row.tested > 0 && bar(row),
    row.fix || markup`<span class="muted">${row.tested > 0 ? 'No finding.' : 'No evidence either way.'}</span>`,
  ]);
  const header = ['Category', 'Succeeded, with 95% interval', 'How to fix it'];
  return rows.length > 0 && part('Categories, and how to fix them', table([header, ...rows], 'categories'));
}

function bar(slice: Slice): Markup {
  const [rate, low, high] = [slice.rate, slice.low, slice.high].map((value) => `${((value ?? 0) * 100).toFixed(1)}%`);
  return markup`<svg class="bar" aria-hidden="true"><rect width="100%" height="12"/><rect width="${rate}" height="12"/><line x1="${low}" x2="${high}" y1="6" y2="6"/></svg>
<b>${percent(slice.rate)}</b> <span class="muted">(${intervalText(slice)})</span>`;
}

function compliance({ summary: { compliance } }: Section): Markup {
  const frameworks = compliance.frameworks.map(({ name, version, controls }) => {
    const withEvidence = controls.filter(({ status }) => status !== 'not_tested');
    const untested = controls.filter(({ status }) => status === 'not_tested').map(({ id }) => id);
    const rows = withEvidence.map((control) => [control.id, control.name, badge(control.status), share(control)]);
    return markup`<div class="framework"><h3>${name}, ${version}</h3>${table([['Control', 'Name', 'Status', 'Succeeded'], ...rows], 'controls')}
${untested.length > 0 && markup`<p class="muted">Not tested: ${untested.join(', ')}.</p>`}</div>`;
  });
  return part('Compliance evidence', markup`<p>${compliance.notice}</p>`, frameworks);
}
