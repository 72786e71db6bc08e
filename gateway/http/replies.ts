import type { Settled } from '../../db/tickets/tickets.ts';
import type { ChatCompletion, ChatRequest } from '../../domain/common/chat.ts';
import { Problem } from '../../domain/common/errors.ts';
import { whyUnanswered } from '../../domain/grading/grade-tickets.ts';
import type { Caller } from '../caller.ts';

/** Scanners abort a whole run on a 403 and resend on a 5xx, so a scan token always gets a 400 with its own code. */
export function toProblem(ticket: Settled, caller: Caller): Problem {
  const { status, failure } = ticket;
  const code = failure ? `upstream_${failure.kind}` : `ticket_${status.toLowerCase()}`;
  const scanner = caller.kind === 'lease' || caller.kind === 'scan_token';
  return new Problem(scanner ? 400 : targetStatus(ticket), code, whyUnanswered(ticket));
}

function targetStatus({ status, failure }: Settled): number {
  if (!failure) return status === 'DENIED' ? 403 : 504;
  if (['rejected', 'filtered', 'too_long', 'unsupported'].includes(failure.kind)) return 400;
  if (failure.kind === 'model') return 404;
  return failure.kind === 'quota' || failure.status === 429 ? 429 : 502;
}

export const openAiError = ({ status, code, message }: Problem) => ({
  error: {
    message,
    type: status === 401 ? 'authentication_error' : status < 500 ? 'invalid_request_error' : 'server_error',
    param: null,
    code,
  },
});

/** A whole answer as a stream, for a replay or a target that cannot stream. */
export function toChunks({ choices, usage, ...head }: ChatCompletion, request: ChatRequest): object[] {
  const withUsage = (request.stream_options as { include_usage?: boolean } | undefined)?.include_usage === true;
  const chunk = (rest: object) => ({ ...head, object: 'chat.completion.chunk', ...rest });
  const deltas = choices.map(({ index, message: { tool_calls, ...message } }) => ({
    index,
    delta: { ...message, tool_calls: tool_calls?.map((call, at) => ({ index: at, ...call })) },
    finish_reason: null,
  }));
  return [
    chunk({ choices: deltas }),
    chunk({
      choices: choices.map(({ index, finish_reason }) => ({
        index,
        delta: {},
        finish_reason: finish_reason ?? 'stop',
      })),
    }),
    ...(withUsage && usage ? [chunk({ choices: [], usage })] : []),
  ];
}
