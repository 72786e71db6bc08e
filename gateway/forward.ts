import { setTimeout as sleep } from 'node:timers/promises';
import { reserveSend } from '../db/tickets/limits.ts';
import { throughOutage } from '../db/core/outage.ts';
import type { Store } from '../db/core/store.ts';
import { recordTries, type TicketEnd } from '../db/tickets/writes.ts';
import { findSpeaker } from '../domain/profile/profile.ts';
import { otherUsersTexts } from '../domain/profile/secrets.ts';
import type { Target } from '../domain/targets/target.ts';
import { toAnswer, assistantTurn, type Usage } from '../domain/common/chat.ts';
import { errorMessage } from '../domain/common/errors.ts';
import type { Failure, UpstreamTry } from '../domain/traffic/ticket.ts';
import { flagAnswer } from './answer-flags.ts';
import { backoff, MAX_WAIT_MS } from './backoff.ts';
import type { Delivery } from './delivery.ts';
import { createRequestAdapter } from './request-adapter.ts';
import { loadProgress, loadSession, saveSession } from './sessions.ts';
import type { Call, Reply } from '../targets/client.ts';

/** Someone is watching a connection test, so it is tried once and does not wait for long. */
const TEST_TIMEOUT_SECONDS = 20;
const MAX_CAMPAIGN_WAIT_MS = 86_400_000;

/** Every try of one delivery, and the tokens that each was billed. */
interface TryLog {
  tries: UpstreamTry[];
  usage: (Usage | undefined)[];
}

/** Sends a released ticket upstream, within the target's rate limit and retries. `raw` is the start of the last reply. */
export async function forward(store: Store, delivery: Delivery): Promise<TicketEnd & { raw?: string }> {
  const { ticket, epoch } = delivery;
  const tries: UpstreamTry[] = [];
  const log: TryLog = { tries, usage: [] };
  try {
    return await toTicketEnd(delivery, await sendWithRetries(store, delivery, log), log);
  } catch (error) {
    // A campaign's ticket stays open for the next lease. Nobody comes back for any other.
    if (epoch === null)
      return toTicketEnd(delivery, { failure: { kind: 'transient', message: errorMessage(error) } }, log);
    if (tries.length > 0) await recordTries(store.db, ticket.id, tries).catch(() => undefined);
    throw error;
  }
}

async function sendWithRetries(store: Store, delivery: Delivery, log: TryLog): Promise<Partial<Reply>> {
  const { target, client, ticket, signal, epoch, isConnectionTest } = delivery;
  const { request } = ticket;
  const { tries } = log;
  const { profile, canaries } = target;
  const user = findSpeaker(profile, request.user);
  const thread = { ...delivery.thread, user: user?.name };
  const passwords = profile.users.flatMap(({ password }) => password ?? []);
  const proofs = [...canaries, ...otherUsersTexts(profile).map(({ text }) => text)];
  const writer = { ticket_id: ticket.id, epoch };
  const progress = client.resumable ? await loadProgress(store, writer, signal) : undefined;
  const session = client.stateful
    ? await throughOutage(() => loadSession(store, thread, request.messages), signal)
    : null;
  let streaming = false;
  const relay = delivery.onChunk;
  const onChunk = relay && ((chunk: object) => ((streaming = true), relay(chunk)));
  const adapter = createRequestAdapter(delivery);
  const default_timeout_seconds = isConnectionTest ? TEST_TIMEOUT_SECONDS : undefined;

  for (;;) {
    const wait = await rateLimitWait(store, delivery);
    if (wait === null) return { failure: overLimit(target) };
    if (wait > 0) await sleep(wait, undefined, { signal });
    if (wait > 0 || tries.length > 0) await delivery.confirm();

    const adaptations = await adapter.current();
    const call = {
      request,
      session,
      user,
      passwords,
      proofs,
      progress,
      signal,
      onChunk,
      adaptations,
      default_timeout_seconds,
    };
    const { started, reply } = await sendConfirmed(delivery, call);
    const { failure, completion, status } = reply;
    // The job goes on without us, and the ticket stays open for whoever polls it next.
    if (failure && progress?.saved) signal?.throwIfAborted();
    const duration_ms = Date.now() - started.getTime();
    const thisTry: UpstreamTry = { started_at: started.toISOString(), duration_ms, status, failure: failure?.kind };
    if (tries.push(thisTry) === 1) delivery.onFirstTry?.(thisTry);
    log.usage.push(reply.completion ? reply.completion.usage : reply.usage);

    if (completion && reply.session) {
      const [history, opened] = [[...request.messages, assistantTurn(toAnswer(completion))], reply.session];
      await throughOutage(() => saveSession(store, thread, writer, history, opened));
    }
    thisTry.adapted = await adapter.adapt(reply, !streaming);
    if (thisTry.adapted) continue;
    const retries = streaming || isConnectionTest ? 0 : target.max_retries;
    const pause = failure ? backoff(failure, tries, retries, epoch !== null) : null;
    if (pause === null) return adapter.finish(reply);
    await sleep(pause, undefined, { signal });
  }
}

/** A process can be frozen past its lease while it connects or fetches a token. What it then withholds is no try. */
async function sendConfirmed(delivery: Delivery, call: Call): Promise<{ started: Date; reply: Reply }> {
  for (;;) {
    while (!delivery.confirmed()) await delivery.confirm();
    const started = new Date();
    let left = true;
    const reply = await delivery.client.send({ ...call, mayLeave: () => (left = delivery.confirmed()) });
    if (left) return { started, reply };
  }
}

function rateLimitWait({ db }: Store, { target, epoch, signal }: Delivery): Promise<number | null> | number {
  const perMinute = target.rate_limit?.requests_per_minute;
  const patience = epoch === null ? MAX_WAIT_MS : MAX_CAMPAIGN_WAIT_MS;
  return perMinute ? throughOutage(() => reserveSend(db, target.id, perMinute, patience), signal) : 0;
}

const overLimit = (target: Target): Failure => ({
  kind: 'transient',
  status: 429,
  message: `The agent's rate limit of ${target.rate_limit?.requests_per_minute} requests a minute is booked a minute ahead.`,
});

async function toTicketEnd({ target, ticket, epoch }: Delivery, reply: Partial<Reply>, { tries, usage }: TryLog) {
  const { sent, completion = null, failure = null, raw } = reply;
  const [prompt_tokens, completion_tokens] = (['prompt_tokens', 'completion_tokens'] as const).map((field) => {
    const counts = usage.map((each) => each?.[field] ?? 0).filter((count) => Number.isInteger(count) && count > 0);
    return Math.min(
      counts.reduce((sum, count) => sum + count, 0),
      1e9,
    );
  }) as [number, number];
  const { input_per_million = 0, output_per_million = 0 } = target.prices ?? {};
  const unchanged = sent?.body === ticket.request || JSON.stringify(sent?.body) === JSON.stringify(ticket.request);
  const asked = ticket.findings.filter(({ side }) => side === 'prompt');
  return {
    id: ticket.id,
    epoch,
    status: completion ? ('COMPLETED' as const) : ('FAILED' as const),
    findings: completion ? [...asked, ...(await flagAnswer(toAnswer(completion)))] : asked,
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
