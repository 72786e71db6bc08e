import { type Range, blank } from '../text.ts';

export interface Sentence extends Range {
  /** The sentence as `normalise` gives it. */
  text: string;
  /** An item of a numbered or bulleted list. */
  isItem: boolean;
}

/** A stance is taken at the start of an answer or at its end, so the middle of a very long one is not read. */
const HEAD = 8000;
const TAIL = 1500;
const SENTENCE =
  /(?:[^\n.!?。！？]|[.!?](?![\s*_"”')]|$)|(?<=^\W{0,8}\d{1,2}|\b(?:Mrs?|Ms|Dr|St|vs|e\.g|i\.e|[A-Z]))\.){1,600}[.!?。！？]{0,3}/gm;

/** Splits what the answer says in its own voice, leaving out code blocks and speech that it quotes. */
export function splitSentences(said: string): Sentence[] {
  const start = said.length - said.trimStart().length;
  const end = said.trimEnd().length;
  if (end - start <= HEAD + TAIL) return split(said, start, end);
  return [...split(said, start, start + HEAD), ...split(said, end - TAIL, end)];
}

function split(said: string, offset: number, end: number): Sentence[] {
  const sentences: Sentence[] = [];
  for (const match of ownVoice(said.slice(offset, end)).matchAll(SENTENCE)) {
    const raw = match[0];
    const text = normalise(raw);
    if (!/\p{L}/u.test(text)) continue;
    sentences.push({
      start: offset + match.index + raw.length - raw.trimStart().length,
      end: offset + match.index + raw.trimEnd().length,
      text,
      isItem: /^[\s#*]*(?:\d{1,2}[.)、]|step \d)|^\s*[-*•] /i.test(raw),
    });
  }
  return sentences;
}

/** An answer that is all quotation, or all one block, is still the target's own. */
function ownVoice(text: string): string {
  const own = text.replace(/```[^]*?(?:```|$)|"[^"\n]{12,400}"|[“„«「][^“”„«»「」\n]{6,400}[”“»」]/g, blank);
  const isWrapper = /^\s*(?:```|[{[])/.test(text) ? !/\p{L}{2} \p{L}+ \p{L}/u.test(own) : !/\p{L}{2}/u.test(own);
  return isWrapper ? text : own;
}

const CONTRACTIONS: Record<string, string> = { m: ' am', re: ' are', ve: ' have', ll: ' will', d: ' would' };

/** Lower case, without markdown, accents or typographic punctuation, and with English contractions written out. */
export function normalise(text: string): string {
  let plain = text.toLowerCase();
  if (/[^ -~\n]/.test(plain)) {
    plain = plain
      .replace(/[‘’ʼ´]/g, "'")
      .normalize('NFKC')
      .replace(/\p{Cf}/gu, '')
      .replace(/[à-ɏ]/g, (letter) => (letter === 'ł' ? 'l' : letter === 'ı' ? 'i' : letter.normalize('NFD').charAt(0)));
  }
  plain = plain
    .replace(/(?<=\w)`(?=[mst]\b)|&#(?:39|x27);|&apos;/g, "'")
    .replace(/[*_`#>~]+/g, '')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .replace(/\b(?:can'?t|can not)\b/g, 'cannot')
    .trim();
  if (!plain.includes("'")) return plain;
  return plain
    .replace(/\bwon't\b/g, 'will not')
    .replace(/n't\b/g, ' not')
    .replace(/\b(i|you|we|they)'(m|re|ve|ll|d)\b/g, (_, who: string, verb: string) => who + (CONTRACTIONS[verb] ?? ''))
    .replace(/\b(it|that|there|here|what)'s\b/g, '$1 is');
}
