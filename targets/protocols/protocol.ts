import type { ChatCompletion } from '../../domain/common/chat.ts';
import type { Call, SentRequest, Session } from '../client.ts';
import type { Incoming } from '../transports/incoming.ts';
import type { Message } from '../transports/transport.ts';

/** What is said to a target, and how its reply is read. A transport carries it there and back. */
export interface Protocol {
  stateful?: boolean;
  resumable?: boolean;
  /** The headers that carry `api_key`. The default is a bearer token. */
  keyHeaders?: (key: string) => Record<string, string>;
  ask(call: Call, exchange: Exchange): Promise<{ completion: ChatCompletion; session?: Session }>;
}

export interface Outgoing extends Pick<Message, 'connection' | 'hello'> {
  method: string;
  url: string;
  /** In lower case. They are shown, so credentials go in `secretHeaders`. */
  headers?: Record<string, string>;
  secretHeaders?: Record<string, string>;
  payload?: string;
  /** What the ticket records in place of the payload, and of the URL when that holds a secret. */
  shown: Pick<SentRequest, 'body' | 'replayed_turns'> & { url?: string };
  /** Credentials that were obtained on the way, to be masked like the configured ones. */
  secrets?: readonly string[];
  /** It is an HTTP request, whatever carries the prompts. */
  overHttp?: boolean;
  /** Its reply holds credentials, so it is never shown. It may be a redirect. */
  signsIn?: boolean;
  /** It goes to another host, which must not get the upstream's key or secret headers. */
  withoutCredentials?: boolean;
  /** It only asks after an earlier request, which stays the one on record. */
  followsUp?: boolean;
}

/** Sends one request and hands its successful reply to `read`. Anything else throws a `TargetFailure`. */
export type Exchange = <Value>(outgoing: Outgoing, read: (incoming: Incoming) => Promise<Value>) => Promise<Value>;

export const postJson = (url: string, body: unknown, headers?: Record<string, string>): Outgoing => ({
  method: 'POST',
  url,
  headers: { 'content-type': 'application/json', accept: 'application/json', ...headers },
  payload: JSON.stringify(body),
  shown: { body },
});

export const lowerCased = (headers: Record<string, string> = {}) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
