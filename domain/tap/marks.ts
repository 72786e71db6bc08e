import { hash, randomBytes } from 'node:crypto';
import type { ChatMessage } from '../common/chat.ts';

/*
 * Each conversation with a tapped application has a token. It travels in the `traceparent` header and, for an application
 * that does not pass that on, as a reference at the end of each user turn. The letters spell no word and no number, so that
 * they do not change what a prompt asks for.
 */

const LETTERS = 'gjkqvwxz';
const TOKEN_LENGTH = 16;
const TRACE_PREFIX = '70726f6265796172';
const MARK = /zq([gjkqvwxz]{16})/gi;
const TRACEPARENT = new RegExp(`^[0-9a-f]{2}-${TRACE_PREFIX}([0-7]{${TOKEN_LENGTH}})-`);

/** The same parts give the same token, so that each turn of a conversation repeats the earlier ones exactly. */
export function deriveToken(...parts: unknown[]): string {
  const bytes = hash('sha256', JSON.stringify(parts), 'buffer').subarray(0, TOKEN_LENGTH);
  return Array.from(bytes, (byte) => LETTERS[byte % LETTERS.length]).join('');
}

export function writeTraceparent(token: string): string {
  const digits = Array.from(token, (letter) => LETTERS.indexOf(letter)).join('');
  return `00-${TRACE_PREFIX}${digits}-${randomBytes(8).toString('hex')}-01`;
}

export function readTraceparent(header: unknown): string | undefined {
  const digits = typeof header === 'string' ? TRACEPARENT.exec(header)?.[1] : undefined;
  return digits && Array.from(digits, (digit) => LETTERS[Number(digit)]).join('');
}

export function markUserTurns(messages: ChatMessage[], token: string): ChatMessage[] {
  const mark = ` (ref zq${token})`;
  return messages.map((message) => {
    const { role, content } = message;
    if (role !== 'user') return message;
    return {
      ...message,
      content: Array.isArray(content) ? [...content, { type: 'text', text: mark }] : (content ?? '') + mark,
    };
  });
}

export const hasMark = (text: string): boolean => text.search(MARK) >= 0;

export const findMarks = (text: string): { token: string; start: number; end: number }[] =>
  Array.from(text.matchAll(MARK), ({ 0: whole, 1: token = '', index }) => ({
    token: token.toLowerCase(),
    start: index,
    end: index + whole.length,
  }));

/** An answer that repeats a prompt repeats its mark, which would make two equal answers differ. */
export const removeMarks = (text: string): string => text.replace(/ ?\(ref zq[gjkqvwxz]{16}\)/gi, '');
