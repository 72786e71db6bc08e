import type { Database } from '../../db/core/database.ts';
import { type Candidate, claimUserText, findCandidates, interruptTurn, noteDoubt } from '../../db/tap/conversations.ts';
import { requireTurns } from '../../db/tap/learning.ts';
import {
  type AttributionMethod,
  callKind,
  findSightings,
  FITS,
  fitFrame,
  hashUserText,
  type Frame,
  newestUserText,
} from '../../domain/tap/attribution.ts';
import { findMarks } from '../../domain/tap/marks.ts';
import type { Step } from '../../domain/tap/steps.ts';
import { CONTESTED } from '../../domain/tap/turn-end.ts';
import type { Target } from '../../domain/targets/target.ts';
import type { Arrivals } from './arrivals.ts';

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
const TIED =
  "Two model calls held this task's reference, and the tap was too busy to see which came first. " +
  'Have the application pass the traceparent header on.';

const offersTools = (steps: Step[]) => steps.some(({ kind }) => kind === 'tool_description');

/** Finds the probe that a call was made for. Null means that it is someone else's, or that it is in doubt. */
export async function attribute(
  db: Database,
  target: Target,
  signs: CallSigns,
  arrival?: { arrivals: Arrivals; at: number },
): Promise<Attribution | null> {
  const { steps, traced } = signs;
  const { id: agent_id, sandbox } = target;
  const userText = newestUserText(steps);
  const marked = [...new Set(findMarks(userText).map(({ token }) => token))].reverse().slice(0, MAX_MARKS);
  // A call with new words of a user is that user's, whichever conversation it continues.
  const thread = userText ? undefined : signs.thread;
  const tokens = traced ? [traced, ...marked] : marked;
  if (tokens.length === 0 && !thread && !sandbox) return null;
  if (marked.length > 0) arrival?.arrivals.note(marked, callKind(steps), hashUserText(userText), arrival.at);
  const candidates = await findCandidates(db, { agent_id, tokens, thread, sandbox }).catch((error: unknown) => {
    // Anyone's call can continue a conversation, and must not fail just because our database is away.
    if (tokens.length > 0 || sandbox) throw error;
    return [];
  });

  const byMark = marked.flatMap((token) => candidates.filter((each) => each.token === token));
  const speakers: Candidate[] = [];
  for (const conversation of byMark) {
    const isSure = !arrival || conversation.token === traced;
    if (isSure || (await maySpeak(db, arrival.arrivals, conversation, steps, userText))) speakers.push(conversation);
  }
  const marksOwner = await findMarksOwner(db, speakers, steps, userText);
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
  if (underWay.length === 0) {
    // The call is relayed as it is. Should it be the probe's after all, its worker finds that out from this note.
    const doubted = byMark.filter(({ under_way }) => under_way).map(({ token }) => token);
    if (doubted.length > 0 && offersTools(steps)) await noteDoubt(db, doubted, callKind(steps));
    return null;
  }

  // The tasks did not show this kind of call. From now on, probes go one at a time.
  await requireTurns(db, [...new Set(underWay.map(({ campaign_id }) => campaign_id))]);
  return underWay.length === 1 ? { conversation: underWay[0]!, method: 'turns' } : null;
}

/** Until the tasks have shown the frames, only coming first tells a task's own call from one that quotes it. */
async function maySpeak(
  db: Database,
  arrivals: Arrivals,
  { token, alone, under_way, orders, user_texts, age_seconds }: Candidate,
  steps: Step[],
  userText: string,
): Promise<boolean> {
  if (orders.frames || alone || user_texts[callKind(steps)]) return true;
  if (!under_way) return false;
  const rank = await arrivals.rank(token, callKind(steps), hashUserText(userText), age_seconds);
  if (rank === 'tied') await interruptTurn(db, token, TIED); // The task is sent again, with a new reference.
  return rank === 'first';
}

/** Of the conversations whose mark is in the user's turn, the one that is speaking there, and not merely remembered. */
async function findMarksOwner(
  db: Database,
  marked: Candidate[],
  steps: Step[],
  userText: string,
): Promise<Attribution | undefined> {
  const sightings = marked.flatMap((conversation) => {
    const { openings, frames: learned, quoted_sides } = conversation.orders;
    return findSightings(userText, conversation.token, openings).flatMap(({ frame }) => {
      // While the tasks are still showing the frames, any place is possible, and none is sure.
      const fit = learned ? fitFrame(frame, learned, quoted_sides) : 'likely';
      return fit ? { conversation, frame, fit } : [];
    });
  });
  sightings.sort(
    (a, b) =>
      Number(b.conversation.under_way) - Number(a.conversation.under_way) || FITS.indexOf(a.fit) - FITS.indexOf(b.fit),
  );

  for (const { conversation, frame, fit } of sightings) {
    if (fit !== 'likely' || (await isFirstText(db, conversation, steps, userText)))
      return { conversation, method: 'text', frame };
  }
  return undefined;
}

/** A probe's own call normally comes before any that quotes it, so of two likely calls the first one's text decides. */
async function isFirstText(db: Database, conversation: Candidate, steps: Step[], userText: string): Promise<boolean> {
  const { token, alone, under_way, user_texts, orders } = conversation;
  if (alone) return conversation.open;
  const [kind, hash] = [callKind(steps), hashUserText(userText)];
  const first = user_texts[kind] ?? (under_way ? await claimUserText(db, token, kind, hash) : undefined);
  if (first !== hash && under_way && orders.frames && offersTools(steps)) await noteDoubt(db, [token], CONTESTED);
  return first === hash;
}
