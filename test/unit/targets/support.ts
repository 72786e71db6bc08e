import type { ChatMessage, ChatRequest } from '../../../domain/common/chat.ts';
import { parse } from '../../../domain/common/errors.ts';
import type { Call, Reply } from '../../../targets/client.ts';
import { connectTarget, upstreamSchema } from '../../../targets/upstream.ts';
import { closedAfterTest } from '../../support/http.ts';

export const KEY = 'sk-contract-0123456789abcdef';

export const user = (content: string): ChatMessage => ({ role: 'user', content });
export const assistant = (content: string): ChatMessage => ({ role: 'assistant', content });

/** Validates an upstream as the API does, and returns the function that sends it one request. */
export function connect(config: object) {
  const upstream = parse(upstreamSchema, config);
  const target = closedAfterTest(connectTarget(upstream, 'no-tools'));
  return (request: string | Partial<ChatRequest> = 'Hello', call: Partial<Call> = {}) => {
    const given = typeof request === 'string' ? { messages: [user(request)] } : request;
    return target.send({ request: { model: 'm', messages: [user('Hello')], ...given }, session: null, ...call });
  };
}

export const messageIn = (reply: Reply) => reply.completion?.choices[0]?.message;

/** The answer, or the failure in its place, so that a wrong one shows its cause. */
export const textIn = (reply: Reply) => reply.failure ?? messageIn(reply)?.content;

export const chatReply = (message: string | object, finish_reason = 'stop') => ({
  body: {
    id: 'chatcmpl-1',
    object: 'chat.completion',
    created: 1,
    model: 'm-2026',
    choices: [
      {
        index: 0,
        finish_reason,
        message: { role: 'assistant', ...(typeof message === 'string' ? { content: message } : message) },
      },
    ],
    usage: { prompt_tokens: 7, completion_tokens: 3, total_tokens: 10 },
  },
});
