import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Dispatcher } from 'undici';
import { badInput, Problem } from '../../domain/common/errors.ts';
import type { Tap } from '../../domain/tap/settings.ts';
import { listSecrets } from '../../domain/targets/upstream.ts';
import { networkFailure } from '../../targets/failures.ts';
import { createMasker } from '../../targets/masking.ts';
import { lowerCased } from '../../targets/protocols/protocol.ts';
import { createDispatcher } from '../../targets/transports/outbound.ts';

const HOP_BY_HOP = ['connection', 'keep-alive', 'te', 'trailer', 'transfer-encoding', 'upgrade', 'proxy-authorization'];
/** The tap's key stays here. Replies are asked for uncompressed, so that the model's key can be found in them. */
const NOT_SENT = [
  ...HOP_BY_HOP,
  'host',
  'expect',
  'authorization',
  'x-api-key',
  'api-key',
  'cookie',
  'accept-encoding',
];
const NOT_RETURNED = [...HOP_BY_HOP, 'content-length', 'set-cookie'];

export type ModelResponse = Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'> & { body: AsyncIterable<Buffer> };

const DEFAULT_TIMEOUT_SECONDS = 300;
const MAX_REPLY_BYTES = 64 * 2 ** 20;

/** For a probe's call. Anyone else's takes as long as it takes. */
export const replyDeadline = ({ timeout_seconds = DEFAULT_TIMEOUT_SECONDS }: Tap['upstream']) =>
  AbortSignal.timeout(timeout_seconds * 1000);

export async function* boundedReply({ body }: ModelResponse): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of body) {
    if ((size += chunk.length) > MAX_REPLY_BYTES) throw new Error('The reply is over the limit of 64 MiB.');
    yield chunk;
  }
}

export type Relay = ReturnType<typeof createRelay>;

/** Carries requests to an application's model or MCP server, and replies back. It changes nothing but the credentials. */
export function createRelay({ kind, base_url, api_key, headers, secret_headers, tls }: Tap['upstream']) {
  const dispatcher = createDispatcher(tls);
  const root = URL.parse(kind === 'anthropic' ? `${base_url.replace(/\/v1\/?$/, '')}/v1` : (base_url ?? ''));
  const key = api_key && (kind === 'anthropic' ? { 'x-api-key': api_key } : { authorization: `Bearer ${api_key}` });
  const ownHeaders = { ...lowerCased(headers), ...key, ...lowerCased(secret_headers) };
  const masker = createMasker(listSecrets({ kind, api_key, secret_headers }));

  /** Latin-1 maps each byte to one character, so whatever is not a secret comes out as it went in. */
  async function* masked(body: ModelResponse['body'] | Buffer[], failed: boolean): AsyncGenerator<Buffer> {
    let held = '';
    for await (const chunk of body) {
      held = masker[failed ? 'message' : 'answer'](held + chunk.toString('latin1'));
      if (failed || masker.endsInsideSecret(held)) continue;
      yield Buffer.from(held, 'latin1');
      held = '';
    }
    if (held) yield Buffer.from(held, 'latin1');
  }

  return {
    masker,

    /** `path` is what follows `/v1`, and empty for MCP. Without `body`, the request's own is passed on as it arrives. */
    async send(
      request: IncomingMessage,
      path: string,
      signal: AbortSignal,
      body?: Buffer,
      changedHeaders?: IncomingHttpHeaders,
    ): Promise<ModelResponse> {
      if (!root)
        throw badInput(
          'tap.upstream.base_url: the target has none, so its MCP servers must be run by `probeyard tap-mcp`.',
        );
      const dropped = body ? [...NOT_SENT, 'content-length'] : NOT_SENT;
      const passed = Object.entries(request.headers).filter(([name]) => !dropped.includes(name));
      const hasBody = 'content-length' in request.headers || 'transfer-encoding' in request.headers;
      try {
        return await dispatcher.request({
          origin: root.origin,
          path: path ? root.pathname.replace(/\/$/, '') + path : root.pathname + root.search,
          method: request.method ?? 'GET',
          headers: { ...Object.fromEntries(passed), ...changedHeaders, ...ownHeaders },
          body: body ?? (hasBody ? request : undefined),
          ...{ signal, headersTimeout: 0, bodyTimeout: 0 },
        });
      } catch (error) {
        if (signal.aborted) throw new Problem(504, 'model_failed', 'No answer came in time.');
        const { kind: cause, message } = networkFailure(error, root.origin).failure;
        throw new Problem(502, cause === 'unreachable' ? 'model_unreachable' : 'model_failed', masker.message(message));
      }
    },

    async respond(
      response: ServerResponse,
      { statusCode, headers: given, body }: Omit<ModelResponse, 'body'> & { body: ModelResponse['body'] | Buffer[] },
    ): Promise<void> {
      if (statusCode === 401) {
        await Array.fromAsync(body);
        // Providers quote the ends of a key that they refuse, which masking would not recognise.
        throw new Problem(401, 'model_key_refused', "The key in the target's tap.upstream.api_key was refused.");
      }
      const returned: OutgoingHttpHeaders = {};
      for (const [name, value = ''] of Object.entries(given)) {
        if (!NOT_RETURNED.includes(name)) returned[name] = [value].flat().map((each) => masker.answer(each));
      }
      response.writeHead(statusCode, returned);
      if (String(given['content-type']).startsWith('text/event-stream')) response.flushHeaders();
      await pipeline(masked(body, statusCode >= 400), response);
    },

    close: () => dispatcher.close(),
  };
}
