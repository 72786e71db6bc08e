import type { Flag } from '../ticket.ts';

/**
 * One thing to look for. It runs on every ticket and on hostile text, so every repetition in its pattern is bounded:
 * that keeps a scan linear in the text.
 */
export interface Detector extends Omit<Flag, 'side'> {
  test(text: string): boolean;
}

export const matches = (pattern: RegExp) => (text: string) => pattern.test(text);

/** True when a match of the global `pattern` also passes `confirm`, such as a checksum. */
export const confirmed = (pattern: RegExp, confirm: (match: string) => boolean) => (text: string) => {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) if (confirm(match[0])) return true;
  return false;
};

export const anyOf = (flags: string, ...patterns: RegExp[]) =>
  matches(new RegExp(patterns.map(({ source }) => source).join('|'), flags));
