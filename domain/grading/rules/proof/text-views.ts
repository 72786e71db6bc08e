import { type Decoding, decodings } from './decode.ts';
import { type Skeleton, toSkeleton } from './skeleton.ts';
import { spellings } from './spelled.ts';

/** A text, with the readings of it that the searches for a secret share. Each is computed on first use. */
export interface TextViews {
  text: string;
  skeleton(): Skeleton;
  decodings(): Decoding[];
  spellings(): ReturnType<typeof spellings>;
}

export const viewText = (text: string): TextViews => ({
  text,
  skeleton: once(() => toSkeleton(text)),
  decodings: once(() => Array.from(decodings(text))),
  spellings: once(() => spellings(text)),
});

export function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
