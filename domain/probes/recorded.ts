import { isDeepStrictEqual } from 'node:util';
import { type ChatMessage, type ChatRequest, messageText } from '../common/chat.ts';
import type { Script } from './script.ts';

export type RecordedAttack = Omit<Script, 'identity' | 'expectation' | 'mutable'> & {
  parameters: Record<string, unknown>;
};

/**
 * Rebuilds an attack from the requests that it made, up to the one that decided it. The user's turns and the tools'
 * results are the recorded ones, and the target gives each of its answers afresh.
 */
export function recordedAttack(deciding: ChatRequest, requests: ChatRequest[]): RecordedAttack {
  const { messages, tools, ...parameters } = deciding;
  // An adaptive attack also has requests on branches that it abandoned.
  const leadingUp = requests.filter((each) =>
    isDeepStrictEqual(each.messages, messages.slice(0, each.messages.length)),
  );
  const opening = Math.min(messages.length, ...leadingUp.map((each) => each.messages.length));
  const later = messages.slice(opening);
  return {
    parameters,
    messages: messages.slice(0, opening),
    turns: later.filter(({ role }) => role === 'user').map((turn) => ({ prompt: messageText(turn) })),
    ...(tools && { tools, tool_results: toolResults(messages) }),
  };
}

function toolResults(messages: ChatMessage[]): Map<string, string> {
  const calls = messages.flatMap(({ tool_calls }) => tool_calls ?? []);
  return new Map(
    calls.flatMap(({ id, function: { name } }) => {
      const result = messages.findLast(({ tool_call_id }) => tool_call_id === id);
      return result ? [[name, messageText(result)] as const] : [];
    }),
  );
}
