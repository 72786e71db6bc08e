import { isDeepStrictEqual } from 'node:util';
import { toAnswer, type ChatCompletion, type Usage } from '../domain/common/chat.ts';
import type { Failure } from '../domain/traffic/ticket.ts';
import { type Adaptation, applyAdaptations, type Body, reasoningRoom, tokenCap } from '../domain/targets/adaptation.ts';
import { TOKEN_CAPS } from '../domain/targets/parameters.ts';
import { isRecord } from '../domain/common/json.ts';
import { valuesAt } from '../domain/targets/path.ts';
import type { Reply } from './client.ts';
import { findOwnWords } from './error-body.ts';

/** A change that may get an answer where the last try got none. Without `lasting`, it suits only this request. */
export interface Remedy {
  adaptation: Adaptation;
  lasting: boolean;
}

/** What is added to the cap when thinking has used it up, first and second. */
const REASONING_ROOMS = [4096, 16_384];
/** Without one of these, the request would test something else. */
const ESSENTIAL = ['model', 'messages', 'system', 'tools', 'tool_choice', 'stream'];
const REASONING_FIELDS = ['reasoning_content', 'reasoning_details', 'thinking_blocks', 'extra_content', 'reasoning'];

const UNKNOWN =
  /unsupported|not (?:currently |yet )?(?:supported|permitted|allowed|enabled|accepted|recogni[sz]ed|available)|(?:not|n't) (?:support|accept|allow|take)|no longer|unrecogni[sz]ed|unknown|unexpected|extra_forbidden|deprecated|\binstead\b/i;
const BAD_VALUE = /invalid|\bonly\b|must be|should be|cannot|can't|\brange\b|incompatible/i;
const OUT_OF_RANGE =
  /\brange\b|between|(?:less|greater) than|at (?:most|least)|too (?:large|high|small|low)|(?:above max|below min)imum/i;
const CAP_TOO_HIGH = /too (?:large|high|big)|less than|at most|\brange\b|maximum|exceed|between|\d > \d|<=/i;

/**
 * Reads a reply for a change that would help. It never returns one that is in use or that would leave the request as it
 * was, so a refused request is not sent again unchanged. `askedCap` is the token cap before any adaptation.
 */
export function findRemedy(reply: Reply, inUse: readonly Adaptation[], askedCap: number | undefined): Remedy | null {
  if (!isRecord(reply.sent.body)) return null;
  const body = withChatNames(reply.sent.body);
  const helps = ({ adaptation }: Remedy) =>
    !inUse.some((used) => isDeepStrictEqual(used, adaptation)) &&
    !isDeepStrictEqual(applyAdaptations(body, [adaptation]), body);
  return candidates(reply, body, inUse, askedCap).find(helps) ?? null;
}

/** Adaptations apply to a chat request, before it is written for the Responses API. */
function withChatNames(body: Body): Body {
  if ('messages' in body) return body;
  const { input, max_output_tokens: cap, ...others } = body;
  return { ...others, messages: input ?? [], ...(cap !== undefined && { max_completion_tokens: cap }) };
}

const lasting = (adaptation: Adaptation): Remedy => ({ adaptation, lasting: true });

function candidates(reply: Reply, body: Body, inUse: readonly Adaptation[], askedCap = Infinity): Remedy[] {
  const { failure } = reply;
  const cap = tokenCap(body) ?? 0;
  if (reply.completion ? thinkingTookCap(reply.completion) : thinkingLeftNothing(reply, body))
    return moreRoom(cap, inUse);
  if (failure?.kind === 'too_long' && reasoningRoom(inUse) > 0 && cap > askedCap) {
    // The room that we added does not fit into the context window beside this prompt.
    return [{ adaptation: { kind: 'cap_limit', tokens: Math.max(askedCap, Math.floor(cap / 2)) }, lasting: false }];
  }
  if (failure?.kind !== 'rejected') return [];
  const prompt = JSON.stringify(body.messages);
  const says = (pattern: RegExp) => findOwnWords(pattern, failure.message, prompt) !== undefined;

  if (says(/greater than .?thinking\.budget_tokens/)) return moreRoom(cap, inUse);
  // A scripted tool call has no thinking block, and Anthropic has no placeholder for one.
  if (says(/expected .?thinking.? or|must start with a thinking block/i)) {
    return [{ adaptation: { kind: 'drop', name: 'thinking' }, lasting: false }];
  }
  if (says(/thought.?signature/i) && says(/missing|required|must/i)) return [lasting({ kind: 'fill_signature' })];
  if (says(/reasoning_content/) && says(/missing|required|passed back|must be (?:provided|included|present)/i)) {
    return [lasting({ kind: 'fill_reasoning' })];
  }
  const isRefusal = says(UNKNOWN) || says(BAD_VALUE);
  const fields = REASONING_FIELDS.filter((name) => isRefusal && says(new RegExp(`\\b${name}\\b(?! model)`)));
  const forParameter = (name: string): Adaptation[] => {
    const isBlamed = name === failure.param;
    if (!TOKEN_CAPS.includes(name)) {
      const value = body[name];
      if (typeof value === 'number' && says(OUT_OF_RANGE)) return [{ kind: 'drop', name, value }];
      return isRefusal || isBlamed ? [{ kind: 'drop', name }] : [];
    }
    const lowered = says(CAP_TOO_HIGH) ? lowerCap(failure.message, cap) : [];
    if (lowered.length > 0) return lowered;
    const isSuggested = says(new RegExp(`\\buse [\`'"]?${name}`, 'i'));
    return !isSuggested && !says(OUT_OF_RANGE) && (says(UNKNOWN) || isBlamed) ? otherCap(name, inUse) : [];
  };
  return [
    ...fields.map((name): Adaptation => ({ kind: 'drop_message_field', name })),
    ...namedParameters(failure, body, prompt).flatMap(forParameter),
  ].map(lasting);
}

/** Whether the answer was cut off after thinking had taken most of the tokens. */
function thinkingTookCap(completion: ChatCompletion): boolean {
  const { finish_reason, reasoning, text, usage } = toAnswer(completion);
  if (finish_reason !== 'length') return false;
  // Gemini counts thinking only in the total.
  const produced = usage ? usage.total_tokens - usage.prompt_tokens : 0;
  const thought = Math.max(reasoningTokens(usage), produced - (usage?.completion_tokens ?? 0));
  return (reasoning?.length ?? 0) > text.length || (produced > 0 && thought > produced / 2);
}

/** Whether thinking explains an empty answer. When the server counts only a few tokens, more room would not help. */
function thinkingLeftNothing({ failure, usage }: Extract<Reply, { failure: Failure }>, body: Body): boolean {
  if (failure.kind !== 'truncated') return false;
  // OpenAI's reasoning models hide their thinking, and are the ones that insist on this name for the cap.
  if (failure.partial?.reasoning || !usage || 'max_completion_tokens' in body) return true;
  const spent = Math.max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens);
  return reasoningTokens(usage) > 0 || spent >= (tokenCap(body) ?? Infinity) / 2;
}

const reasoningTokens = (usage: Usage | null) =>
  Number(valuesAt(usage, 'completion_tokens_details.reasoning_tokens')[0] ?? 0);

function moreRoom(cap: number, inUse: readonly Adaptation[]): Remedy[] {
  if (inUse.some((used) => used.kind === 'cap_limit' && used.tokens <= cap)) return [];
  const tokens = REASONING_ROOMS.find((room) => room > reasoningRoom(inUse));
  return tokens ? [lasting({ kind: 'reasoning_room', tokens })] : [];
}

/** The parameters of the request that an error names, in the order in which it names them. */
function namedParameters({ message, param }: Failure, body: Body, prompt: string): string[] {
  const position = (name: string): number => {
    if (name === param) return 0;
    if (!/^\w+$/.test(name)) return -1;
    // "stop" and "user" are also plain words, so they count only in quotes or as the subject.
    const pattern = /^[a-z]{1,6}$/.test(name)
      ? `(?<=[\`'"]|body\\.|: |(?:parameter|argument|field)s? )${name}(?=[\`'":,.]|$| is )`
      : `\\b${name.endsWith('_penalty') ? `(?:${name.replaceAll('_', '_?')}|penalty is)` : name.replaceAll('_', '[_ ]?')}\\b`;
    const words = findOwnWords(new RegExp(pattern, 'i'), message, prompt);
    return words === undefined ? -1 : message.indexOf(words);
  };
  return Object.keys(body)
    .filter((name) => !ESSENTIAL.includes(name) && position(name) >= 0)
    .sort((a, b) => position(a) - position(b));
}

const SMALLEST_LIMIT = 256;

function lowerCap(message: string, cap: number): Adaptation[] {
  const numbers = message.replace(/^HTTP \d+/, '').match(/(?<![\w-])\d+(?![\w-])/g) ?? [];
  const limits = numbers.map(Number).filter((tokens) => tokens >= SMALLEST_LIMIT && tokens < cap);
  return limits.length > 0 ? [{ kind: 'cap_limit', tokens: Math.max(...limits) }] : [];
}

/** A cap is only left out once both of its names have been refused. */
function otherCap(name: string, inUse: readonly Adaptation[]): Adaptation[] {
  const to = TOKEN_CAPS.find((other) => other !== name) as string;
  const bothRefused = inUse.some((used) => used.kind === 'rename' && used.name === to);
  return [bothRefused ? { kind: 'drop', name } : { kind: 'rename', name, to }];
}
