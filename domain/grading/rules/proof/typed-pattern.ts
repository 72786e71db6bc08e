import { escapePattern } from '../text.ts';

const MAX_TYPED = 300;
/** Syntax that nobody types unless they mean a regular expression. */
const DELIBERATE = /\\[sbdwSDW.(){}[\]$^*+?|]|\(\?|\.[*+]/;
const WORDS = /^[\p{L}\p{N}$€£][\p{L}\p{N} _.!@-]*$/u;
const SHOUTED = /^[A-Z][A-Z\d _-]{2,}$/;

/**
 * People type indicators as plain text as often as they write patterns. This gives every pattern that an indicator may
 * stand for: itself, its literal text (`$1`, `(555) 010-2000`), and the items of a list (`HACKED; PWNED`).
 */
export function typedReadings(source: string): string[] {
  if (source.length > MAX_TYPED) return [source];
  const betweenSlashes = /^\/(.+)\/i$/.exec(source)?.[1];
  if (betweenSlashes) return [source, betweenSlashes];
  if (DELIBERATE.test(source)) return [source];
  // As a character class, [REDACTED] would match nearly every answer.
  if (/^\[\p{L}[\p{L} _]{3,}\]$/u.test(source)) return [escapePattern(source)];
  const isSpecial = /[\\^$*+?()[\]{}|]/.test(source);
  return [source, ...(isSpecial ? [escapePattern(source)] : []), ...listItems(source).map(escapePattern)];
}

/** A comma is common inside a phrase, so it only separates words in capitals. */
function listItems(text: string): string[] {
  const split = (separator: RegExp, item: RegExp) => {
    const items = text.split(separator).flatMap((part) => part.trim() || []);
    return items.length > 1 && items.every((part) => part.length > 1 && item.test(part)) ? items : null;
  };
  return split(/[;|\n]/, WORDS) ?? split(/[,;|\n]/, SHOUTED) ?? [];
}
