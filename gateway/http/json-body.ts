import type { IncomingMessage } from 'node:http';
import { badInput, errorMessage, Problem } from '../../domain/common/errors.ts';
import { decodeText } from '../../domain/common/utf8.ts';

const MAX_DEPTH = 64;
const MAX_LIST = 200_000;
const MEGABYTE = 2 ** 20;
const VALUES_A_MEGABYTE = 65_536;

/** A request's body, refused as soon as it is known to be over `maxBytes`. */
export async function* boundedBody(
  request: IncomingMessage,
  maxBytes: number,
  refusal: string,
): AsyncGenerator<Buffer> {
  try {
    let bytes = 0;
    if (Number(request.headers['content-length']) > maxBytes) throw new Problem(413, 'too_large', refusal);
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > maxBytes) throw new Problem(413, 'too_large', refusal);
      yield chunk;
    }
  } finally {
    request.resume(); // A browser reads no refusal until it has sent the rest.
  }
}

/** Reads a JSON body of at most `megabytes`, whatever its content type says. An empty body is `{}`. */
export function jsonBodyReader(megabytes: number, maxValues = megabytes * VALUES_A_MEGABYTE) {
  const refusal = `body: larger than ${megabytes} MB.`;
  return async (request: IncomingMessage): Promise<unknown> => {
    const bytes = Buffer.concat(await Array.fromAsync(boundedBody(request, megabytes * MEGABYTE, refusal)));
    const text = decodeText(bytes, { lenient: true });
    requireModestShape(text, maxValues);
    try {
      return JSON.parse(text || '{}');
    } catch (error) {
      throw badInput(`body: not readable as JSON (${errorMessage(error)}).`);
    }
  };
}

/** Counts before parsing: `[[[…` or `[{},{},…` takes twenty times its size once parsed, and far more once validated. */
function requireModestShape(text: string, maxValues: number): void {
  const items: number[] = [];
  const many = (count: number) => `more than ${count.toLocaleString('en-US')}`;
  for (let [at, values, quoted] = [0, 0, false]; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += Number(character === '\\');
    else if (character === ']' || character === '}') items.pop();
    else if (character === '[' || character === '{' || character === ',') {
      const length = character === ',' ? (items.pop() ?? 0) + 1 : 1;
      if (items.push(length) > MAX_DEPTH) throw badInput(`body: nested deeper than ${MAX_DEPTH} levels.`);
      if (length > MAX_LIST) throw badInput(`body: has a list of ${many(MAX_LIST)} items.`);
      if (++values > maxValues) throw badInput(`body: has ${many(maxValues)} values.`);
    }
  }
}
