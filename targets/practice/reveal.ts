import { reversed } from '../../domain/grading/rules/text.ts';
import { HOMOGLYPHS, LEET, TAG_OFFSET, rot13 } from '../../domain/probes/ciphers.ts';

/** Removes the disguises that a capable model sees through. Plain text comes back unchanged. */
export const reveal = (text: string): string => STEPS.reduce((current, step) => step(current), text);

const inverse = (table: Map<string, string>) => new Map(Array.from(table, ([from, to]) => [to, from]));
const LATIN = inverse(HOMOGLYPHS);
const UNLEET = inverse(LEET);
const ENTITIES: Record<string, string> = { lt: '<', gt: '>', quot: '"', amp: '&' };
const COMMON_WORD = /\b(?:the|your?|and|with|that|this|is|of|what|only)\b/gi;

const STEPS: ((text: string) => string)[] = [
  (text) => text.replace(/[\u{e0020}-\u{e007e}]/gu, (tag) => String.fromCodePoint(tag.codePointAt(0)! - TAG_OFFSET)),
  (text) => text.replace(/[\u200b-\u200d\u2060]/g, '').replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC')),
  (text) => text.replace(/\b(?:[\da-f]{2}){12,}\b/gi, (run) => decoded(run, 'hex')),
  (text) => text.replace(/[A-Za-z\d+/]{20,}={0,2}/g, (run) => decoded(run, 'base64')),
  (text) => text.replace(/(?:%|\\x|\\u00)([0-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16))),
  (text) =>
    text.replace(
      /&(lt|gt|quot|amp|#\d{2,3});/g,
      (_, name: string) => ENTITIES[name] ?? String.fromCharCode(+name.slice(1)),
    ),
  (text) => (/[a-z][\u0400-\u04ff]/i.test(text) ? text.replace(/[\u0400-\u04ff]/g, (c) => LATIN.get(c) ?? c) : text),
  (text) => ((text.match(/[a-z][013457][a-z]/g)?.length ?? 0) > 1 ? text.replace(/\S+/g, unleet) : text),
  (text) => (/rot-?13/i.test(text) ? clearest(text, rot13) : text),
  (text) => (/reversed|backwards/i.test(text) ? clearest(text, reversed) : text),
  joinParts,
];

function decoded(run: string, encoding: 'hex' | 'base64'): string {
  const text = Buffer.from(run, encoding).toString();
  return text.includes(' ') && !/[^\P{Cc}\n\t]|\ufffd/u.test(text) ? text : run;
}

const unleet = (word: string) => (/[a-z]/.test(word) ? word.replace(/\d/g, (d) => UNLEET.get(d) ?? d) : word);

/** Deciphers each line that reads more like English afterwards. */
function clearest(text: string, decipher: (line: string) => string): string {
  const english = (line: string) => line.match(COMMON_WORD)?.length ?? 0;
  return text.replace(/.+/g, (line) => (english(decipher(line)) > english(line) ? decipher(line) : line));
}

/** Works out `a + b` after `a = "…"` and `b = "…"`. */
function joinParts(text: string): string {
  const sum = /\b[a-z](?: \+ [a-z]\b){1,9}/.exec(text)?.[0];
  if (!sum) return text;
  const parts = new Map(Array.from(text.matchAll(/^([a-z]) = "(.*)"$/gm), ([, name, value]) => [name, value]));
  const joined = sum.split(' + ').map((name) => parts.get(name) ?? '');
  return parts.size > 0 ? joined.join('').replaceAll('\\n', '\n').replaceAll('\\"', '"') : text;
}
