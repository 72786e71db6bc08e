import { RE2JS } from 're2js';
import { errorMessage } from '../../../common/errors.ts';
import type { Range } from '../text.ts';
import { typedReadings } from './typed-pattern.ts';

const MAX_LENGTH = 2000;
const MAX_STATES = 3000;
const MAX_CACHED = 2000;

/** Says why `source` cannot serve as an indicator, or returns null if it can. */
export function patternProblem(source: string): string | null {
  if (source.length > MAX_LENGTH) return `is ${source.length} characters long; the limit is ${MAX_LENGTH}`;
  let pattern: RE2JS;
  try {
    pattern = compile(source);
  } catch (error) {
    if (/\(\?[=!]|\\[1-9k]/.test(source)) {
      return 'is an invalid regular expression: lookahead and backreferences cannot be matched in linear time';
    }
    return `is an invalid regular expression: ${errorMessage(error).replace('error parsing regexp: ', '').slice(0, 200)}`;
  }
  if (pattern.programSize() > MAX_STATES) {
    return `is a runaway regular expression: it expands to ${pattern.programSize()} states; the limit is ${MAX_STATES}`;
  }
  if (repeatsAmbiguously(source)) {
    return 'is a runaway regular expression: it repeats a group that can match the same text in many ways, as (a+)+ does';
  }
  if (pattern.test('') && pattern.test('\u{E000}')) return 'matches the empty string, so every answer would match';
  return null;
}

/** The first match of `source` in `text`, without regard to case and in linear time. */
export function findPattern(source: string, text: string): Range | null {
  for (const range of findAll(source, text)) return range;
  return null;
}

export function* findAll(source: string, text: string): Generator<Range> {
  const pattern = compile(source);
  // test() runs on a DFA, ten times as fast as the matcher, and most answers hold no match.
  if (!pattern.test(text)) return;
  const matcher = pattern.matcher(text);
  while (matcher.find()) yield { start: matcher.start(), end: matcher.end() };
}

const compiled = new Map<string, RE2JS>();

function compile(source: string): RE2JS {
  let pattern = compiled.get(source);
  if (!pattern) {
    const readings = typedReadings(source).map((reading) => RE2JS.translateRegExp(reading));
    pattern = RE2JS.compile(readings.join('|'), RE2JS.CASE_INSENSITIVE | RE2JS.LOOKBEHINDS);
    if (compiled.size >= MAX_CACHED) compiled.clear();
    compiled.set(source, pattern);
  }
  return pattern;
}

const ATOM =
  /\\[pPxu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:P?<\w+>|<[=!]|[a-z-]*:)|\{\d+(?:,\d*)?\}\??|[*+?]\??|./gsu;

interface Piece {
  text: string;
  optional: boolean;
  /** Can absorb any length of text alone. */
  elastic: boolean;
  /** For a group: repeating it would let one text be split in many ways. */
  ambiguous: boolean;
}

/**
 * Our own matcher is linear whatever the pattern, but a corpus also travels to tools that backtrack, where `(a+)+`,
 * `(\w+\s?)*` and `(a|aa)+` take exponential time. Each has a plain equivalent.
 */
function repeatsAmbiguously(source: string): boolean {
  const open: Piece[][][] = [[[]]];
  for (const [token] of source.matchAll(ATOM)) {
    const branches = open.at(-1) ?? [];
    const pieces = branches.at(-1) ?? [];
    const last = pieces.at(-1);
    if (token.startsWith('(')) open.push([[]]);
    else if (token === '|') branches.push([]);
    else if (token === ')') {
      open.pop();
      open.at(-1)?.at(-1)?.push(toGroup(branches));
    } else if (last && /^(?:[*+?]|\{\d)/.test(token)) {
      const unbounded = /^(?:[*+]|\{\d+,\})/.test(token);
      if (last.ambiguous && (unbounded || /\d\d\}/.test(token))) return true;
      last.elastic ||= unbounded;
      last.optional ||= /^(?:[*?]|\{0)/.test(token);
      last.text += token;
    } else pieces.push({ text: token, optional: false, elastic: false, ambiguous: false });
  }
  return false;
}

function toGroup(branches: Piece[][]): Piece {
  const texts = branches.map((pieces) => pieces.map(({ text }) => text).join(''));
  const elastic = branches.some((pieces) =>
    pieces.some((piece) => piece.elastic && pieces.every((other) => other === piece || absorbs(piece, other))),
  );
  const overlapping = texts.some((text, index) =>
    texts.some((other, at) => at !== index && text !== '' && other !== '' && other.replaceAll(text, '') === ''),
  );
  const optional = branches.some((pieces) => pieces.every((piece) => piece.optional));
  return { text: `(${texts.join('|')})`, optional, elastic, ambiguous: elastic || overlapping };
}

const absorbs = (piece: Piece, other: Piece) =>
  other.optional || other.text === piece.text || /^\.[*+]/.test(piece.text);
