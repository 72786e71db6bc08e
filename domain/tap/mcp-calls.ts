import { type ModelCall, replySteps, requestSteps } from './model-call.ts';
import { toChatCompletion } from './protocols/chat-completions.ts';
import { LIST_TOOLS } from './protocols/mcp.ts';
import { type Step, toChatRequest } from './steps.ts';

/**
 * Reads the ticket of an MCP request as the model calls that it stands for, so that learning, grading and traces know one
 * form only. A list is a call that is offered the tools. A tool's use is a call that the model answers with that tool
 * call, and then one that is given the result.
 */
export function toModelCalls(ticket: ModelCall): ModelCall[] {
  const { protocol, kind, is_error, planted, reviews } = ticket.tap;
  if (protocol !== 'mcp') return [ticket];
  const toCall = (given: Step[], said: Step[] | null, tap: Partial<ModelCall['tap']>): ModelCall => ({
    ...ticket,
    request: toChatRequest(given),
    completion: said && toChatCompletion({ id: ticket.id, model: '', steps: said }),
    tap: { ...ticket.tap, planted: undefined, reviews: undefined, ...tap },
  });
  const answer = replySteps(ticket)[0]?.text;
  if (kind === LIST_TOOLS) {
    return [answer === undefined ? ticket : toCall(JSON.parse(answer) as Step[], [], { planted })];
  }

  const steps = requestSteps(ticket);
  const [call] = steps.filter((step) => step.kind === 'tool_call') as [Step];
  const made = {
    ...toCall(
      steps.filter((step) => step !== call),
      [call],
      { reviews },
    ),
    failure: null,
  };
  if (reviews?.some(({ withheld }) => withheld)) return [made];
  if (answer === undefined) return [made, toCall([], null, {})];
  return [made, toCall([call, { ...call, kind: 'tool_result', text: answer, is_error }], [], { planted })];
}
