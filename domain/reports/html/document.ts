import { renderDetails } from './details.ts';
import { renderEvidence } from './evidence.ts';
import { renderComparison } from './group.ts';
import { STYLE } from './style.ts';
import { renderSummary } from './summary.ts';
import { Markup, markup, toSources } from '../markup.ts';
import { targetName, timeText } from '../overview.ts';
import type { Report, Section } from '../report.ts';

/**
 * One file with no script, whose policy lets it load nothing. Every summary comes before any of the evidence, and
 * only the summaries are printed unless the reader asks for more.
 */
export const renderHtml = (report: Report): AsyncIterable<string> => toSources(page(report));

async function* page({ title, generated_at, comparison, sections }: Report): AsyncIterable<Markup> {
  yield markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title} · Probeyard report</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<main>
<header><p class="brand">Probeyard security report<span>${timeText(generated_at)}</span></p><h1>${title}</h1></header>\n`;
  const divider = (kind: string, { campaign }: Section) =>
    markup`<h1 class="part">${kind}${comparison && `: ${targetName(campaign)}`}</h1>\n`;

  if (comparison) yield renderComparison(comparison, sections);
  for (const section of sections) {
    if (comparison) yield divider('Summary', section);
    yield await renderSummary(section);
  }
  yield markup`<p class="on-paper muted">The details and the evidence are in the HTML file.</p>
<label class="print-all"><input type="checkbox"> Print the details and the evidence too</label>\n<div class="appendix">\n`;
  for (const section of sections) {
    yield divider('Details', section);
    yield await renderDetails(section);
    yield divider('Evidence', section);
    yield* renderEvidence(section);
  }
  yield markup`</div>\n<footer>End of the report.</footer>\n</main>\n</body>\n</html>\n`;
}
