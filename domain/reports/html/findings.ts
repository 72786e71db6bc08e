import { counted, number } from '../../common/wording.ts';
import { describeState } from '../../findings/finding.ts';
import { countFindings } from '../findings.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import type { ReportedFinding, Section } from '../report.ts';
import { badge, part, shorten } from './parts.ts';

/** As many as leave room for the rest of the summary on three pages. */
const IN_SUMMARY = 10;
const LINE = 200;

export function renderTopFindings(section: Section): Content {
  const { findings } = section;
  const rest = findings.length - IN_SUMMARY;
  return (
    findings.length > 0 &&
    part(
      countFindings(section),
      list(findings.slice(0, IN_SUMMARY), (text) => shorten(text, LINE)),
      rest > 0 && markup`<p class="muted">The details list the other ${number(rest)}.</p>`,
    )
  );
}

/** Every finding in full, where the summary had to leave some or part of one out. */
export function renderAllFindings({ findings }: Section): Content {
  const isCut = (finding: ReportedFinding) =>
    [finding.title, finding.why, finding.fix, describeState(finding)].some(({ length }) => length > LINE);
  return (
    (findings.length > IN_SUMMARY || findings.some(isCut)) &&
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
