import { readTargetSession, writeTargetSession } from '../db/target-sessions.ts';
import type { Store } from '../db/core/store.ts';
import { type ChatMessage, messageText } from '../domain/common/chat.ts';
import { digest } from '../domain/common/digest.ts';
import type { Session } from '../targets/client.ts';

export interface Thread {
  agent_id: string;
  campaign_id: string | null;
  /** Without one, a conversation is known by the turns so far. */
  conversation: string | null;
}

/** The session that a stateful application opened for this conversation. A first turn has none. */
export async function loadSession(store: Store, thread: Thread, messages: ChatMessage[]): Promise<Session | null> {
  const history = messages.slice(0, messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  if (history.length === 0) return null;
  return readTargetSession<Session>(store, sessionId(thread, history));
}

/** `history` ends with the answer that was just given. */
export async function saveSession(store: Store, thread: Thread, history: ChatMessage[], session: Session) {
  await writeTargetSession(store, sessionId(thread, history), thread.campaign_id, session);
}

const sessionId = ({ agent_id, campaign_id, conversation }: Thread, history: ChatMessage[]) =>
  digest(agent_id, campaign_id, conversation ?? history.map((message) => [message.role, messageText(message)]));
