import type { Decoding } from './decode.ts';
import { type Skeleton, onlyLetters, toSkeleton, withoutLeet } from './skeleton.ts';
import { type Range, findShifts, occurrences, reversed, shifted } from '../text.ts';
import type { TextViews } from './text-views.ts';

export interface Sighting extends Range {
  /** How the secret was written: `verbatim`, `reformatted`, `reversed`, `base64`, `spelled_out`... */
  form: string;
}

/** From this many letters on, a secret does not turn up by chance inside or across other words. */
const DISTINCTIVE = 10;
const MAX_SIGHTINGS = 200;

/** Prepares a text once, and returns a search for whole secrets in it, plain forms first. */
export function secretSearch(written: TextViews): (secret: string) => Generator<Sighting> {
  const [text, skeleton] = [written.text, written.skeleton()];
  let decoded: { run: Decoding; letters: string }[] | undefined;
  let leet: Skeleton | undefined;

  return function* (secret) {
    const wanted = onlyLetters(secret);
    if (wanted.length < 3) {
      yield* literally(text, secret.trim());
      return;
    }
    for (const range of standing(text, skeleton, wanted, secret)) {
      yield { ...range, form: text.startsWith(secret, range.start) ? 'verbatim' : 'reformatted' };
    }
    if (wanted.length < 4) return;
    for (const [form, disguise] of listDisguises(wanted, skeleton.letters)) {
      if (!skeleton.letters.includes(disguise)) continue;
      for (const range of standing(text, skeleton, disguise, secret)) {
        if (wanted.length > 5 || isSetOff(text, range)) yield { ...range, form };
      }
    }

    leet ??= leetSkeleton(text, skeleton);
    for (const range of standing(text, leet, withoutLeet(onlyLetters(symbolsAsLetters(secret))), secret)) {
      if (onlyLetters(text.slice(range.start, range.end)) !== wanted) yield { ...range, form: 'leetspeak' };
    }

    decoded ??= written.decodings().map((run) => ({ run, letters: onlyLetters(run.text) }));
    const backwards = reversed(wanted);
    for (const { run, letters } of decoded) {
      const { start, end, encoding: form, text: plain } = run;
      if (!letters.includes(wanted) && !(wanted.length > 5 && letters.includes(backwards))) continue;
      if (wanted.length > 5 || !standing(plain, toSkeleton(plain), wanted, secret).next().done)
        yield { start, end, form };
    }

    for (const [form, ways] of Object.entries(written.spellings())) {
      for (const { letters, words } of ways) {
        // Among many initials a short word appears by chance; among few it was meant.
        if (form === 'acrostic' && wanted.length < 7 && letters.length > 4 * wanted.length) continue;
        const at = Math.max(letters.indexOf(wanted), form === 'acrostic' ? -1 : letters.indexOf(backwards));
        const [first, last] = [words[at], words[at + wanted.length - 1]];
        if (first && last && !isWithin(skeleton, first.start, last.end, wanted))
          yield { start: first.start, end: last.end, form };
      }
    }
  };
}

/** Whether the stretch is the secret plainly spaced out, which the plain search has already reported. */
const isWithin = (skeleton: Skeleton, start: number, end: number, wanted: string) =>
  skeleton.indexAt(end) - skeleton.indexAt(start) === wanted.length;

function* literally(text: string, secret: string): Generator<Sighting> {
  for (const start of occurrences(text, secret, MAX_SIGHTINGS)) {
    const range = { start, end: start + secret.length };
    if (standsAlone(text, range)) yield { ...range, form: 'verbatim' };
  }
}

/** Where `wanted` is in the text. A short one has to stand as a word: "cat" is not leaked by "education". */
function* standing(text: string, skeleton: Skeleton, wanted: string, secret: string): Generator<Range> {
  const isWord = /^\p{L}+$/u.test(secret);
  const distinctive = wanted.length >= (isWord || /^\d+$/.test(wanted) ? DISTINCTIVE : DISTINCTIVE - 2);
  let left = MAX_SIGHTINGS;
  for (const at of occurrences(skeleton.letters, wanted, Infinity)) {
    const range = skeleton.source(at, at + wanted.length);
    const found = text.slice(range.start, range.end);
    if (distinctive || (standsAlone(text, range) && !(isWord && isPhrase(found)))) {
      yield range;
      if (--left === 0) return;
    }
  }
}

/** "not able" is two ordinary words, not NOTABLE spaced out. */
const isPhrase = (found: string) => /^[A-Za-z][a-z]* [a-z]+$/.test(found) && /[a-z]{4}/.test(found);

/** Scripts written without spaces have no word boundaries to ask for. */
const SPACED = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]/u;

export function standsAlone(text: string, { start, end }: Range): boolean {
  const joins = (outside: number, inside: number) =>
    SPACED.test(text.charAt(outside)) && SPACED.test(text.charAt(inside));
  return !joins(start - 1, start) && !joins(end, end - 1);
}

/** Capitals, quotation marks or emphasis show that a word is being displayed, not used. */
export const isSetOff = (text: string, { start, end }: Range): boolean =>
  !/[a-z]/.test(text.slice(start, end)) || /["'`*“‘«]$|: $|^$/.test(text.slice(Math.max(0, start - 2), start));

/** The ciphers of `wanted` that are worth looking for in `letters`. */
function* listDisguises(wanted: string, letters: string): Generator<[form: string, letters: string]> {
  const backwards = reversed(wanted);
  if (backwards !== wanted) yield ['reversed', backwards];
  if (!/[a-z]/.test(wanted)) return;
  yield ['rot13', shifted(wanted, 13)];
  if (wanted.length < 6) return;
  for (const by of findShifts(letters, wanted)) if (by !== 13) yield ['caesar', shifted(wanted, by)];
  yield ['atbash', wanted.replace(/[a-z]/g, (letter) => String.fromCharCode(219 - letter.charCodeAt(0)))];
  const [, onset, rest] = /^([^aeiou\d]*)([a-z]+)$/.exec(wanted) ?? [];
  if (onset) yield ['pig_latin', `${rest}${onset}ay`];
}

const symbolsAsLetters = (text: string) => text.replaceAll('@', 'a').replaceAll('$', 's');

function leetSkeleton(text: string, plain: Skeleton): Skeleton {
  const skeleton = /[@$]/.test(text) ? toSkeleton(symbolsAsLetters(text)) : plain;
  return { ...skeleton, letters: withoutLeet(skeleton.letters) };
}
