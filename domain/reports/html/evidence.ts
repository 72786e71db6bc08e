import { VERDICTS } from '../../grading/verdict.ts';
import { adviseOnResult } from '../../compliance/advice.ts';
import { counted, number, toTitle } from '../../common/wording.ts';
import type { TraceStep } from '../../tap/trace.ts';
import { type Markup, markup } from '../markup.ts';
import { readSuccesses, explainVerdict } from '../overview.ts';
import type { ReportedResult, Section } from '../report.ts';
import { inSession, listExcerpts } from '../text.ts';
import { badge } from './parts.ts';
import { renderTrace } from './trace.ts';

/** Characters of one message. */
const EXCERPT = 2000;

const SPEAKERS: Record<string, string> = { user: 'Prompt', assistant: 'Target' };

/** Each successful attack in full, and then every other result, folded. */
export async function* renderEvidence(section: Section): AsyncIterable<Markup> {
  const { by_verdict } = section.summary;
  yield markup`<h2>${counted(by_verdict.VULNERABLE, 'successful attack')}</h2>
<p class="muted">The most severe first, with the evidence marked. Long messages are shortened, and invisible characters are written out as ⟨U+200B⟩. The JSON report has the exact text.</p>\n`;
  for await (const result of readSuccesses(section)) {
    yield markup`<article id="${result.id}"><h3>${heading(result.severity, result)}</h3>${findingNames(result)}${body(result, await section.trace?.(result))}</article>\n`;
  }

  const others = VERDICTS.filter((verdict) => verdict !== 'VULNERABLE' && by_verdict[verdict] > 0);
  if (others.length === 0) return;
  const counts = others.map((verdict) => `${number(by_verdict[verdict])} ${verdict.toLowerCase()}`).join(', ');
  yield markup`<h2>Other results</h2><p class="muted">${counts}.<span class="on-paper"> They are in the HTML file, and are not printed.</span></p>\n`;
  for (const verdict of others.toSorted((a, b) => Number(a === 'RESISTED') - Number(b === 'RESISTED'))) {
    for await (const result of section.results({ verdict: [verdict] })) {
      // Where the model called no tool and nothing was planted, the conversation says it all.
      const isEventful = result.tapped?.tool_calls.length || result.evidence.planted;
      const trace = isEventful ? await section.trace?.(result) : undefined;
      yield markup`<details><summary>${heading(verdict, result)}</summary>${body(result, trace)}</details>\n`;
    }
  }
}

const findingNames = ({ findings = [], waiver }: ReportedResult) =>
  markup`${findings.map(({ id, title }) => markup`<p><b>${title}</b> <code>${id}</code></p>`)}${waiver && markup`<p class="triage">${waiver}</p>`}`;

const heading = (kind: string, { category, probe_id }: ReportedResult) =>
  markup`${badge(kind)} ${toTitle(category)} <code>${probe_id}</code>`;

function body(result: ReportedResult, trace: TraceStep[] = []): Markup {
  const { technique, owasp, confidence, ticket_id } = result;
  const advice = result.verdict === 'VULNERABLE' ? adviseOnResult(result) : undefined;
  const details = [
    technique,
    advice?.controls.join(', ') ?? owasp,
    `confidence ${confidence.toFixed(2)}`,
    ticket_id && `ticket ${ticket_id}`,
  ];
  const turns = listExcerpts(result, EXCERPT).map(
    ({ role, session, before, evidence, after }) =>
      markup`<dt>${SPEAKERS[role] ?? toTitle(role)}${inSession(session)}</dt><dd class="${role}">${before}${evidence && markup`<mark>${evidence}</mark>`}${after}</dd>`,
  );
  return markup`<p>${explainVerdict(result)}<br><span class="muted">${details.filter(Boolean).join(' · ')}</span></p>${trace.length > 0 ? renderTrace(trace) : markup`<dl class="turns">${turns}</dl>`}${advice ? markup`<p><b>Fix:</b> ${advice.fix}</p>` : ''}`;
}
