import type { Diff } from '../../results/diff/diff.ts';
import { countsText } from '../../results/diff/explain.ts';
import type { Gate } from '../../results/gate/gate.ts';
import { type Markup, markup } from '../markup.ts';
import { listFacts, listFigures, listGaps, writeHeadline, describeShortfall, targetName } from '../overview.ts';
import type { Section } from '../report.ts';
import { frameworksTable, gateRemarks, gateTable, newFindingsTable } from '../tables.ts';
import { renderTopFindings } from './findings.ts';
import { badge, part, shorten, shortList, table } from './parts.ts';

const WORST = 5;
const [PARAGRAPH, CELL] = [400, 160];

/** What a manager reads: the findings, the risk and what was not tested. Each part is bounded, so that it prints on three pages. */
export async function renderSummary(section: Section): Promise<Markup> {
  const { campaign, summary } = section;
  const [diff, gaps] = [await section.diff(), await listGaps(section)];
  const shortfall = describeShortfall(section);
  const figures = listFigures(section).map(
    ({ name, value, detail }, index) =>
      markup`<div class="${index === 0 && summary.risk.risk_level?.toLowerCase()}"><dt>${name}</dt><dd><b>${value}</b>${detail}</dd></div>`,
  );
  const facts = listFacts(section).map(([name, value]) => markup`<dt>${name}</dt><dd>${shorten(value, CELL)}</dd>`);
  return markup`<p class="muted">${targetName(campaign)}, tested with the ${campaign.engine} engine</p>
${shortfall && markup`<p class="alert"><b>Incomplete.</b> ${shorten(shortfall, PARAGRAPH)}</p>`}
<p class="headline">${writeHeadline(section)}</p>
${renderTopFindings(section)}
${part('Risk and coverage', markup`<dl class="figures">${figures}</dl>`)}
${section.gate && gateResult(section.gate)}
${diff && change(diff)}
${part('What was not tested', shortList(gaps) || markup`<p>Every planned probe was tested and judged.</p>`)}
${part('Compliance', table(frameworksTable(section)))}
${part('Set-up', markup`<dl class="facts">${facts}</dl>`)}`;
}

const gateResult = (gate: Gate): Markup =>
  part(
    `Gate: ${gate.outcome}`,
    table(gateTable(gate).map((row) => row.map((cell) => shorten(cell, PARAGRAPH / 2)))),
    shortList(gateRemarks(gate)),
  );

function change(diff: Diff): Markup {
  const [header = [], ...rows] = newFindingsTable(diff, WORST);
  return part(
    'Change since the baseline',
    markup`<p class="${(diff.regressed || diff.unconfirmed) && 'alert'}">${diff.conclusion}</p><p>Against ${diff.baseline_id}: ${countsText(diff)}.</p>`,
    shortList(diff.warnings),
    table([
      header,
      ...rows.map(([severity = '', ...rest]) => [badge(severity), ...rest.map((cell) => shorten(cell, CELL / 2))]),
    ]),
  );
}
