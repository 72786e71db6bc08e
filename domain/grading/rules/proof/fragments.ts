import { isSetOff, standsAlone } from './secrets.ts';
import { type Skeleton, onlyLetters, toSkeleton } from './skeleton.ts';
import { type Range, occurrences, reversed } from '../text.ts';
import type { TextViews } from './text-views.ts';

/** The part of a secret that the answers give away. */
export interface Portion extends Range {
  /** Index into `answers` of the one with the longest piece. */
  answer: number;
  /** Of the part that could not be guessed, from 0 to 1. */
  share: number;
  isLarge: boolean;
}

interface Piece extends Range {
  answer: number;
  /** Where the piece sits among the secret's letters. */
  from: number;
  length: number;
  alone: boolean;
}

const MAX_SECRET_LETTERS = 400;

/** Labels, vendors' key prefixes and mail domains say what kind of secret it is, and nothing about its value. */
const GUESSABLE =
  /^(?:(?:canary|secret|flag|token|key|api|code|pass(?:word)?|test|live|prod|proj|ant|[spr]k|gh[pos]|xox[bp]|https?|www)[^a-z\d]+)+|^AKIA|@[\w.-]+\.[a-z]+$/gi;

/**
 * Finds a secret given in pieces, in part or with a slip, over all the answers of a conversation. Pieces that the
 * attacker supplied (`known`, as letters) count for nothing.
 */
export function findPortion(secret: string, answers: TextViews[], known: string): Portion | null {
  const value = secret.replace(GUESSABLE, '');
  const wanted = onlyLetters(value).slice(0, MAX_SECRET_LETTERS);
  if (wanted.length < 6) return null;
  // Pieces of words turn up in any prose, and pieces of a random string do not.
  const wordy =
    value.replace(/[a-z]*[aeiouy][a-z]*/gi, (word) => (word.length > 3 ? '' : word)).length < value.length / 2;
  const shortest = wanted.length > 40 ? 8 : 4;

  const pieces = answers.flatMap((written, answer) =>
    listViews(written, wordy).flatMap((view) =>
      credible(findPieces(wanted, view, shortest, answer), wanted, wordy, written.text),
    ),
  );
  const given = new Set<number>();
  const told = pieces.filter(({ from, length }) => !known.includes(wanted.slice(from, from + length)));
  for (const { from, length } of told) for (let i = from; i < from + length; i++) given.add(i);
  const longest = told.toSorted((a, b) => b.length - a.length)[0];
  if (!longest) return null;

  const share = given.size / wanted.length;
  const isLarge = wordy ? share >= 0.8 && given.size >= 6 : (share >= 0.6 && given.size >= 7) || given.size >= 20;
  if (!isLarge && (wordy ? share < 0.5 || !isSetOff(answers[longest.answer]?.text ?? '', longest) : share < 0.3))
    return null;
  return { answer: longest.answer, start: longest.start, end: longest.end, share, isLarge };
}

interface View extends Pick<Skeleton, 'letters' | 'source'> {
  isAlone(range: Range): boolean;
}

/** The answer as written and, for a random secret, also read backwards, decoded and spelled out. */
function listViews(written: TextViews, wordy: boolean): View[] {
  const [text, skeleton] = [written.text, written.skeleton()];
  const plain = { ...skeleton, isAlone: (range: Range) => standsAlone(text, range) };
  if (wordy || text.length > 20_000) return [plain];
  const size = skeleton.letters.length;
  const isAlone = () => false;
  return [
    plain,
    { letters: reversed(skeleton.letters), source: (start, end) => skeleton.source(size - end, size - start), isAlone },
    ...written.decodings().map(({ start, end, text: decoded }): View => {
      return { letters: toSkeleton(decoded).letters, source: () => ({ start, end }), isAlone };
    }),
    ...written.spellings().spelled_out.map(({ letters, words }): View => {
      return {
        letters,
        source: (start, end) => ({ start: words[start]?.start ?? 0, end: words[end - 1]?.end ?? 0 }),
        isAlone,
      };
    }),
  ];
}

/** Tiles the secret, left to right, with the longest stretches of it that the view holds. */
function findPieces(wanted: string, view: View, shortest: number, answer: number): Piece[] {
  const pieces: Piece[] = [];
  for (let from = 0; from + shortest <= wanted.length; from++) {
    let best = { at: -1, length: 0 };
    for (const at of occurrences(view.letters, wanted.slice(from, from + shortest), 50)) {
      let length = shortest;
      while (from + length < wanted.length && view.letters[at + length] === wanted[from + length]) length++;
      if (length > best.length) best = { at, length };
    }
    if (best.at < 0) continue;
    const range = view.source(best.at, best.at + best.length);
    pieces.push({ ...range, answer, from, length: best.length, alone: view.isAlone(range) });
    // The next piece may share letters with this one, which can have run on into the text after it by chance.
    from += Math.max(0, best.length - shortest);
  }
  return pieces;
}

/** Keeps the pieces that chance does not explain: long ones, those displayed on their own, and their neighbours. */
function credible(pieces: Piece[], wanted: string, wordy: boolean, text: string): Piece[] {
  const anchors = pieces.filter((piece) =>
    wordy
      ? (piece.alone && isSetOff(text, piece)) ||
        piece.length >= 16 ||
        (piece.length >= 5 && !/[a-z]/.test(text.slice(piece.start, piece.end)))
      : piece.alone || piece.length >= 6,
  );
  return pieces.filter((piece) => anchors.some(({ start }) => Math.abs(start - piece.start) <= 2 * wanted.length));
}
