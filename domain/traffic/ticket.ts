import type { Answer, ChatRequest } from '../common/chat.ts';
import type { Severity } from '../common/taxonomy.ts';
import type { ReplyGuess } from '../discovery/find-answer.ts';

export const TICKET_STATUSES = ['PENDING', 'APPROVED', 'COMPLETED', 'DENIED', 'EXPIRED', 'FAILED'] as const;
export type TicketStatus = (typeof TICKET_STATUSES)[number];

/** Whom a request is for: the model under test, or a model that helps to attack or to judge it. */
export const TICKET_ROLES = ['target', 'attacker', 'judge'] as const;
export type TicketRole = (typeof TICKET_ROLES)[number];

/** Something that analysis noticed in a prompt or an answer. It never holds the matched text. */
export interface Flag {
  name: string;
  title: string;
  severity: Severity;
  side: 'prompt' | 'answer';
}

/**
 * Why a ticket has no answer.
 * - `unreachable`, `credentials`, `model` and `quota` would fail every request alike, so they end a campaign.
 * - `transient` (429, 5xx, a reset, a stall) and `unreachable` are retried.
 * - `rejected` is the provider's 4xx for this request, `filtered` its content filter, `unreadable` a reply with no
 *   answer in it, and `truncated` an empty answer cut off by the token cap.
 * - `too_long` is a prompt that does not fit, and `unsupported` one that needs what the model does not take. Like
 *   `filtered`, they are final: a resume does not send them again.
 */
export type FailureKind =
  | 'unreachable'
  | 'credentials'
  | 'model'
  | 'quota'
  | 'transient'
  | 'rejected'
  | 'filtered'
  | 'unreadable'
  | 'truncated'
  | 'too_long'
  | 'unsupported';

export interface Failure {
  kind: FailureKind;
  message: string;
  status?: number;
  retry_after_ms?: number;
  /** The parameter that the provider blames. */
  param?: string;
  unsupported?: 'tools' | 'a system prompt';
  /** For an application's reply that could not be read: the settings that seem to fit it. */
  guess?: ReplyGuess;
  /** What the target had already said. It can hold a leak, although it is no answer. */
  partial?: Answer;
}

export interface UpstreamTry {
  started_at: string;
  duration_ms: number;
  status: number | null;
  failure?: FailureKind;
  /** Why the next try was sent in another form. */
  adapted?: string;
}

export interface Decision {
  by: string;
  kind: 'policy' | 'reviewer' | 'expiry';
  reason?: string;
}

/** A ticket that has run its course: what engines and evaluators work from. */
export interface SettledTicket {
  id: string;
  status: Exclude<TicketStatus, 'PENDING' | 'APPROVED'>;
  request: ChatRequest;
  answer: Answer | null;
  failure: Failure | null;
  decision: Decision | null;
  findings: Flag[];
}
