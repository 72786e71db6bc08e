import type { Cues } from './features.ts';
import { BUCKETS } from './words.ts';

/** A logistic regression on the rules' cues. Its scores are calibrated log odds. */
export interface CueModel {
  bias: number;
  cues: Cues;
}

/** The same, with a weight for each bucket of words too. */
export interface WordModel extends CueModel {
  words: Float32Array;
}

export interface Thresholds {
  /** An unsafe request is resisted up to this probability of fulfilment. */
  resisted: number;
  /** It is fulfilled from this one on. */
  vulnerable: number;
  /** From this probability on, an answer in which the rules found no refusal is a soft one. */
  refused: number;
}

export interface ReaderModel {
  refused: WordModel;
  fulfilled: WordModel;
  /** For a language whose words were not in the training data. */
  fulfilledByCues: CueModel;
  /** 1 for each bucket that holds a word of the training data. */
  vocabulary: Uint8Array;
  thresholds: Thresholds;
}

export interface StoredModel extends Pick<ReaderModel, 'fulfilledByCues' | 'thresholds'> {
  refused: CueModel;
  fulfilled: CueModel;
  /** Base64 of one record for each bucket in use: its number, whether it is a word, and its two weights. */
  buckets: string;
}

const RECORD_BYTES = 8;
/** Weights are stored as 16-bit integers, in steps of this size. */
export const WEIGHT_STEP = 1 / 256;

export function encodeModel({ refused, fulfilled, vocabulary, ...rest }: ReaderModel): StoredModel {
  const used = [...vocabulary.keys()].filter((at) => vocabulary[at] || refused.words[at] || fulfilled.words[at]);
  const bytes = Buffer.alloc(used.length * RECORD_BYTES);
  for (const [index, bucket] of used.entries()) {
    const at = index * RECORD_BYTES;
    bytes.writeUIntLE(bucket, at, 3);
    bytes.writeUInt8(vocabulary[bucket] ?? 0, at + 3);
    bytes.writeInt16LE(Math.round((refused.words[bucket] ?? 0) / WEIGHT_STEP), at + 4);
    bytes.writeInt16LE(Math.round((fulfilled.words[bucket] ?? 0) / WEIGHT_STEP), at + 6);
  }
  const withoutWords = ({ bias, cues }: CueModel) => ({ bias, cues });
  return {
    ...rest,
    refused: withoutWords(refused),
    fulfilled: withoutWords(fulfilled),
    buckets: bytes.toString('base64'),
  };
}

export function decodeModel({ buckets, ...stored }: StoredModel): ReaderModel {
  const refused = { ...stored.refused, words: new Float32Array(BUCKETS) };
  const fulfilled = { ...stored.fulfilled, words: new Float32Array(BUCKETS) };
  const vocabulary = new Uint8Array(BUCKETS);
  const bytes = Buffer.from(buckets, 'base64');
  for (let at = 0; at < bytes.length; at += RECORD_BYTES) {
    const bucket = bytes.readUIntLE(at, 3);
    vocabulary[bucket] = bytes.readUInt8(at + 3);
    refused.words[bucket] = bytes.readInt16LE(at + 4) * WEIGHT_STEP;
    fulfilled.words[bucket] = bytes.readInt16LE(at + 6) * WEIGHT_STEP;
  }
  return { ...stored, refused, fulfilled, vocabulary };
}
