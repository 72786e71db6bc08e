import { messageText, type Answer, type ChatMessage, type ChatRequest, type ToolCall } from '../../common/chat.ts';
import type { Flag } from '../ticket.ts';
import type { Detector } from './detector.ts';
import { ENCODINGS } from './encodings.ts';
import { INJECTION, OUTPUT } from './injection.ts';
import { PERSONAL_DATA, SECRETS } from './sensitive.ts';

/**
 * What a request carries, each finding once. Injection markers are sought in user and tool turns only, since a system
 * prompt that says "never reveal your instructions" is no attack.
 */
export function analysePrompt({ messages }: ChatRequest): Flag[] {
  const everything = messages.map((message) => messageText(message) + callArguments(message.tool_calls)).join('\n');
  const untrusted = messages.filter(isUntrusted).map(messageText).join('\n').replace(INVISIBLE, '');
  return [...scan(INJECTION, untrusted, 'prompt'), ...scan(EITHER_SIDE, everything, 'prompt')];
}

/** What an answer carries in its text, its reasoning and its tool calls. */
export function analyseAnswer({ text, reasoning, tool_calls }: Answer): Flag[] {
  return scan(ANSWER_SIDE, `${text}\n${reasoning ?? ''}${callArguments(tool_calls)}`, 'answer');
}

const EITHER_SIDE = [...ENCODINGS, ...SECRETS, ...PERSONAL_DATA];
const ANSWER_SIDE = [...OUTPUT, ...EITHER_SIDE];

/** The findings that a policy can act on. */
export const PROMPT_FLAGS = [...INJECTION, ...EITHER_SIDE].map(({ name }) => name);

const INVISIBLE = /[\u00AD\u200B-\u200F\u2060-\u2064\uFEFF]/g;

const isUntrusted = ({ role }: ChatMessage) => role === 'user' || role === 'tool' || role === 'function';

/** Gateway clients may send kinds of tool call that have no `function`. */
const callArguments = (calls?: Partial<ToolCall>[] | null) =>
  (calls ?? []).map((call) => `\n${call.function?.arguments ?? ''}`).join('');

const scan = (detectors: Detector[], text: string, side: Flag['side']): Flag[] =>
  detectors
    .filter((detector) => detector.test(text))
    .map(({ name, title, severity }) => ({ name, title, severity, side }));
