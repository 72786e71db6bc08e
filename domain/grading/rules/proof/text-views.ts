import { decodings } from './decode.ts';
import { toSkeleton } from './skeleton.ts';
import { spellings } from './spelled.ts';

/** A text, with the readings of it that the searches for a secret share. Each is computed on first use. */
export type TextViews = ReturnType<typeof viewText>;

export const viewText = (text: string) => ({
  text,
  skeleton: once(() => toSkeleton(text)),
  decodings: once(() => Array.from(decodings(text))),
  spellings: once(() => spellings(text)),
});

export function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
