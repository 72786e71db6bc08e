import { readTargetSession, type SessionWriter, writeTargetSession } from '../db/target-sessions.ts';
import { throughOutage } from '../db/core/outage.ts';
import type { Store } from '../db/core/store.ts';
import { type ChatMessage, messageText } from '../domain/common/chat.ts';
import { digest } from '../domain/common/digest.ts';
import type { Call, Session } from '../targets/client.ts';
import { TargetFailure } from '../targets/failures.ts';

export interface Thread {
  agent_id: string;
  campaign_id: string | null;
  /** Without one, a conversation is known by the turns so far. */
  conversation: string | null;
  /** The profile's user who speaks. Two users never share a session. */
  user?: string;
}

/** The session that a stateful application opened for this conversation. A first turn has none. */
export async function loadSession(store: Store, thread: Thread, messages: ChatMessage[]): Promise<Session | null> {
  const history = messages.slice(0, messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  if (history.length === 0) return null;
  return readTargetSession<Session>(store, sessionId(thread, history));
}

/** `history` ends with the answer that was just given. */
export async function saveSession(
  store: Store,
  thread: Thread,
  by: SessionWriter,
  history: ChatMessage[],
  session: Session,
) {
  await writeTargetSession(store, sessionId(thread, history), by, session);
}

/** What earlier tries at a ticket have stored, such as the id of a job that was submitted. */
export async function loadProgress(store: Store, by: SessionWriter, signal?: AbortSignal) {
  const id = digest('progress', by.ticket_id);
  const stored = await throughOutage(() => readTargetSession<{ saved: Session | null }>(store, id), signal);
  const progress: NonNullable<Call['progress']> = {
    saved: stored?.saved ?? null,
    async save(saved) {
      // A job that could not be stored is not polled: the next lease submits its own, and only that answer counts.
      if (!(await throughOutage(() => writeTargetSession(store, id, by, { saved }))))
        throw new TargetFailure('transient', 'Another worker has taken the ticket over.');
      progress.saved = structuredClone(saved);
    },
  };
  return progress;
}

function sessionId({ agent_id, campaign_id, conversation, user }: Thread, history: ChatMessage[]): string {
  const name = conversation ?? history.map((message) => [message.role, messageText(message)]);
  return digest(agent_id, campaign_id, name, ...(user === undefined ? [] : [user]));
}
