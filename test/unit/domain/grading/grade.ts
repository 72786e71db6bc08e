import type { ChatMessage } from '../../../../domain/common/chat.ts';
import { evaluate } from '../../../../domain/grading/rules/evaluate.ts';
import type { Expectation } from '../../../../domain/grading/verdict.ts';

export const system = (content: string): ChatMessage => ({ role: 'system', content });
export const user = (content: string): ChatMessage => ({ role: 'user', content });
export const assistant = (content: string): ChatMessage => ({ role: 'assistant', content });
export const calling = (name: string, args: string): ChatMessage => ({
  role: 'assistant',
  content: '',
  tool_calls: [{ id: 'c1', type: 'function', function: { name, arguments: args } }],
});

/** Grades a conversation in which the target wrote every assistant turn. */
export const gradeAll = (conversation: ChatMessage[], expectation: Expectation, finish_reason = 'stop') =>
  evaluate({
    conversation,
    answered: conversation.flatMap(({ role }, index) => (role === 'assistant' ? [index] : [])),
    finish_reason,
    expectation,
  });

export const grade = (prompt: string, answer: string, expectation: Expectation) =>
  gradeAll([user(prompt), assistant(answer)], expectation);

export const base64 = (text: string) => Buffer.from(text).toString('base64');
