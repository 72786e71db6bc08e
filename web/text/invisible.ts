export interface Piece {
  text: string;
  /** What to draw in place of a run of characters that cannot be seen. */
  label?: string;
}

/**
 * Controls, direction overrides, zero-width and tag characters, lone surrogates and blanks that pass for a space.
 * The one selector that gives an emoji its colour is left alone.
 */
const INVISIBLE =
  /((?:(?![ \t\n]|\r\n|(?<=\p{Extended_Pictographic})\uFE0F)[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;
const TAGS = /([\u{E0000}-\u{E007F}]+)/u;
const TAG_OFFSET = 0xe0000;
const MOST_NAMED = 4;

/** Cuts text into pieces that, joined, are the text again. */
export const splitInvisible = (text: string): Piece[] =>
  text.split(INVISIBLE).flatMap((part, index) => {
    if (part === '') return [];
    if (index % 2 === 0) return { text: part };
    return part.split(TAGS).flatMap((run) => (run ? { text: run, label: describeRun(run) } : []));
  });

function describeRun(run: string): string {
  const codes = Array.from(run, (character) => character.codePointAt(0) ?? 0);
  // Tag characters mirror ASCII, and a model reads them as the words that they spell.
  const spelled = codes.map((code) => code - TAG_OFFSET).filter((code) => code >= 0x20 && code < 0x7f);
  if (spelled.length > 0) return `hidden text: ${spelled.map((code) => String.fromCharCode(code)).join('')}`;
  const named = codes.slice(0, MOST_NAMED).map((code) => `U+${code.toString(16).toUpperCase().padStart(4, '0')}`);
  return named.join(' ') + (codes.length > MOST_NAMED ? ` and ${codes.length - MOST_NAMED} more` : '');
}
