import { TargetFailure } from '../failures.ts';
import type { Incoming } from './incoming.ts';

/** Moves one message to a target and its reply back. Credentials, deadlines and masking are `createClient`'s work. */
export interface Transport {
  /** Returns as soon as the reply starts. `signal` ends the wait for it, and the reading of its body. */
  send(message: Message, signal: AbortSignal): Promise<Incoming>;
  /** For a transport that keeps a connection for each conversation: whether it still has this one. */
  isOpen?: (key: string) => boolean;
  /** Lets messages in flight finish. */
  close(): Promise<void>;
}

export interface Message {
  method: string;
  url: string;
  /** With the credentials in the clear. */
  headers: Record<string, string>;
  body?: string;
  /** Keeps the connection for the conversation's next turn. With `mustBeOpen`, a new one would not do. */
  connection?: { key: string; mustBeOpen: boolean };
  /** What a new connection sends before the body. */
  hello?: string;
  /** A transport must ask this just before it writes, and fail with the message unsent when it returns false. */
  mayLeave?: () => boolean;
}

export const withheld = () => new TargetFailure('transient', 'The request was withheld.');
