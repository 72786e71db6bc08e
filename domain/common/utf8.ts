import { badInput } from './errors.ts';

interface Options {
  /** Puts U+FFFD in place of bytes that are not UTF-8. For what a program sent, where the rest is still of use. */
  lenient?: boolean;
  /** The error's message otherwise. */
  refusal?: string;
}

const REFUSAL = 'it is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").';

/** Reads bytes as UTF-8, without a byte order mark. */
export const decodeText = (bytes: Uint8Array, options?: Options): string => createDecoder(options)(bytes, false);

/** The same for a stream. A last character that was cut in two is dropped. */
export async function* decodeStream(
  chunks: AsyncIterable<Uint8Array>,
  options?: Options,
): AsyncGenerator<string, void> {
  const decode = createDecoder(options);
  for await (const chunk of chunks) yield decode(chunk, true);
}

function createDecoder({ lenient, refusal = REFUSAL }: Options = {}) {
  const decoder = new TextDecoder('utf-8', { fatal: !lenient });
  return (bytes: Uint8Array, stream: boolean) => {
    try {
      return decoder.decode(bytes, { stream });
    } catch {
      throw badInput(refusal);
    }
  };
}
