import type { Slice } from '../../results/summary.ts';
import { percent } from '../../common/wording.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import { intervalText, listCategories, listGaps } from '../overview.ts';
import type { Section } from '../report.ts';
import { gateRemarks, share } from '../tables.ts';
import { renderAllFindings } from './findings.ts';
import { badge, fitsSummary, list, part, table } from './parts.ts';

/** What follows the summary: the lists that it had to cut short, each category, and the compliance evidence. */
export async function renderDetails(section: Section): Promise<Markup> {
  const inFull = (heading: string, items: string[]) => !fitsSummary(items) && part(heading, list(items));
  return markup`${renderAllFindings(section)}
${inFull("The gate's waivers and warnings", section.gate ? gateRemarks(section.gate) : [])}
${inFull('Everything that was not tested', await listGaps(section))}
${categories(section)}
${compliance(section)}`;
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
