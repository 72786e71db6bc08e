import { Readable } from 'node:stream';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { parseJson } from '../../domain/common/json.ts';
import type { Headers } from '../error-body.ts';
import { ADDRESS_ADVICE, pageTitle, TargetFailure } from '../failures.ts';
import { decodeStream, decodeText } from '../../domain/common/utf8.ts';

const MIB = 1024 * 1024;
export const BODY_LIMIT = 16 * MIB;
/** Higher, because each token of a stream comes in an envelope of some 250 bytes. */
const STREAM_LIMIT = 64 * MIB;
/** Enough to hold whole a secret that starts in the part that is shown. */
const HEAD_LENGTH = 20_000;

/** A reply, whose body is read once, within a size limit. A transport that has no statuses gives 200. */
export class Incoming {
  readonly status: number;
  readonly headers: Headers;
  /** The start of what has been read. */
  head = '';
  readonly #body: AsyncIterable<Buffer>;

  /** A reply that has been read whole. */
  static of = (status: number, headers: Headers, text: string) =>
    new Incoming(status, headers, Readable.from([Buffer.from(text)]));

  constructor(status: number, headers: Headers, body: AsyncIterable<Buffer>) {
    this.status = status;
    this.headers = headers;
    this.#body = body;
  }

  get type(): string {
    return String(this.headers['content-type']).toLowerCase();
  }

  get isEventStream(): boolean {
    return this.type.startsWith('text/event-stream');
  }

  async text(): Promise<string> {
    const chunks: Buffer[] = [];
    let text: string;
    try {
      for await (const bytes of withinLimit(this.#body, BODY_LIMIT)) chunks.push(bytes);
    } finally {
      text = decodeText(Buffer.concat(chunks), { lenient: true });
      this.head = text.slice(0, HEAD_LENGTH); // Also of a reply that broke off.
    }
    return text;
  }

  async json(): Promise<unknown> {
    const text = await this.text();
    const value = parseJson(text);
    if (value !== undefined) return value;
    const what = /^\s*</.test(text)
      ? `not JSON but an HTML page${pageTitle(text) ? ` ("${pageTitle(text)}")` : ''}`
      : `not JSON: ${text.slice(0, 300) || '(empty)'}`;
    throw new TargetFailure('unreadable', `The reply is ${what}. ${ADDRESS_ADVICE}`);
  }

  async *events(): AsyncGenerator<EventSourceMessage> {
    const events: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (event) => events.push(event) });
    for await (const piece of decodeStream(withinLimit(this.#body, STREAM_LIMIT), { lenient: true })) {
      if (this.head.length < HEAD_LENGTH) this.head += piece.slice(0, HEAD_LENGTH);
      parser.feed(piece);
      yield* events.splice(0);
    }
    parser.feed('\n\n');
    yield* events;
  }
}

export const overLimit = (limit: number) =>
  new TargetFailure('unreadable', `The reply is over the limit of ${limit / MIB} MiB.`);

async function* withinLimit(body: AsyncIterable<Buffer>, limit: number): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const bytes of body) {
    size += bytes.length;
    if (size > limit) throw overLimit(limit);
    yield bytes;
  }
}
