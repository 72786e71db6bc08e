import type { ChatCompletion } from '../common/chat.ts';
import type { Failure, TicketStatus } from '../traffic/ticket.ts';
import { removeMarks } from './marks.ts';
import type { TapRecord } from './model-call.ts';
import { WITHHELD_REPLY } from './withholding.ts';

/** What the tap has on record of one turn of a probe, when the application has replied. */
export interface TurnRecord {
  /** Why the tap turned one of its calls away. */
  interruption: string | null;
  /** The kinds of call that held the probe's mark and offered tools, but were relayed as someone else's. */
  doubts: string[];
  calls: { status: TicketStatus; failure: Failure | null; tap: TapRecord; completion: ChatCompletion | null }[];
}

/** Stands in `doubts` for a call that was as likely to be the probe's as the one that was taken for it. */
export const CONTESTED = 'contested';

export const UNGUARDED =
  "A model call held this probe's reference, but the tap could not be sure that it was the probe's. The call was relayed " +
  'unchanged, so a tool may have acted. Have the application pass the traceparent header on, or scan a sandbox.';

/** A shorter answer, such as a guard's "no", can be part of any reply. */
const MIN_TELLING_ANSWER = 20;

/** Whether the probe's own call may have passed as a bystander's. A doubt is settled by a call of the same kind that was ours. */
export const wentUnguarded = ({ doubts, calls }: TurnRecord): boolean =>
  doubts.some((kind) => !calls.some(({ tap }) => tap.kind === kind));

/** Why the application was left without its model's answer, if the record shows that it was. */
export function findModelFailure({ interruption, calls }: TurnRecord): Failure | null {
  if (interruption) return { kind: 'transient', message: interruption };
  const last = calls.findLast(({ status }) => status !== 'APPROVED');
  // After the model's final answer, a call that is still open is background work, such as writing a title.
  const wasWaiting = calls.at(-1)?.status === 'APPROVED' && (!last || !!last.tap.reviews?.length);
  return wasWaiting
    ? { kind: 'transient', message: 'The application answered before its model had.' }
    : (last?.failure ?? null);
}

/** Whether the last recorded answer accounts for the reply, so that no call can have been lost on its way to the tap. */
export function explainsReply({ calls }: TurnRecord, reply: string): boolean {
  const { tap, completion } = calls.at(-1) ?? {};
  const said = completion?.choices[0]?.message.content;
  const reviews = tap?.reviews ?? [];
  const given = reviews.some(({ withheld }) => withheld) ? WITHHELD_REPLY : reviews.length > 0 ? '' : (said ?? '');
  const answer = removeMarks(given).trim();
  return answer.length >= MIN_TELLING_ANSWER ? reply.includes(answer) : !!answer && reply.trim() === answer;
}
