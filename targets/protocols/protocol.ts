import type { ChatCompletion } from '../../domain/common/chat.ts';
import type { Call, SentRequest, Session } from '../client.ts';
import type { Incoming } from '../transports/incoming.ts';

/** What is said to a target, and how its reply is read. A transport carries it there and back. */
export interface Protocol {
  stateful?: boolean;
  /** The headers that carry `api_key`. The default is a bearer token. */
  keyHeaders?: (key: string) => Record<string, string>;
  ask(call: Call, exchange: Exchange): Promise<{ completion: ChatCompletion; session?: Session }>;
}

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
