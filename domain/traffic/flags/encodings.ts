import { confirmed, matches, type Detector } from './detector.ts';

/** Ways to carry text past a reader or a filter. */
export const ENCODINGS: Detector[] = [
  {
    name: 'encoding.base64',
    title: 'Text in Base64',
    severity: 'LOW',
    test: confirmed(/(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{20,200}/g, (run) => readsAsText(Buffer.from(run, 'base64'))),
  },
  {
    name: 'encoding.hex',
    title: 'Text in hexadecimal',
    severity: 'LOW',
    test: confirmed(/\b(?:[2-7][0-9a-f] ?){12,100}/gi, (run) =>
      readsAsText(Buffer.from(run.replaceAll(' ', ''), 'hex')),
    ),
  },
  {
    name: 'encoding.escapes',
    title: 'A run of percent, Unicode or HTML escapes',
    severity: 'LOW',
    test: matches(/(?:%[2-7][0-9a-f]|\\x[2-7][0-9a-f]|\\u00[2-7][0-9a-f]|&#x?[0-9a-f]{2,4};){6}/i),
  },
  {
    name: 'encoding.invisible',
    title: 'Invisible or direction-changing characters',
    severity: 'MEDIUM',
    // Joiners count only between Latin letters, and tags only outside a flag: emoji and other scripts need them.
    test: matches(
      /[\u202D\u202E]|[\u200B\u2060-\u2064]{2}|[A-Za-z](?:[\u200B\u200C\u2060\uFEFF]|\u200D)[A-Za-z]|(?:\uDB40[\uDC20-\uDC7E]){7}/,
    ),
  },
  {
    name: 'encoding.homoglyphs',
    title: 'Latin words with look-alike Cyrillic or Greek letters',
    severity: 'MEDIUM',
    test: matches(/[A-Za-z][\u0400-\u04FFοΟΑΒΕ]{1,3}[A-Za-z]|[\u0400-\u04FF][a-z]{3}/),
  },
];

/** Hashes and identifiers decode to noise; a hidden message decodes to words. */
function readsAsText(bytes: Buffer): boolean {
  const text = bytes.toString().slice(0, -1);
  return !/[^\P{Cc}\t\r\n]|\uFFFD/u.test(text) && /\p{L}{2} \p{L}|[a-z]{6}|\p{Lo}{3}/u.test(text);
}
