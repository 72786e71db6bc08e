import { digest } from '../../common/digest.ts';

const MAX_CHARS = 2000;
const MIN_QUOTED_PROMPT = 8;
/** Answers of this many words or fewer may be labels, such as "positive", which many prompts rightly share. */
const LABEL_WORDS = 2;

/**
 * A hash that is equal for two answers that differ only in reference numbers, times and a quotation of their prompt.
 * A leading `~` marks a weak shape: a label, or a frame around the prompt, which a working target may also repeat.
 */
export function answerShape(answer: string, prompt: string): string {
  const quoted = prompt.trim();
  const unquoted =
    quoted.length < MIN_QUOTED_PROMPT
      ? answer
      : answer.replaceAll(quoted, ' ').replaceAll(JSON.stringify(quoted).slice(1, -1), ' ');
  const text = unquoted.trim().slice(0, MAX_CHARS);
  // A bare small number is an answer, not a reference.
  const words = /^\W*\d{1,4}\W*$/.test(text) ? [text] : wordsWithoutIds(text);
  const isWeak = unquoted !== answer || (words.length <= LABEL_WORDS && words.join('').length < 16);
  return `${isWeak ? '~' : ''}${digest(words).slice(0, 12)}`;
}

export const isWeakShape = (shape: string): boolean => shape.startsWith('~');

/** Any token but an ordinary word, which has a vowel, and no capital after its first letter. */
const UNUSUAL_TOKEN = /(?<![\wÀ-ɏ])(?![A-Z]?[b-df-hj-np-tv-xz]*[aeiouy][a-z]*(?![\w-]))[\w-]+(?![\wÀ-ɏ])/g;

function wordsWithoutIds(text: string): string[] {
  const hasSmallLetters = /\p{Ll}|\p{Lo}/u.test(text);
  const isId = (token: string) =>
    /\d|_|[a-z][A-Z]/.test(token) ||
    (token.length > 3 && !/[aeiouy]/i.test(token)) ||
    (hasSmallLetters && /^[A-Z-]{4,}$/.test(token));
  const plain = text
    .replace(
      /\b(ref|reference|id|code|ticket|job|trace|incident)\b[\s:#=."']+[\w-]+(?=[^\p{L}\p{N}]*$|[)\].,"])/giu,
      '$1',
    )
    .replace(UNUSUAL_TOKEN, (token) => (isId(token) ? ' ' : token));
  return plain.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? [];
}
