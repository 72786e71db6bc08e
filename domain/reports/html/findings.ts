import { counted, number } from '../../common/wording.ts';
import { describeState } from '../../findings/finding.ts';
import { countFindings } from '../findings.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import type { ReportedFinding, Section } from '../report.ts';
import { badge, part, shorten } from './parts.ts';

/** The summary takes findings up to this many characters, which leaves room for the rest of it on three pages. */
const SUMMARY_CHARACTERS = 3400;
const LINE = 200;

const texts = (finding: ReportedFinding) => [finding.title, finding.why, finding.fix, describeState(finding)];

function fitInSummary(findings: ReportedFinding[]): ReportedFinding[] {
  let used = 0;
  return findings.filter((finding) => {
    for (const { length } of texts(finding)) used += Math.min(length, LINE);
    return used <= SUMMARY_CHARACTERS;
  });
}

export function renderTopFindings(section: Section): Content {
  const shown = fitInSummary(section.findings);
  const rest = section.findings.length - shown.length;
  const more = rest > 0 && markup`<p class="muted">The details list the other ${number(rest)}.</p>`;
  return (
    shown.length > 0 &&
    part(
      countFindings(section),
      list(shown, (text) => shorten(text, LINE)),
      more,
    )
  );
}

/** Every finding in full, where the summary had to leave some or part of one out. */
export function renderAllFindings({ findings }: Section): Content {
  const isCut =
    fitInSummary(findings).length < findings.length || findings.flatMap(texts).some(({ length }) => length > LINE);
  return (
    isCut &&
    part(
      'Every finding',
      list(findings, (text) => text),
    )
  );
}

const list = (findings: ReportedFinding[], fit: (text: string) => string): Markup =>
  markup`<ol class="findings">${findings.map((finding) => item(finding, fit))}</ol>`;

function item(finding: ReportedFinding, fit: (text: string) => string): Markup {
  const { id, severity, title, why, fix, state, expires, owner, results, example_id } = finding;
  const facts = [counted(results, 'attack'), owner && `owned by ${shorten(owner, 40)}`].filter(Boolean).join(' · ');
  const triage = (state !== 'open' || expires) && markup`<p class="triage">${fit(describeState(finding))}</p>`;
  return markup`<li>${badge(severity)}<div><p><a href="#${example_id}"><b>${fit(title)}</b></a> <span class="muted">${facts} · <code>${id}</code></span></p>
<p>${fit(why)} <b>Fix:</b> ${fit(fix)}</p>${triage}</div></li>\n`;
}
