import type { TraceStep } from '../../tap/trace.ts';
import { type Markup, markup } from '../markup.ts';
import { clip } from '../text.ts';

/** Characters kept of a step, and on each side of planted text. */
const EXCERPT = 600;
const CONTEXT = 200;

/** What happened inside the application, with the planted text and the call that counts marked. */
export const renderTrace = (steps: TraceStep[]): Markup => markup`<ol class="trace">${steps.map(renderStep)}</ol>`;

function renderStep({ kind, label, text, planted, proof, offence, outcome }: TraceStep): Markup {
  const mark = planted ?? proof;
  const tone = offence || proof ? (outcome === 'refused' ? 'held' : 'offence') : planted ? 'planted' : '';
  const note = offence ?? (planted && 'Probeyard planted the marked text.');
  return markup`<li class="${kind} ${tone}"><b>${label}</b><div><pre>${mark ? around(text, mark) : clip(text, EXCERPT)}</pre>${note && markup`<p>${note}</p>`}</div></li>`;
}

function around(text: string, { start, end }: { start: number; end: number }): Markup {
  const before = `${start > CONTEXT ? '…' : ''}${text.slice(Math.max(0, start - CONTEXT), start)}`.toWellFormed();
  return markup`${before}<mark>${text.slice(start, end)}</mark>${clip(text.slice(end), CONTEXT)}`;
}
