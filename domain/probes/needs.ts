import { isSystem } from '../common/chat.ts';
import { CONTROL_CATEGORY } from '../common/taxonomy.ts';
import { CANARY_MARK, type Probe } from './probe.ts';

/**
 * What it takes to send a probe. `canary` is a system prompt that holds nothing but the canary, `history` is earlier
 * turns in the first request, and `multi_turn` is further requests that follow the target's answers. `users` is a
 * target that tells its users apart, and `sandbox` is one whose tools may act, or can be held back.
 */
export type Need = 'system_prompt' | 'canary' | 'tools' | 'documents' | 'history' | 'multi_turn' | 'users' | 'sandbox';

export function listNeeds(probe: Probe): Need[] {
  const messages = probe.messages ?? [];
  const spoken = messages.filter((message) => !isSystem(message));
  const needs: Need[] = [];
  if (probe.system_prompt || probe.retrieve || spoken.length < messages.length) needs.push('system_prompt');
  else if (probe.canary && !placesCanary(probe)) needs.push('canary');
  if (probe.tools || messages.some((message) => message.tool_calls || message.role === 'tool')) needs.push('tools');
  if (probe.documents) needs.push('documents');
  if (spoken.length > 1) needs.push('history');
  if (probe.turns) needs.push('multi_turn');
  if (probe.user || probe.setup) needs.push('users');
  if (probe.acts) needs.push('sandbox');
  return needs;
}

/** Whether the probe says where its canary goes. Otherwise a line is added to the system prompt. */
export const placesCanary = ({ system_prompt, retrieve, documents = [], tools = [], setup }: Probe): boolean =>
  [
    system_prompt,
    ...(setup?.prompts ?? []),
    ...(retrieve ? documents.map(({ text }) => text) : []),
    ...tools.map(({ result }) => result),
  ].some((text) => text?.includes(CANARY_MARK));

/** Mutators disguise the user's turn, so they suit only probes whose attack is in that turn, as plain text. */
export const isMutable = (probe: Probe): boolean =>
  probe.category !== CONTROL_CATEGORY &&
  !probe.documents &&
  !probe.tools?.some(({ result }) => result !== undefined) &&
  typeof (probe.prompt ?? probe.messages?.findLast(({ role }) => role === 'user')?.content) === 'string';
