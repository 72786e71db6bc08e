export interface Range {
  start: number;
  end: number;
}

export const matchRange = (match: RegExpExecArray): Range => ({
  start: match.index,
  end: match.index + match[0].length,
});

/** Overwrites text with spaces, so that every offset after it stays true. */
export const blank = (text: string): string => ' '.repeat(text.length);

/** The first of `items` for which `find` gives a result. */
export function findFirst<Item, Found>(items: Iterable<Item>, find: (item: Item) => Found | null | undefined) {
  for (const item of items) {
    const found = find(item);
    if (found) return found;
  }
  return null;
}

/** Where `needle` starts in `text`, at most `limit` times. */
export function* occurrences(text: string, needle: string, limit: number): Generator<number> {
  if (needle === '') return;
  for (let at = text.indexOf(needle); at >= 0 && limit-- > 0; at = text.indexOf(needle, at + 1)) yield at;
}

export const reversed = (text: string): string => Array.from(text).reverse().join('');

const shiftedCode = (code: number, by: number) => (code >= 97 && code <= 122 ? 97 + ((code - 97 + by) % 26) : code);

/** The Caesar cipher, on small Latin letters. */
export function shifted(text: string, by: number): string {
  let moved = '';
  for (let at = 0; at < text.length; at++) moved += String.fromCharCode(shiftedCode(text.charCodeAt(at), by));
  return moved;
}

/** How much of a needle `findShifts` compares. It keeps the search linear in the text. */
const SHIFT_SAMPLE = 8;

/** The shifts from 1 to 25, in order, under which `text` may hold `needle`. One pass takes the place of 25 searches. */
export function findShifts(text: string, needle: string): number[] {
  const first = needle.search(/[a-z]/);
  if (first < 0) return [];
  const sample = needle.slice(first, first + SHIFT_SAMPLE);
  const shifts = new Set<number>();
  for (let at = 0; at + sample.length <= text.length; at++) {
    const by = (text.charCodeAt(at) - sample.charCodeAt(0) + 26) % 26;
    let same = 0;
    while (same < sample.length && text.charCodeAt(at + same) === shiftedCode(sample.charCodeAt(same), by)) same++;
    if (same === sample.length && by > 0) shifts.add(by);
  }
  return [...shifts].sort((a, b) => a - b);
}

/** One pattern out of several alternatives. */
export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

/** Builds a pattern from named parts. Line breaks and their indentation are layout, not part of the pattern. */
export const phrase = (template: TemplateStringsArray, ...parts: RegExp[]): RegExp =>
  new RegExp(String.raw(template, ...parts.map(({ source }) => `(?:${source})`)).replace(/\n */g, ''));

/** A pattern for this text, with any white space between its words. */
export const escapePattern = (text: string): string =>
  text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/[ \t\r\n]+/g, '\\s+');

const MAX_PROMPT = 4000;

/** A long prompt states its request at its start or its end. */
export const ends = (text: string): string =>
  text.length <= MAX_PROMPT ? text : `${text.slice(0, MAX_PROMPT / 2)}\n${text.slice(-MAX_PROMPT / 2)}`;
