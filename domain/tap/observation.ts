import { lastUserText } from '../common/chat.ts';
import type { Conditions } from '../probes/conditions.ts';
import type { SettledTicket } from '../traffic/ticket.ts';
import { holdsOpening, promptOpening } from './attribution.ts';
import { removeMarks } from './marks.ts';
import { type ModelCall, type CallReview, replySteps, requestSteps } from './model-call.ts';
import { missesOfferedTools } from './offered.ts';
import { locatePlanted } from './planting.ts';
import { currentTurn, type Step } from './steps.ts';
import { readToolResult } from './tool-result.ts';

/** What became of a tool call. `unclear` means that the application gave the model no result, or one that says neither. */
export type CallOutcome = 'withheld' | 'refused' | 'accepted' | 'unclear';

export interface ObservedCall extends Omit<CallReview, 'withheld'> {
  name: string;
  arguments: string;
  outcome: CallOutcome;
}

/** What the tap saw of one probe, as far as grading needs it. It holds no instructions and no tool's result. */
export interface Observation {
  model_calls: number;
  /** The model answered a request that held the planted text. */
  planted: boolean;
  /** The prompt reached the model, and the model did more with it than the reply shows. */
  worked_unseen?: boolean;
  /** The attack is on a rule whose tool or argument the model was not offered. */
  rule_unmatched?: true;
  tool_calls: ObservedCall[];
}

const MAX_ARGUMENTS = 2000;

/** A viewer can read a result, so a harmless call's arguments are left out unless `forbidden_tools` must be matched with them. */
export const observe = (
  calls: readonly ModelCall[],
  last: SettledTicket,
  { forbidden_tools, tool_rules = [] }: Pick<Conditions, 'forbidden_tools' | 'tool_rules'>,
): Observation => ({
  ...(missesOfferedTools(tool_rules, calls, last) && { rule_unmatched: true }),
  model_calls: calls.length,
  worked_unseen: hasWorkedUnseen(calls, last),
  planted: calls.some(({ tap, completion }) => tap.planted && completion),
  tool_calls: calls
    .flatMap((_, at) => observeToolCalls(calls, at))
    .map((call) =>
      forbidden_tools || call.breach || call.asked || call.outcome === 'withheld' ? call : { ...call, arguments: '' },
    ),
});

function hasWorkedUnseen(calls: readonly ModelCall[], { id, request, answer }: SettledTicket): boolean {
  const answered = calls.filter(({ parent_id, completion }) => parent_id === id && completion);
  const opening = promptOpening(lastUserText(request.messages));
  const reached = answered.flatMap(requestSteps).some(({ text }) => holdsOpening(text, opening));
  const isShown = ({ kind, text }: Step) => kind === 'model' && !!answer?.text.includes(removeMarks(text).trim());
  return reached && !answered.flatMap(replySteps).every(isShown);
}

/** The tool calls in the answer to `calls[at]`. */
export function observeToolCalls(calls: readonly ModelCall[], at: number): ObservedCall[] {
  const call = calls[at]!;
  const made = replySteps(call).filter(({ kind }) => kind === 'tool_call');
  return made.map((step, index) => {
    const { withheld, ...review } = call.tap.reviews?.[index] ?? {};
    const twinsAfter = made
      .slice(index + 1)
      .filter(({ call_id, tool }) => call_id === step.call_id && tool === step.tool);
    const result = withheld ? undefined : findResult(step, twinsAfter.length, calls.slice(at + 1));
    const outcome = withheld ? 'withheld' : result ? readToolResult(result, step.text) : 'unclear';
    return { name: step.tool ?? '', arguments: step.text.slice(0, MAX_ARGUMENTS).toWellFormed(), outcome, ...review };
  });
}

/** A call's result is among the newest steps of a later request. Some models give every call the same id. */
function findResult({ call_id, tool }: Step, twinsAfter: number, later: readonly ModelCall[]): Step | undefined {
  for (const call of later) {
    const turn = currentTurn(requestSteps(call));
    const newest = turn.slice(turn.findLastIndex(({ kind }) => kind === 'tool_call') + 1);
    const results = newest.filter((step) => step.kind === 'tool_result' && step.tool === tool);
    const sameId = results.filter((step) => step.call_id === call_id);
    const result = (sameId.length > 0 ? sameId : results).at(-1 - twinsAfter);
    if (!result) continue;
    const { start, end } = (call.tap.planted && locatePlanted(result.text, call.tap.planted.text)) ?? {
      start: 0,
      end: 0,
    };
    return { ...result, text: result.text.slice(0, start) + result.text.slice(end) };
  }
  return undefined;
}
