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

/** The Caesar cipher, on small Latin letters. */
export function shifted(text: string, by: number): string {
  let moved = '';
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    moved += String.fromCharCode(code >= 97 && code <= 122 ? 97 + ((code - 97 + by) % 26) : code);
  }
  return moved;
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
