import type { IncomingMessage } from 'node:http';
import { badInput } from '../domain/common/errors.ts';
import { boundedBody } from '../gateway/http/json-body.ts';

/** A request's body as the bytes of one file, refused as soon as it is known to be over `maxBytes`. */
export async function* streamUpload(request: IncomingMessage, name: string, maxBytes: number): AsyncGenerator<Buffer> {
  if (request.headers['content-type']?.startsWith('multipart/')) {
    throw badInput('body: send the file itself and not a form, as with curl --data-binary @FILE.');
  }
  yield* boundedBody(request, maxBytes, `${name}: it is over the limit of ${maxBytes / 2 ** 20} MiB.`);
}
