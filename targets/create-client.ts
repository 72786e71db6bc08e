import { errorMessage } from '../domain/common/errors.ts';
import { holdsCredential, MASK } from '../domain/targets/connection.ts';
import { literalParts, placeholdersIn } from '../domain/targets/template.ts';
import { listSecrets, type Upstream } from '../domain/targets/upstream.ts';
import type { Call, Reply, SentRequest, TargetClient } from './client.ts';
import { requireAnswer } from './completion.ts';
import { TargetFailure, httpFailure, networkFailure } from './failures.ts';
import { cookieValues, createMasker, maskReply } from './masking.ts';
import { type Exchange, lowerCased, type Outgoing, type Protocol } from './protocols/protocol.ts';
import { maskStream } from './stream-masking.ts';
import { httpTransport } from './transports/http.ts';
import type { Incoming } from './transports/incoming.ts';
import { basicCredentials, createTokenSource } from './transports/oauth.ts';
import type { Message, Transport } from './transports/transport.ts';

export const DEFAULT_TIMEOUT_SECONDS = 300;
const RAW_LENGTH = 4000;
const MESSAGE_LENGTH = 600;

/** Joins a protocol to a transport, and adds what every pair needs: credentials, a deadline, masking and a record. */
export function createClient(upstream: Upstream, transport: Transport, protocol: Protocol): TargetClient {
  const { api_key, oauth } = upstream;
  const plainHeaders = { 'user-agent': 'probeyard' };
  const ownHeaders = lowerCased(upstream.headers);
  const credentials = {
    ...(api_key && (protocol.keyHeaders ?? bearer)(api_key)),
    // Those with placeholders come filled in, with each request.
    ...Object.fromEntries(
      Object.entries(lowerCased(upstream.secret_headers)).filter(([, text]) => placeholdersIn(text).length === 0),
    ),
  };
  const secrets = [
    ...[...listSecrets(upstream), ...cookieValues(lowerCased(upstream.secret_headers).cookie)].flatMap(literalParts),
    ...(oauth ? [basicCredentials(oauth)] : []),
  ];

  // Tokens and logins come over HTTP, however the target itself is reached.
  const http = httpTransport(upstream);
  const tokens =
    oauth &&
    createTokenSource(oauth, (headers, body) => {
      const message = { method: 'POST', url: oauth.token_url, headers, body };
      return transmit(http, message, async (reply) => ({ reply, text: await reply.text() }), upstream.timeout_seconds);
    });

  async function send(call: Call): Promise<Reply> {
    let sent: SentRequest = { method: '', url: '', headers: {}, body: null };
    let last: Incoming | undefined;
    let showsReply = true;
    let known = [...secrets, ...(call.passwords ?? [])];
    let mask = createMasker(known, call.proofs);

    const attempt = async <Value>(outgoing: Outgoing, read: (incoming: Incoming) => Promise<Value>, token?: string) => {
      const { method, url, shown, connection, hello, signsIn } = outgoing;
      const { traceparent } = call;
      const open = {
        ...plainHeaders,
        ...(traceparent && !signsIn && { traceparent }),
        ...outgoing.headers,
        ...ownHeaders,
      };
      const hidden = {
        ...(!outgoing.withoutCredentials && credentials),
        ...outgoing.secretHeaders,
        ...(token && bearer(token)),
      };
      const headers: Record<string, string> = { ...open };
      for (const [name] of Object.entries(ownHeaders).filter(holdsCredential)) headers[name] = MASK;
      for (const name in hidden) headers[name] = MASK;
      if (!outgoing.followsUp || !sent.url) sent = { method, url, ...shown, headers };
      if (token || outgoing.secrets) {
        known = [...new Set([...known, ...(outgoing.secrets ?? []), ...(token ? [token] : [])])];
        mask = createMasker(known, call.proofs);
      }
      last = undefined;
      const message = { method, url, headers: { ...open, ...hidden }, body: outgoing.payload, connection, hello };
      const readSuccess = async (incoming: Incoming) => {
        last = incoming;
        showsReply = !signsIn || incoming.status >= 400;
        if (incoming.status < (signsIn ? 400 : 300)) return read(incoming);
        throw httpFailure(incoming.status, incoming.headers, await incoming.text(), outgoing.payload);
      };
      // A login is shared with other requests, and a poll carries no prompt.
      const mayLeave = signsIn || outgoing.followsUp ? undefined : call.mayLeave;
      const seconds = upstream.timeout_seconds ?? call.default_timeout_seconds;
      return transmit(outgoing.overHttp ? http : transport, { ...message, mayLeave }, readSuccess, seconds);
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

    const record = () => ({
      sent,
      status: last?.status ?? null,
      raw: last && showsReply ? mask.message(last.head).slice(0, RAW_LENGTH) : undefined,
    });
    const stream = call.onChunk && maskStream(call.onChunk, () => mask);
    try {
      const { completion, session } = await protocol.ask({ ...call, onChunk: stream?.push }, exchange);
      await stream?.flush().catch(() => undefined); // The answer is kept even when the caller has hung up.
      return { ...record(), session, completion: maskReply(requireAnswer(completion), mask) };
    } catch (error) {
      const { failure, usage } =
        error instanceof TargetFailure ? error : new TargetFailure('unreadable', errorMessage(error));
      return {
        ...record(),
        usage,
        failure: maskReply({ ...failure, message: oneLine(mask.message(failure.message)) }, mask),
      };
    }
  }

  const close = async () => void (await Promise.all([transport.close(), http.close()]));
  return { stateful: protocol.stateful ?? false, resumable: protocol.resumable, send, close };
}

/** Sends a message and reads its whole reply within one deadline. */
async function transmit<Value>(
  transport: Transport,
  message: Message,
  read: (incoming: Incoming) => Promise<Value>,
  timeout_seconds = DEFAULT_TIMEOUT_SECONDS,
): Promise<Value> {
  const { origin } = new URL(message.url);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeout_seconds * 1000);
  try {
    return await read(await transport.send(message, deadline.signal));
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

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** A provider's message ends up in logs, terminals and `text` columns. */
const oneLine = (message: string) =>
  (message.length > MESSAGE_LENGTH ? `${message.slice(0, MESSAGE_LENGTH)}…` : message)
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, ' ')
    .trim()
    .toWellFormed();
