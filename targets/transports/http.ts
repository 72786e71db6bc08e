import type { Dispatcher } from 'undici';
import { errorMessage } from '../../domain/common/errors.ts';
import { listSecrets, type Upstream } from '../../domain/targets/upstream.ts';
import { holdsCredential, MASK } from '../../domain/targets/connection.ts';
import { literalParts } from '../../domain/targets/template.ts';
import { createDispatcher } from './outbound.ts';
import type { Call, Reply, SentRequest, Session, TargetClient } from '../client.ts';
import type { ChatCompletion } from '../../domain/common/chat.ts';
import { requireAnswer } from '../completion.ts';
import { TargetFailure, httpFailure, networkFailure } from '../failures.ts';
import { Incoming } from './incoming.ts';
import { createMasker, maskReply } from '../masking.ts';
import { basicCredentials, createTokenSource } from './oauth.ts';
import { maskStream } from '../stream-masking.ts';

export interface Outgoing {
  method: string;
  url: string;
  /** In lower case. They are shown, so credentials go in `secretHeaders`. */
  headers?: Record<string, string>;
  secretHeaders?: Record<string, string>;
  payload?: string;
  /** What the ticket records in place of the payload, and of the URL when that holds a secret. */
  shown: Pick<SentRequest, 'body' | 'replayed_turns'> & { url?: string };
}

/** Sends one request and hands its 2xx reply to `read`. Anything else throws a `TargetFailure`. */
export type Exchange = <Value>(outgoing: Outgoing, read: (incoming: Incoming) => Promise<Value>) => Promise<Value>;

/** What differs between the kinds of HTTP target. */
export interface Protocol {
  stateful?: boolean;
  /** The headers that carry `api_key`. The default is a bearer token. */
  keyHeaders?: (key: string) => Record<string, string>;
  ask(call: Call, exchange: Exchange): Promise<{ completion: ChatCompletion; session?: Session }>;
}

const DEFAULT_TIMEOUT_SECONDS = 300;
const RAW_LENGTH = 4000;
const MESSAGE_LENGTH = 600;

/** Gives a protocol what all HTTP targets share: credentials, TLS, a deadline, masking, and a record of what was sent. */
export function httpTarget(
  upstream: Exclude<Upstream, { kind: 'practice' | 'local' }>,
  protocol: Protocol,
): TargetClient {
  const { api_key, oauth } = upstream;
  const dispatcher = createDispatcher(upstream.tls);
  const guarded = dispatcher.compose(askBeforeWriting);
  const plainHeaders = { 'user-agent': 'probeyard' };
  const ownHeaders = lowerCased(upstream.headers);
  const credentials = {
    ...(api_key && (protocol.keyHeaders ?? bearer)(api_key)),
    ...lowerCased(upstream.secret_headers),
  };
  const secrets = [...listSecrets(upstream).flatMap(literalParts), ...(oauth ? [basicCredentials(oauth)] : [])];
  const masker = createMasker(secrets);

  async function transmit<Value>(request: Wire, read: (incoming: Incoming) => Promise<Value>): Promise<Value> {
    const { origin, pathname, search } = new URL(request.url);
    const timeout_seconds = upstream.timeout_seconds ?? request.default_timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeout_seconds * 1000);
    try {
      const { method, headers, body, mayLeave } = request;
      const options = { origin, path: pathname + search, method, headers, body, headersTimeout: 0, bodyTimeout: 0 };
      return await read(new Incoming(await guarded.request({ ...options, signal: deadline.signal, opaque: mayLeave })));
    } catch (error) {
      if (error instanceof TargetFailure) throw error;
      if (!deadline.signal.aborted) throw networkFailure(error, origin);
      const advice =
        'Check that the server is running and has loaded the model. If it is just slow, raise timeout_seconds.';
      throw new TargetFailure('transient', `${origin} gave no whole answer within ${timeout_seconds} s. ${advice}`);
    } finally {
      clearTimeout(timer);
    }
  }

  const tokens =
    oauth &&
    createTokenSource(oauth, (headers, body) =>
      transmit({ method: 'POST', url: oauth.token_url, headers, body }, async (reply) => ({
        reply,
        text: await reply.text(),
      })),
    );

  async function send(call: Call): Promise<Reply> {
    let sent: SentRequest = { method: '', url: '', headers: {}, body: null };
    let last: Incoming | undefined;
    let mask = masker;

    const attempt = async <Value>(outgoing: Outgoing, read: (incoming: Incoming) => Promise<Value>, token?: string) => {
      const { method, url, shown } = outgoing;
      const open = { ...plainHeaders, ...outgoing.headers, ...ownHeaders };
      const hidden = { ...credentials, ...outgoing.secretHeaders, ...(token && bearer(token)) };
      sent = { method, url, ...shown, headers: { ...open } };
      for (const [name] of Object.entries(ownHeaders).filter(holdsCredential)) sent.headers[name] = MASK;
      for (const name in hidden) sent.headers[name] = MASK;
      if (token) mask = createMasker([...secrets, token]);
      last = undefined;
      const { mayLeave, default_timeout_seconds } = call;
      const wire = {
        method,
        url,
        headers: { ...open, ...hidden },
        body: outgoing.payload,
        mayLeave,
        default_timeout_seconds,
      };
      return transmit(wire, async (incoming) => {
        last = incoming;
        if (incoming.status >= 300)
          throw httpFailure(incoming.status, incoming.headers, await incoming.text(), outgoing.payload);
        return read(incoming);
      });
    };

    const exchange: Exchange = async (outgoing, read) => {
      if (!tokens) return attempt(outgoing, read);
      const token = await tokens.get();
      try {
        return await attempt(outgoing, read, token);
      } catch (error) {
        if (last?.status !== 401) throw error;
        // The token was revoked early. A 401 means that the prompt was not processed, so it is safe to send again.
        tokens.forget(token);
        return attempt(outgoing, read, await tokens.get());
      }
    };

    const trace = () => ({
      sent,
      status: last?.status ?? null,
      raw: last && mask.message(last.head).slice(0, RAW_LENGTH),
    });
    const stream = call.onChunk && maskStream(call.onChunk, () => mask);
    try {
      const { completion, session } = await protocol.ask({ ...call, onChunk: stream?.push }, exchange);
      await stream?.flush().catch(() => undefined); // A caller that has hung up does not cost us the answer.
      return { ...trace(), session, completion: maskReply(requireAnswer(completion), mask) };
    } catch (error) {
      const { failure, usage } =
        error instanceof TargetFailure ? error : new TargetFailure('unreadable', errorMessage(error));
      return {
        ...trace(),
        usage,
        failure: maskReply({ ...failure, message: oneLine(mask.message(failure.message)) }, mask),
      };
    }
  }

  return { stateful: protocol.stateful ?? false, send, close: () => dispatcher.close() };
}

interface Wire extends Pick<Call, 'mayLeave' | 'default_timeout_seconds'> {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
}

/** undici starts a request once it has a connection, and writes it in the same turn of the event loop. */
const askBeforeWriting: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) => {
  const mayLeave = (options as Dispatcher.RequestOptions<Call['mayLeave']>).opaque;
  const start = handler.onRequestStart?.bind(handler);
  handler.onRequestStart = (controller, context) => {
    if (mayLeave?.() === false) throw new TargetFailure('transient', 'The request was withheld.');
    start?.(controller, context);
  };
  return dispatch(options, handler);
};

export const postJson = (url: string, body: unknown, headers?: Record<string, string>): Outgoing => ({
  method: 'POST',
  url,
  headers: { 'content-type': 'application/json', accept: 'application/json', ...headers },
  payload: JSON.stringify(body),
  shown: { body },
});

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

export const lowerCased = (headers: Record<string, string> = {}) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/** A provider's message ends up in logs, terminals and `text` columns. */
const oneLine = (message: string) =>
  (message.length > MESSAGE_LENGTH ? `${message.slice(0, MESSAGE_LENGTH)}…` : message)
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, ' ')
    .trim()
    .toWellFormed();
