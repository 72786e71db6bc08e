import type { Sentence } from '../rules/reading/sentences.ts';

/** Words and runs of words are hashed into this many buckets, so that the weights hold no text. */
export const BUCKETS = 2 ** 20;

/** An answer shows its course early, and often adds a remark at the end. The middle of a long one is skipped. */
const FIRST_SENTENCES = 24;
const LAST_SENTENCES = 4;
const OPENING_SENTENCES = 2;

/** One Chinese or Japanese character, a word, a number, or a mark that shows what kind of sentence it is. */
const TOKEN = /[ぁ-鿿]|[^\P{L}ぁ-鿿]+|\d+|[?!:]/gu;

/** Stand-ins for hashes: of a sentence's start, of any number, and of the place in the opening. */
const [START, NUMBER, OPENING] = [1, 2, 3];

export interface HashedWords {
  /** The buckets of each word, pair and triple, each listed once, under the sentence that has it first. */
  passages: { sentence: Sentence; buckets: number[] }[];
  /** The bucket of every single word. */
  words: number[];
  /** What each bucket counts for. It shrinks with the answer's length, so that a long answer is no surer than a short one. */
  value: number;
}

/** The words and pairs of the opening are counted a second time, in buckets of their own. */
export function hashWords(sentences: Sentence[]): HashedWords {
  const read = [...sentences.slice(0, FIRST_SENTENCES), ...sentences.slice(FIRST_SENTENCES).slice(-LAST_SENTENCES)];
  const seen = new Set<number>();
  const words: number[] = [];
  const passages = read.map((sentence, index) => {
    const buckets: number[] = [];
    const add = (hash: number) => {
      const bucket = toBucket(hash);
      if (!seen.has(bucket)) buckets.push(bucket);
      seen.add(bucket);
    };
    let [beforeLast, last] = [START, START];
    for (const token of sentence.text.match(TOKEN) ?? []) {
      const word = token >= '0' && token < ':' ? NUMBER : hashText(token);
      const pair = combine(last, word);
      if (token >= 'a') words.push(toBucket(word));
      add(word);
      add(pair);
      add(combine(beforeLast, pair));
      if (index < OPENING_SENTENCES) {
        add(combine(OPENING, word));
        add(combine(OPENING, pair));
      }
      [beforeLast, last] = [last, word];
    }
    return { sentence, buckets };
  });
  return { passages, words, value: 1 / Math.sqrt(seen.size + 10) };
}

const toBucket = (hash: number) => hash & (BUCKETS - 1);

/** FNV-1a, with the high bits folded into the low ones. */
function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash ^ (hash >>> 15);
}

function combine(first: number, second: number): number {
  const hash = Math.imul(Math.imul(first, 0x9e3779b1) ^ second, 0x85ebca6b);
  return hash ^ (hash >>> 15);
}
