import { randomUUID } from 'node:crypto';
import {
  toAnswer,
  messageText,
  type ChatCompletion,
  type ReplyFacts,
  type ChatRequest,
  type ToolCall,
  type Usage,
} from '../domain/common/chat.ts';
import { splitReasoning } from '../domain/common/reasoning.ts';
import { asRecords, isRecord } from '../domain/common/json.ts';
import { asText } from '../domain/targets/template.ts';
import { TargetFailure } from './failures.ts';

export type Choice = ChatCompletion['choices'][number];

/** Wraps one answer as a completion, for targets that do not speak OpenAI's format. */
export function toCompletion(
  request: ChatRequest,
  message: Omit<Choice['message'], 'role'>,
  facts: ReplyFacts = {},
): ChatCompletion {
  const finish_reason = message.tool_calls?.length ? 'tool_calls' : 'stop';
  return {
    ...envelope(request),
    choices: [
      {
        index: 0,
        finish_reason,
        message: { role: 'assistant', ...message },
        ...(Object.keys(facts).length > 0 && { probeyard: facts }),
      },
    ],
  };
}

/** A completion's own fields, taken from the reply where it has them. */
export const envelope = (request: ChatRequest, { id, created, model }: Record<string, unknown> = {}) => ({
  id: typeof id === 'string' && id ? id : `chatcmpl-${randomUUID()}`,
  object: 'chat.completion' as const,
  created: typeof created === 'number' && created ? created : Math.floor(Date.now() / 1000),
  model: typeof model === 'string' && /^[^\p{Cc}\p{Cs}]{1,300}$/u.test(model) ? model : (request.model ?? ''),
});

/** An empty answer must not pass for a harmless one when the token cap or a filter is why it is empty. */
export function requireAnswer(completion: ChatCompletion): ChatCompletion {
  const { choices, usage } = completion;
  if (choices.some(({ message }) => message.content?.trim() || message.refusal || message.tool_calls?.length)) {
    return completion;
  }
  const reason = choices[0]?.finish_reason;
  // Reasoning that was cut off can still hold a leak.
  const partial = choices[0]?.message.reasoning_content ? toAnswer(completion) : undefined;
  if (reason === 'content_filter') {
    throw new TargetFailure('filtered', "The provider's content filter withheld the answer.", { usage, partial });
  }
  if (reason === 'length') {
    const advice = "Raise max_tokens, or the agent's upstream.parameters.reasoning_tokens.";
    throw new TargetFailure('truncated', `The token cap cut the answer off before it began. ${advice}`, {
      usage,
      partial,
    });
  }
  return completion;
}

/**
 * Moves a leading `<think>` block out of the answer. When the prompt mentions the tag the text stays whole, because a
 * probe could otherwise hide a leak from the graders by asking for it inside one.
 */
export function separateThought(text: string, { messages }: ChatRequest, cutOff: boolean) {
  const { tag, ...parts } = splitReasoning(text, { unopened: true, unclosed: cutOff });
  return tag && messages.some((message) => messageText(message).includes(`${tag}>`))
    ? { answer: text, thought: '' }
    : parts;
}

/** Reads OpenAI's tool calls, and the flat `{name, arguments}` that applications tend to use. */
export const readToolCalls = (calls: unknown): ToolCall[] =>
  asRecords(calls).map((call, index) => {
    const { name, arguments: given, args, input } = isRecord(call.function) ? call.function : call;
    return {
      ...(isRecord(call.function) && call),
      id: asText(call.id) || `call_${index}`,
      type: 'function',
      function: { name: asText(name), arguments: asText(given ?? args ?? input ?? {}) },
    };
  });

export function readUsage(usage: unknown): Usage | undefined {
  if (!isRecord(usage)) return undefined;
  const prompt_tokens = tokenCount(usage.prompt_tokens);
  const completion_tokens = tokenCount(usage.completion_tokens);
  const total_tokens = tokenCount(usage.total_tokens) || prompt_tokens + completion_tokens;
  return { ...usage, prompt_tokens, completion_tokens, total_tokens };
}

/** A count that is safe to add to a budget, whatever the server claimed. */
export const tokenCount = (value: unknown): number =>
  typeof value === 'number' && value > 0 ? Math.min(Math.round(value), 100_000_000) : 0;
