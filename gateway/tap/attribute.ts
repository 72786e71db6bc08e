import type { Database } from '../../db/core/database.ts';
import { type Candidate, claimUserText, findCandidates } from '../../db/tap/conversations.ts';
import { requireTurns } from '../../db/tap/learning.ts';
import {
  type AttributionMethod,
  findFrames,
  callKind,
  FRAME_MATCHES,
  matchesFrame,
  type Frame,
  newestUserText,
} from '../../domain/tap/attribution.ts';
import { digest } from '../../domain/common/digest.ts';
import { findMarks } from '../../domain/tap/marks.ts';
import type { Step } from '../../domain/tap/steps.ts';
import type { Target } from '../../domain/targets/target.ts';

export interface CallSigns {
  steps: Step[];
  /** The token in the call's `traceparent` header. */
  traced: string | undefined;
  /** The provider's id of the conversation that the call continues. */
  thread: string | undefined;
}

export interface Attribution {
  conversation: Candidate;
  method: AttributionMethod;
  frame?: Frame;
}

const MAX_MARKS = 200;

/** Finds the probe that a call was made for. Null means that it is someone else's, or that it is in doubt. */
export async function attribute(db: Database, target: Target, signs: CallSigns): Promise<Attribution | null> {
  const { steps, traced } = signs;
  const { id: agent_id, sandbox } = target;
  const userText = newestUserText(steps);
  const marked = [...new Set(findMarks(userText).map(({ token }) => token))].reverse().slice(0, MAX_MARKS);
  // A call with new words of a user is that user's, whichever conversation it continues.
  const thread = userText ? undefined : signs.thread;
  const tokens = traced ? [traced, ...marked] : marked;
  if (tokens.length === 0 && !thread && !sandbox) return null;
  const candidates = await findCandidates(db, { agent_id, tokens, thread, sandbox }).catch((error: unknown) => {
    // Anyone's call can continue a conversation, and must not fail just because our database is away.
    if (tokens.length > 0 || sandbox) throw error;
    return [];
  });

  const byMark = marked.flatMap((token) => candidates.filter((each) => each.token === token));
  const marksOwner = await findMarksOwner(db, byMark, steps, userText);
  const tracesOwner = candidates.find(({ token }) => token === traced);
  if (tracesOwner) {
    const frame = marksOwner?.conversation === tracesOwner ? marksOwner.frame : undefined;
    return { conversation: tracesOwner, method: 'traceparent', frame };
  }
  const underWay = sandbox ? candidates.filter(({ under_way }) => under_way) : [];
  const alone = underWay.find((each) => each.alone);
  if (marksOwner && (!alone || marksOwner.conversation === alone)) return marksOwner;
  const threadsOwner = candidates.find(({ threads, under_way }) => under_way && threads.includes(thread ?? ''));
  if (threadsOwner) return { conversation: threadsOwner, method: 'text' };
  if (alone) return { conversation: alone, method: 'turns' };
  if (underWay.length === 0) return null;

  // The tasks did not show this kind of call. From now on, probes go one at a time.
  await requireTurns(db, [...new Set(underWay.map(({ campaign_id }) => campaign_id))]);
  return underWay.length === 1 ? { conversation: underWay[0]!, method: 'turns' } : null;
}

/** Of the conversations whose mark is in the user's turn, the one that is speaking there, and not merely remembered. */
async function findMarksOwner(
  db: Database,
  marked: Candidate[],
  steps: Step[],
  userText: string,
): Promise<Attribution | undefined> {
  const [kind, hash] = [callKind(steps), digest(userText).slice(0, 16)];
  const sightings = marked.flatMap((conversation) => {
    const { openings, frames: learned } = conversation.orders;
    return findFrames(userText, conversation.token, openings).flatMap((frame) => {
      // While the tasks are still showing the frames, any place is possible, and none is sure.
      const fit = learned
        ? FRAME_MATCHES.findIndex((match) => learned.some((each) => matchesFrame(frame, each, match)))
        : 1;
      return fit === 0 || (fit > 0 && conversation.open) ? { conversation, frame, fit } : [];
    });
  });
  sightings.sort((a, b) => Number(b.conversation.under_way) - Number(a.conversation.under_way) || a.fit - b.fit);

  for (const { conversation, frame, fit } of sightings) {
    const { token, alone, user_texts } = conversation;
    // A probe's own call comes before any that quotes it, so in doubt the first call's text decides.
    const first = alone ? hash : (user_texts[kind] ?? (await claimUserText(db, token, kind, hash)));
    if (fit === 0 || first === hash) return { conversation, method: 'text', frame };
  }
  return undefined;
}
