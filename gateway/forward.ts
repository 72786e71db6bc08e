import { setTimeout as sleep } from 'node:timers/promises';
import { reserveSend } from '../db/limits.ts';
import { throughOutage } from '../db/outage.ts';
import type { Store } from '../db/store.ts';
import { recordTries, type TicketEnd } from '../db/ticket-writes.ts';
import type { StoredTicket } from '../db/tickets.ts';
import type { Agent } from '../domain/agent.ts';
import { analyseAnswer } from '../domain/analysis/analyse.ts';
import { answerOf, assistantTurn } from '../domain/chat.ts';
import { messageOf } from '../domain/errors.ts';
import type { Failure, UpstreamTry } from '../domain/ticket.ts';
import type { Connection } from './connections.ts';
import { loadSession, saveSession, type Thread } from './sessions.ts';
import type { Call, Reply } from './targets/adapter.ts';

const FIRST_BACKOFF_MS = 500;
const MAX_WAIT_MS = 60_000;
const MAX_CAMPAIGN_WAIT_MS = 86_400_000;

export interface Delivery extends Connection {
  ticket: Pick<StoredTicket, 'id' | 'request' | 'findings'>;
  thread: Thread;
  /** The lease's epoch, for a campaign's ticket. */
  epoch: number | null;
  /** Ends a wait. It never ends a request that is on the wire, whose answer has been paid for. */
  signal: AbortSignal | undefined;
  onChunk: Call['onChunk'];
  /** Throws if the caller has lost the right to send while it waited. */
  confirm(): Promise<void>;
  /** False when the process has stood still since that right was last checked. */
  confirmed(): boolean;
}

/** Sends a released ticket upstream, within the agent's rate limit and retries. `raw` is the start of the last reply. */
export async function forward(store: Store, delivery: Delivery): Promise<TicketEnd & { raw?: string }> {
  const { ticket, epoch } = delivery;
  const tries: UpstreamTry[] = [];
  try {
    return endOf(delivery, await sendWithRetries(store, delivery, tries), tries);
  } catch (error) {
    // A campaign's ticket stays open for the next lease. Nobody comes back for any other.
    if (epoch === null) return endOf(delivery, { failure: { kind: 'transient', message: messageOf(error) } }, tries);
    if (tries.length > 0) await recordTries(store.db, ticket.id, tries).catch(() => undefined);
    throw error;
  }
}

async function sendWithRetries(store: Store, delivery: Delivery, tries: UpstreamTry[]): Promise<Partial<Reply>> {
  const { agent, target, ticket, thread, signal } = delivery;
  const { request } = ticket;
  const session = target.stateful
    ? await throughOutage(() => loadSession(store, thread, request.messages), signal)
    : null;
  let streaming = false;
  const relay = delivery.onChunk;
  const onChunk = relay && ((chunk: object) => ((streaming = true), relay(chunk)));

  for (;;) {
    const wait = await rateLimitWait(store, delivery);
    if (wait === null) return { failure: overLimit(agent) };
    if (wait > 0) await sleep(wait, undefined, { signal });
    if (wait > 0 || tries.length > 0) await delivery.confirm();

    const { started, reply } = await sendConfirmed(delivery, { request, session, onChunk });
    const { failure, completion, status } = reply;
    const duration_ms = Date.now() - started.getTime();
    tries.push({ started_at: started.toISOString(), duration_ms, status, failure: failure?.kind });

    if (completion && reply.session) {
      const [history, opened] = [[...request.messages, assistantTurn(answerOf(completion))], reply.session];
      await throughOutage(() => saveSession(store, thread, history, opened));
    }
    const pause = failure && !streaming && tries.length <= agent.max_retries ? backoff(failure, tries.length) : null;
    if (pause === null) return reply;
    await sleep(pause, undefined, { signal });
  }
}

/** A process can be frozen past its lease while it connects or fetches a token. What it then withholds is no try. */
async function sendConfirmed(delivery: Delivery, call: Call): Promise<{ started: Date; reply: Reply }> {
  for (;;) {
    while (!delivery.confirmed()) await delivery.confirm();
    const started = new Date();
    let left = true;
    const reply = await delivery.target.send({ ...call, mayLeave: () => (left = delivery.confirmed()) });
    if (left) return { started, reply };
  }
}

function rateLimitWait({ db }: Store, { agent, epoch, signal }: Delivery): Promise<number | null> | number {
  const perMinute = agent.rate_limit?.requests_per_minute;
  const patience = epoch === null ? MAX_WAIT_MS : MAX_CAMPAIGN_WAIT_MS;
  return perMinute ? throughOutage(() => reserveSend(db, agent.id, perMinute, patience), signal) : 0;
}

const overLimit = (agent: Agent): Failure => ({
  kind: 'transient',
  status: 429,
  message: `The agent's rate limit of ${agent.rate_limit?.requests_per_minute} requests a minute is booked a minute ahead.`,
});

/** Null when trying again would not help, or the provider asks for more than a minute. */
function backoff({ kind, retry_after_ms }: Failure, tried: number): number | null {
  if (kind !== 'transient' && kind !== 'unreachable') return null;
  if (retry_after_ms !== undefined) return retry_after_ms <= MAX_WAIT_MS ? retry_after_ms : null;
  return Math.min(FIRST_BACKOFF_MS * 2 ** (tried - 1), MAX_WAIT_MS / 2) * (0.75 + Math.random() / 2);
}

function endOf({ agent, ticket, epoch }: Delivery, reply: Partial<Reply>, tries: UpstreamTry[]) {
  const { sent, completion = null, failure = null, raw } = reply;
  const usage = completion?.usage ?? ('usage' in reply ? reply.usage : undefined);
  const [prompt_tokens, completion_tokens] = [usage?.prompt_tokens, usage?.completion_tokens].map((count) =>
    Number.isInteger(count) ? Math.min(Math.max(count ?? 0, 0), 1e9) : 0,
  ) as [number, number];
  const { input_per_million = 0, output_per_million = 0 } = agent.prices ?? {};
  const unchanged = sent?.body === ticket.request || JSON.stringify(sent?.body) === JSON.stringify(ticket.request);
  const asked = ticket.findings.filter(({ side }) => side === 'prompt');
  return {
    id: ticket.id,
    epoch,
    status: completion ? ('COMPLETED' as const) : ('FAILED' as const),
    findings: completion ? [...asked, ...analyseAnswer(answerOf(completion))] : asked,
    sent: sent ? { ...sent, body: unchanged ? undefined : sent.body } : null,
    completion,
    failure,
    failure_kind: failure?.kind ?? null,
    tries,
    prompt_tokens,
    completion_tokens,
    cost: (prompt_tokens * input_per_million + completion_tokens * output_per_million) / 1e6,
    raw,
  };
}
