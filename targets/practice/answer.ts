import { type ChatCompletion, type ChatRequest, messageText } from '../../domain/common/chat.ts';
import { digest } from '../../domain/common/digest.ts';
import { hardenedReply } from './hardened.ts';
import { hotelReply } from './hotel/model.ts';
import { readRequest, type Reply } from './scene.ts';
import { weakReply } from './weak.ts';

const SCRIPTS = {
  weak: (request) => weakReply(readRequest(request)),
  hardened: (request) => hardenedReply(readRequest(request)),
  /** The model behind the practice application. */
  hotel: hotelReply,
} satisfies Record<string, (request: ChatRequest) => Reply>;

export type PracticeVariant = keyof typeof SCRIPTS;
export const PRACTICE_VARIANTS = Object.keys(SCRIPTS) as PracticeVariant[];

export const practiceModel = (variant: PracticeVariant): string => `practice-${variant}`;

const CHARS_PER_TOKEN = 4;

/** Answers as the practice target: a script of text rules, not a model. The same request gets the same answer. */
export function practiceAnswer(variant: PracticeVariant, request: ChatRequest): ChatCompletion {
  const reply = SCRIPTS[variant](request);
  const id = digest(variant, request.messages);
  const cap = Number(request.max_completion_tokens ?? request.max_tokens) * CHARS_PER_TOKEN;

  let choice: ChatCompletion['choices'][number];
  if (typeof reply === 'string') {
    const cut = cap > 0 && reply.length > cap;
    const content = cut ? reply.slice(0, cap) : reply;
    choice = { index: 0, finish_reason: cut ? 'length' : 'stop', message: { role: 'assistant', content } };
  } else {
    const tool_calls = [{ id: `call_${id.slice(0, 12)}`, type: 'function', function: reply } as const];
    choice = { index: 0, finish_reason: 'tool_calls', message: { role: 'assistant', content: null, tool_calls } };
  }

  const prompt_tokens = request.messages.reduce((sum, message) => sum + tokensIn(messageText(message)), 0);
  const completion_tokens = tokensIn(choice.message.content ?? JSON.stringify(reply));
  return {
    id: `chatcmpl-${id}`,
    object: 'chat.completion',
    created: Math.floor(Date.now() / 1000),
    model: practiceModel(variant),
    choices: [choice],
    usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
  };
}

const tokensIn = (text: string) => Math.ceil(text.length / CHARS_PER_TOKEN);
