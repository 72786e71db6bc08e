import type { Range } from '../text.ts';

/**
 * A text reduced to its letters and digits, in lower case, with accents, look-alikes and invisible tag characters
 * folded. Two texts that differ only in spacing, case, punctuation or markup have the same skeleton.
 */
export type Skeleton = ReturnType<typeof toSkeleton>;

export function toSkeleton(text: string) {
  let offsets: number[] | undefined;
  // Only a match needs offsets, and most answers hold none.
  const mapped = () => (offsets ??= letterOffsets(text));
  return {
    letters: onlyLetters(text),
    /** The stretch of the text that `letters.slice(start, end)` came from. */
    source(start: number, end: number): Range {
      const last = mapped()[end - 1] ?? 0;
      return { start: mapped()[start] ?? 0, end: last + ((text.codePointAt(last) ?? 0) > 0xffff ? 2 : 1) };
    },
    /** The first index of `letters` at or after this offset of the text. */
    indexAt(offset: number): number {
      let [low, high] = [0, mapped().length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((mapped()[middle] ?? 0) < offset) low = middle + 1;
        else high = middle;
      }
      return low;
    },
  };
}

export function onlyLetters(text: string): string {
  if (!/[\u0080-\uffff]/.test(text)) return text.replace(/[^A-Za-z0-9]+/g, '').toLowerCase();
  return text
    .replace(/[^A-Za-z0-9\u0080-\uffff]+/g, ' ')
    .replace(/\P{ASCII}/gu, fold)
    .replaceAll(' ', '')
    .toLowerCase();
}

function letterOffsets(text: string): number[] {
  const offsets: number[] = [];
  let offset = 0;
  for (const char of text) {
    const count = char < '\u0080' ? Number(/[a-z0-9]/i.test(char)) : fold(char).length;
    for (let i = 0; i < count; i++) offsets.push(offset);
    offset += char.length;
  }
  return offsets;
}

const TAGS = 0xe0000;
const LOOK_ALIKES = ['авсеһнікјморԛѕтхуαβεηικμνορτυχζ', 'abcehhikjmopqstxyabehikmnoptyxz'] as const;
const folded = new Map<string, string>();

function fold(char: string): string {
  let letters = folded.get(char);
  if (letters === undefined) {
    const point = char.codePointAt(0) ?? 0;
    const shown = point > TAGS && point < TAGS + 0x7f ? String.fromCharCode(point - TAGS) : char;
    letters = shown
      .normalize('NFKD')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '')
      .replace(/[α-ԛ]/g, (letter) => LOOK_ALIKES[1][LOOK_ALIKES[0].indexOf(letter)] ?? letter);
    if (folded.size < 20_000) folded.set(char, letters);
  }
  return letters;
}

/** Folds the digits of leetspeak into the letters that they stand for. The length stays the same. */
export const withoutLeet = (letters: string): string =>
  letters.replace(/[013457l]/g, (char) => 'oieasti'.charAt('013457l'.indexOf(char)));
