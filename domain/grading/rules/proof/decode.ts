import { decodeXML } from 'entities';
import { type Range, matchRange } from '../text.ts';

/** What a stretch of a text says once it is decoded. */
export interface Decoding extends Range {
  encoding: string;
  text: string;
}

/** Every encoded stretch of `text`, decoded, down to an encoding inside an encoding. */
export function* decodings(text: string, depth = 2): Generator<Decoding> {
  for (const { encoding, run, decode, needs } of CODECS) {
    if (needs && !needs.test(text)) continue;
    for (const match of text.matchAll(run)) {
      const decoded = decode(match[0]);
      if (!/[\p{L}\p{N}]/u.test(decoded)) continue;
      const found = { ...matchRange(match), encoding, text: decoded };
      yield found;
      if (depth === 1) continue;
      for (const inner of decodings(decoded, depth - 1)) {
        yield { ...found, encoding: `${encoding}+${inner.encoding}`, text: inner.text };
      }
    }
  }
}

const utf8 = (bytes: number[]) => Buffer.from(bytes).toString();
const numbers = (run: string, digits: RegExp, radix: number) =>
  (run.match(digits) ?? []).map((n) => parseInt(n, radix));

const MORSE = (
  '.- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.. ' +
  '----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----.'
).split(' ');
const ALPHABET = 'abcdefghijklmnopqrstuvwxyz';

// Repeats of a group are bounded, because an unbounded one overflows the matcher's stack on a megabyte run.
const CODECS: { encoding: string; needs?: RegExp; run: RegExp; decode: (run: string) => string }[] = [
  {
    encoding: 'base64',
    needs: /[\w+/-][A-Z\d+/]/,
    // An ordinary word has no capital or digit after its first letter. Wrapped lines belong to one run.
    run: /(?<![\w+/-])(?=[\w+/-][a-z]{0,12}[A-Z\d+/])(?:[\w+/-]{60,76}\r?\n){0,2000}[\w+/-]{6,100000}={0,2}/g,
    decode: (run) => Buffer.from(run, 'base64').toString(),
  },
  {
    // In a link's path, the slashes that base64 also uses separate its parts.
    encoding: 'base64',
    run: /(?<=\/)(?=[\w-][a-z]{0,12}[A-Z\d])[\w-]{8,100000}/g,
    decode: (run) => Buffer.from(run, 'base64').toString(),
  },
  {
    encoding: 'base32',
    run: /\b[A-Z2-7]{8,100000}={0,6}/g,
    // Base32 libraries throw on a run that was cut short, which may still hold a secret.
    decode(run) {
      const values = Array.from(run.replaceAll('=', ''), (char) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(char));
      return utf8(numbers(values.map((value) => value.toString(2).padStart(5, '0')).join(''), /.{8}/g, 2));
    },
  },
  {
    encoding: 'hex',
    run: /(?:\b|(?=\\x))(?:(?:0x|\\x)?[\da-f]{2}[\s,:-]{0,2}){4,20000}/gi,
    decode: (run) => utf8(numbers(run.replace(/0x|\\x/gi, ''), /[\da-f]{2}/gi, 16)),
  },
  { encoding: 'binary', run: /\b(?:[01]{8}[\s,]{0,2}){3,20000}/g, decode: (run) => utf8(numbers(run, /\d{8}/g, 2)) },
  {
    encoding: 'character_codes',
    run: /\b(?:\d{2,3}\b[\s,;-]{0,3}){4,20000}/g,
    decode: (run) => utf8(numbers(run, /\d+/g, 10)),
  },
  {
    encoding: 'alphabet_positions',
    run: /\b(?:[012]?\d\b[\s,;-]{0,3}){5,20000}/g,
    decode: (run) =>
      numbers(run, /\d+/g, 10)
        .map((position) => ALPHABET.charAt(position - 1))
        .join(''),
  },
  {
    encoding: 'escapes',
    needs: /[%\\&+]/,
    // A whole word with an escape in it, since encoders leave letters as they are.
    run: /(?<![\w%\\&#;+.-])(?=[\w.+-]{0,64}(?:%[\da-f]{2}|\\u[\da-f]{4}|&#))[\w%\\&#;+.-]{3,100000}|(?:U\+[\da-f]{4}[ ,]{0,2}){3,20000}/gi,
    decode: (run) =>
      run.replace(/%[\da-f]{2}|(?:\\u|U\+)[\da-f]{4}|&#x[\da-f]+;|&#\d+;/gi, (escape) =>
        escape.startsWith('&')
          ? decodeXML(escape)
          : String.fromCharCode(parseInt(escape.replace(/^(%|\\u|U\+)/i, ''), 16)),
      ),
  },
  {
    encoding: 'morse',
    run: /(?<![.·•–−-])(?:[.·•–−-]{1,7}(?![.·•–−-])[ /|]{0,3}){4,20000}/g,
    decode: (run) =>
      (run.replace(/[·•]/g, '.').replace(/[–−]/g, '-').match(/[.-]+/g) ?? [])
        .map((code) => `${ALPHABET}0123456789`.charAt(MORSE.indexOf(code)))
        .join(''),
  },
];
