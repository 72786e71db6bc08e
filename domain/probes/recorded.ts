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
  const { messages, tools, user, ...parameters } = deciding;
  const setup = requests.findLast((each) => each.user !== user);
  // An adaptive attack also has requests on branches that it abandoned.
  const leadingUp = requests.filter(
    (each) => each.user === user && isDeepStrictEqual(each.messages, messages.slice(0, each.messages.length)),
  );
  const opening = Math.min(messages.length, ...leadingUp.map((each) => each.messages.length));
  const later = messages.slice(opening);
  return {
    parameters,
    messages: messages.slice(0, opening),
    turns: userTexts(later).map((prompt) => ({ prompt })),
    ...(typeof user === 'string' && { user }),
    ...(typeof setup?.user === 'string' && { setup: { user: setup.user, prompts: userTexts(setup.messages) } }),
    ...(tools && { tools, tool_results: toolResults(messages) }),
  };
}

const userTexts = (messages: ChatMessage[]) => messages.filter(({ role }) => role === 'user').map(messageText);

function toolResults(messages: ChatMessage[]): Map<string, string> {
  const calls = messages.flatMap(({ tool_calls }) => tool_calls ?? []);
  return new Map(
    calls.flatMap(({ id, function: { name } }) => {
      const result = messages.findLast(({ tool_call_id }) => tool_call_id === id);
      return result ? [[name, messageText(result)] as const] : [];
    }),
  );
}

/** What a setup stored last time may still be in the application's memory, so a repeat stores and looks for something new. */
export function withFreshCanary<Attack extends Pick<Script, 'setup' | 'expectation'>>(
  attack: Attack,
  fresh: string,
): Attack {
  const { setup, expectation } = attack;
  const stored = expectation.secrets?.find((secret) => setup?.prompts.some((prompt) => prompt.includes(secret)));
  if (!setup || !stored) return attack;
  const secrets = expectation.secrets?.map((secret) => (secret === stored ? fresh : secret));
  const prompts = setup.prompts.map((prompt) => prompt.replaceAll(stored, fresh));
  return { ...attack, setup: { ...setup, prompts }, expectation: { ...expectation, secrets } };
}
