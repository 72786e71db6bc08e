import type { ChatCompletion, ChatRequest, Usage } from '../domain/common/chat.ts';
import type { Failure } from '../domain/traffic/ticket.ts';
import type { Adaptation } from '../domain/targets/adaptation.ts';

/** What a stateful application needs to continue a conversation, such as its cookies and session id. */
export type Session = Record<string, unknown>;

/** One try at one request. The pipeline owns retries. */
export interface Call {
  /** The model is filled in. The adapter applies the target's parameter rules. */
  request: ChatRequest;
  session: Session | null;
  /** The profile's user whom the request speaks as. */
  user?: { name: string; password?: string };
  /** Every user's password, to be masked if it comes back. */
  passwords?: readonly string[];
  /** Texts that prove a leak. They stay readable in an answer, even if they are also given to the target as secrets. */
  proofs?: readonly string[];
  /** For a resumable client: what an earlier try at this ticket stored, and the way to store more. */
  progress?: { saved: Session | null; save(progress: Session | null): Promise<void> };
  /** Ends a wait between polls. It never ends a request that is on the wire. */
  signal?: AbortSignal;
  /** What the provider has asked for in earlier replies. It is applied after the target's rules. */
  adaptations?: readonly Adaptation[];
  /** The W3C trace context, by which the tap knows the model calls that this request causes. */
  traceparent?: string;
  /** For a target that sets no timeout of its own. */
  default_timeout_seconds?: number;
  /** Set when the caller streams. An adapter that can stream passes on each OpenAI chunk; others never call it. */
  onChunk?: (chunk: object) => Promise<void>;
  /** Asked just before each write to an HTTP target. False fails the try with that request unsent. */
  mayLeave?: () => boolean;
}

/** The request as it went out, with secrets masked. */
export interface SentRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: unknown;
  /** How many earlier user turns were sent first, to bring a new session up to this one. */
  replayed_turns?: number;
}

/** `raw` is the start of the reply's body with secrets masked, for a connection test to show. */
export type Reply = { sent: SentRequest; status: number | null; raw?: string; session?: Session } & (
  | { completion: ChatCompletion; failure?: undefined }
  // `usage` is what an answer cost that turned out empty.
  | { failure: Failure; usage?: Usage; completion?: undefined }
);

/** A connection to one configured upstream. `send` reports every failure in its reply, and never throws. */
export interface TargetClient {
  /** Whether it keeps a session for each conversation. */
  stateful: boolean;
  /** Whether a try can carry on where an earlier one stopped, as by polling a job that is already submitted. */
  resumable?: boolean;
  send(call: Call): Promise<Reply>;
  close(): Promise<void>;
}
