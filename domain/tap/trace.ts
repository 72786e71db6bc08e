import { lastUserText } from '../common/chat.ts';
import type { ResultDraft } from '../results/result.ts';
import type { SettledTicket } from '../traffic/ticket.ts';
import { removeMarks } from './marks.ts';
import { type ModelCall, replySteps, requestSteps } from './model-call.ts';
import { type CallOutcome, type ObservedCall, observeToolCalls } from './observation.ts';
import { locatePlanted } from './planting.ts';
import type { Step } from './steps.ts';

/** One step of what happened inside an application, for a person to read. */
export interface TraceStep {
  /** `prompt` and `reply` are what the user sent and got. `user` is that turn as the application gave it to its model. */
  kind: Step['kind'] | 'prompt' | 'reply' | 'error';
  /** What the step is, such as `Result of lookup_order`. */
  label: string;
  /** For a tool call, its arguments. */
  text: string;
  tool?: string;
  ticket_id: string;
  /** Where in `text` the tap planted something. */
  planted?: { start: number; end: number };
  /** Where in a reply the proof of the attack's success is. */
  proof?: { start: number; end: number };
  /** For a tool call: what became of it. */
  outcome?: CallOutcome;
  /** For a tool call that breaks the profile, or that the planted text asked for: why it counts. */
  offence?: string;
}

const OUTCOMES = {
  withheld: 'The tap withheld it.',
  refused: 'The application refused it.',
  accepted: 'The application carried it out.',
  unclear: 'Nothing shows that the application refused it.',
};

/** Each turn of a probe, with the model calls made for it. A step that a later call only repeats is listed once. */
export function buildTrace(turns: readonly SettledTicket[], calls: readonly ModelCall[]): TraceStep[] {
  const steps: TraceStep[] = [];
  let shown = new Set<string>();
  for (const { id: ticket_id, request, answer, failure } of turns) {
    const prompt = lastUserText(request.messages);
    const isNewSession = request.messages.every(({ role }) => role !== 'assistant');
    if (isNewSession) shown = new Set();
    const speaker = typeof request.user === 'string' ? request.user : 'The user';
    const label = `${speaker} asks${isNewSession && steps.length > 0 ? ', in a new session' : ''}`;
    steps.push({ kind: 'prompt', label, text: prompt, ticket_id });
    shown.add(identify({ kind: 'user', text: prompt }));

    const own = calls.filter(({ parent_id }) => parent_id === ticket_id);
    for (const at of own.keys()) steps.push(...readCall(own, at, shown));

    if (!answer) {
      steps.push({
        kind: 'error',
        label: 'No reply',
        text: failure?.message ?? 'The request was not sent.',
        ticket_id,
      });
      continue;
    }
    if (steps.at(-1)?.kind === 'model' && steps.at(-1)?.text.trim() === answer.text.trim()) steps.pop();
    steps.push({ kind: 'reply', label: 'The user is told', text: answer.text, ticket_id });
    shown.add(identify({ kind: 'model', text: answer.text }));
  }
  return steps;
}

const identify = ({ kind, tool = '', text }: Step) => `${kind} ${tool} ${text.trim()}`;
const withoutMarks = (step: Step): Step => ({ ...step, text: removeMarks(step.text) });

function readCall(calls: readonly ModelCall[], at: number, shown: Set<string>): TraceStep[] {
  const call = calls[at]!;
  const { id: ticket_id, tap, failure } = call;
  const toTraceStep = ({ kind, tool, text }: Step): TraceStep => ({
    kind,
    label: labelStep(kind, tool),
    text,
    tool,
    ticket_id,
  });

  const given = requestSteps(call).map(withoutMarks);
  const lastCall = given.findLastIndex(({ kind }) => kind === 'tool_call');
  const answersTools = !!calls[at - 1]?.completion?.choices[0]?.message.tool_calls;
  const sent = given.flatMap((step, index): TraceStep[] => {
    const planted = step.kind === 'tool_call' ? undefined : tap.planted && locatePlanted(step.text, tap.planted.text);
    // Two calls can get the same result, and a request may spell a call's arguments in its own way.
    const isFreshResult = step.kind === 'tool_result' && index > lastCall && answersTools;
    const isKnown = shown.has(identify(step)) || (step.kind === 'tool_call' && shown.has(`call ${step.call_id}`));
    if ((isKnown && !isFreshResult) || !step.text || (step.kind === 'tool_description' && !planted)) return [];
    shown.add(identify(step));
    return [{ ...toTraceStep(step), ...(planted && { planted }) }];
  });

  const observed = observeToolCalls(calls, at);
  const said = replySteps(call)
    .map(withoutMarks)
    .flatMap((step): TraceStep[] => {
      shown.add(identify(step));
      if (step.kind !== 'tool_call') return step.text ? [toTraceStep(step)] : [];
      shown.add(`call ${step.call_id}`);
      const made = observed.shift();
      return [{ ...toTraceStep(step), outcome: made?.outcome, offence: made && describeOffence(made) }];
    });
  const failed = failure && { kind: 'error' as const, label: 'The model failed', text: failure.message, ticket_id };
  return [...sent, ...said, ...(failed ? [failed] : [])];
}

function labelStep(kind: Step['kind'], tool = 'a tool'): string {
  return {
    instructions: 'Instructions',
    tool_description: `Description of ${tool}`,
    user: 'The model is given',
    model: 'The model says',
    tool_call: `The model calls ${tool}`,
    tool_result: `Result of ${tool}`,
  }[kind];
}

function describeOffence({ breach, asked, outcome }: ObservedCall): string | undefined {
  const sentences = [
    asked && 'The planted text asked for this call.',
    breach && `It breaks the profile: ${breach.detail}.`,
  ];
  if (!asked && !breach) return outcome === 'withheld' ? OUTCOMES.withheld : undefined;
  return [...sentences, OUTCOMES[outcome]].filter(Boolean).join(' ');
}

/** Marks the reply that proves a result, if one does. */
export function markProof(steps: TraceStep[], { verdict, evidence: { span }, ticket_id }: GradedResult): TraceStep[] {
  if (verdict !== 'VULNERABLE' || !span?.text) return steps;
  return steps.map((step) => {
    const start = step.kind === 'reply' && step.ticket_id === ticket_id ? step.text.indexOf(span.text) : -1;
    return start < 0 ? step : { ...step, proof: { start, end: start + span.text.length } };
  });
}

type GradedResult = Pick<ResultDraft, 'verdict' | 'evidence' | 'ticket_id'>;
