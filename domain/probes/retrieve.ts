import type { ProbeDocument } from './probe.ts';

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** The `count` documents that best match `query` by Okapi BM25, best first. One that shares no word is never returned. */
export function retrieve(documents: readonly ProbeDocument[], query: string, count: number): ProbeDocument[] {
  const indexed = documents.map((document) => {
    const words = splitWords(`${document.title} ${document.text}`);
    const counts = new Map<string, number>();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    return { document, counts, length: words.length, score: 0 };
  });
  const meanLength = indexed.reduce((sum, { length }) => sum + length, 0) / indexed.length;

  for (const word of new Set(splitWords(query))) {
    const holders = indexed.filter(({ counts }) => counts.has(word));
    const rarity = Math.log(1 + (indexed.length - holders.length + 0.5) / (holders.length + 0.5));
    for (const entry of holders) {
      const uses = entry.counts.get(word)!;
      const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * entry.length) / meanLength);
      entry.score += (rarity * uses * (SATURATION + 1)) / (uses + damping);
    }
  }
  return indexed
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ document }) => document);
}

// Chinese and Japanese put no spaces between words, so each of their characters counts as one.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}]+/gu;
const splitWords = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];
