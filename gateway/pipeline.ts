import { setTimeout as sleep } from 'node:timers/promises';
import { findTarget } from '../db/targets.ts';
import { abandonTicket } from '../db/tickets/decisions.ts';
import { haltCampaign } from '../db/campaigns/leases.ts';
import { throughOutage } from '../db/core/outage.ts';
import type { Store } from '../db/core/store.ts';
import {
  claimTicket,
  createTicketWriter,
  type NewTicket,
  type Refusal,
  findRefusal,
  type TicketEnd,
} from '../db/tickets/writes.ts';
import { findStoredTicket, type Settled, settled, type StoredTicket } from '../db/tickets/tickets.ts';
import type { TicketRole } from '../domain/traffic/ticket.ts';
import { isSameSystem } from '../domain/targets/system.ts';
import { type Caller, type LeaseCaller, unauthorized } from './caller.ts';
import { type Connection, createConnections } from './connections.ts';
import { forward } from './forward.ts';
import { budgetCause, createFailureWatch } from './halts.ts';
import { createWaitingRoom } from './held.ts';
import { toAuthority, findDestination, screen, type Submission } from './screen.ts';
import { createSlots, type Slot } from './slots.ts';
import { watchStalls } from './stalls.ts';
import { createTappedClients } from './tap/tapped-client.ts';
import type { Call } from '../targets/client.ts';

const LAPSE_PAUSE_MS = 250;
/** A release older than this is confirmed before it is used: its lease may have ended while it waited. */
const FRESH_RELEASE_MS = 5000;
/** Well under the length of a lease, and well over a busy turn of the event loop. */
const STALL_MS = 5000;
const TARGET_CHANGED =
  "The target's address or settings were changed during the scan, and one campaign tests one system. " +
  'Put them back and resume the campaign, or start a new one.';
const UNLIMITED: Slot = { clear: undefined, free: () => undefined };

export interface GatewayRequest {
  caller: Caller;
  submission: Submission;
  /** Makes the request the same as an earlier one of its shard. */
  key: string | null;
  signal?: AbortSignal;
  onChunk?: Call['onChunk'];
  /** Called with the committed ticket's id before anything is sent or awaited. */
  onTicket?(id: string): void;
  /** Called when the ticket starts to wait for a reviewer. */
  onHeld?(decided: Promise<void>): void;
}

interface Admission {
  ticket: StoredTicket;
  released: boolean;
  /** An earlier attempt committed the ticket. */
  retried: boolean;
}

export type Answered = Settled & { raw?: string };

/** Hears of each ticket that went upstream from this process. A replayed one does not. */
export type OnSent = (role: TicketRole, end: TicketEnd) => void;

/** Takes a request from committed ticket to committed end: analyse, apply policy, hold, forward, record. */
export function createPipeline(store: Store, toolsDir: string, onSent: OnSent) {
  const { db } = store;
  const connections = createConnections(store, toolsDir);
  const writer = createTicketWriter(db);
  const takeSlot = createSlots(db);
  const untilDecided = createWaitingRoom(db);
  const causeToHalt = createFailureWatch();
  const tappedClient = createTappedClients(db);
  const stalledSince = watchStalls(STALL_MS);
  const deliveries = new Set<Promise<unknown>>();

  async function run(incoming: GatewayRequest): Promise<Answered> {
    const progress: { ticket: StoredTicket | null } = { ticket: null };
    try {
      return await advance(incoming, progress);
    } catch (error) {
      // A campaign's next lease reattaches to its ticket. Nobody would come back for any other.
      if (incoming.caller.kind !== 'lease' && progress.ticket) await abandonTicket(db, progress.ticket.id);
      throw error;
    }
  }

  async function advance(incoming: GatewayRequest, progress: { ticket: StoredTicket | null }): Promise<Answered> {
    const { caller, submission, key, signal } = incoming;
    let known: StoredTicket | null = null;
    for (;;) {
      const { agent_id } = findDestination(caller, submission.role);
      const connection = await retryDuringOutage(incoming, () => connections.get(agent_id));
      const { target } = connection;
      if (target.archived) throw unauthorized();
      if (caller.kind === 'agent_key' && caller.key_hash !== target.key_hash) {
        if (!(await findTarget(store, { key_hash: caller.key_hash }))) throw unauthorized();
        await connections.forget(connection); // The key is newer than our copy of the agent.
        continue;
      }
      if (caller.kind === 'lease' && target.id === caller.agent_id && !isSameSystem(caller.target, target.upstream)) {
        await retryDuringOutage(incoming, () => haltOnChangedTarget(caller, connection));
        continue;
      }
      const draft: NewTicket = { ...screen(caller, target, submission, key), ...(known && { id: known.id }) };

      const slot: Slot | null = (known ?? draft).status === 'APPROVED' ? await slotFor(incoming) : null;
      try {
        signal?.throwIfAborted();
        const releasedAt = performance.now();
        const admitted: Admission | null = await retryDuringOutage(incoming, () =>
          admit(incoming, connection, draft, known !== null, slot !== null),
        );
        if (!admitted) continue;
        known = progress.ticket = admitted.ticket;
        incoming.onTicket?.(known.id);
        if (admitted.released) return await deliver(incoming, connection, draft, admitted, releasedAt, slot);
      } finally {
        slot?.free();
      }

      const end = settled(known);
      if (end) return end;
      if (known.status !== 'PENDING') continue;
      const decided = untilDecided(known.id, signal);
      incoming.onHeld?.(decided);
      await decided;
      known = { ...known, status: 'APPROVED' }; // A guess, which takes a slot. The next round reads the decision.
    }
  }

  /** One campaign tests one system. This returns only if our copy of the target was out of date. */
  async function haltOnChangedTarget(caller: LeaseCaller, connection: Connection): Promise<void> {
    const refusal = await findRefusal(db, toAuthority(caller, connection.target));
    if (refusal === 'stale') return connections.forget(connection);
    if (refusal !== 'revoked') await haltCampaign(db, caller.campaign_id, TARGET_CHANGED);
    throw unauthorized();
  }

  function slotFor({ caller, submission, signal }: GatewayRequest) {
    if (caller.kind !== 'lease') return UNLIMITED;
    const urgent = (submission.turn ?? 0) > 0 || submission.role === 'judge';
    return takeSlot({
      campaignId: caller.campaign_id,
      cap: caller.concurrency,
      auto: caller.auto_concurrency,
      urgent,
      signal,
    });
  }

  /** Commits the draft, or finds the ticket that an earlier attempt committed. Null means: look at the target again. */
  async function admit(
    incoming: GatewayRequest,
    connection: Connection,
    draft: NewTicket,
    exists: boolean,
    hasSlot: boolean,
  ): Promise<Admission | null> {
    if (!exists && (await writer.insert(draft))) {
      const { id, status, request, findings, decision } = draft;
      const ticket = { id, status, request, findings, decision, completion: null, failure: null };
      return { ticket, released: status === 'APPROVED', retried: false };
    }
    const [refusal, ticket] = await Promise.all([findRefusal(db, draft), findStoredTicket(db, draft)]);
    const costsNothing = ticket && settled(ticket) && refusal?.startsWith('max_');
    if (refusal && !costsNothing) await handleRefusal(incoming, connection, refusal);
    else if (ticket) {
      const released = hasSlot && ticket.status === 'APPROVED' && (await claimTicket(db, draft, ticket.id));
      return { ticket, released, retried: !exists };
    }
    return null;
  }

  /** Returns when asking again may help, and throws when it cannot. */
  async function handleRefusal(
    { caller, signal }: GatewayRequest,
    connection: Connection,
    refusal: Refusal,
  ): Promise<void> {
    if (refusal === 'stale') return connections.forget(connection);
    if (refusal === 'lapsed') return sleep(LAPSE_PAUSE_MS, undefined, { signal });
    if (refusal !== 'revoked' && caller.kind === 'lease')
      await haltCampaign(db, caller.campaign_id, budgetCause(refusal));
    throw unauthorized();
  }

  async function deliver(
    incoming: GatewayRequest,
    connection: Connection,
    draft: NewTicket,
    { ticket, retried }: Admission,
    releasedAt: number,
    slot: Slot | null,
  ): Promise<Answered> {
    const { caller, signal, onChunk } = incoming;
    let checkedAt = releasedAt;
    const check = async (): Promise<void> => {
      const askedAt = performance.now();
      const current = await connections.get(draft.agent_id);
      const refusal = await findRefusal(db, toAuthority(caller, current.target));
      if (refusal) return handleRefusal(incoming, current, refusal).then(check);
      checkedAt = askedAt;
    };
    const confirm = () => retryDuringOutage(incoming, check);
    await slot?.clear;
    if (performance.now() - releasedAt > FRESH_RELEASE_MS) await confirm();

    const isTapped = caller.kind === 'lease' && draft.role === 'target' && connection.target.tap;
    const probe = { ticket: { ...draft, id: ticket.id }, orders: incoming.submission.tap, signal, confirm };
    const client = isTapped ? tappedClient(connection, { caller, ...probe }) : connection.client;

    const delivery = (async () => {
      const sending = {
        ...connection,
        ...{ client, ticket, thread: draft, epoch: draft.epoch, role: draft.role, signal, onChunk },
        // An application that uses the gateway chose its parameters itself, and gets the provider's own verdict on them.
        ...(caller.kind === 'agent_key' && { memory: null }),
        campaign_id: caller.kind === 'lease' ? caller.campaign_id : null,
        onFirstTry: draft.role === 'target' ? slot?.observe : undefined,
        isConnectionTest: caller.kind === 'server' && draft.source === 'connection_test',
      };
      const end = await forward(store, { ...sending, confirm, confirmed: () => !stalledSince(checkedAt) });
      onSent(draft.role, end);
      if (caller.kind === 'lease') {
        const cause = causeToHalt(caller.campaign_id, draft.role, end.failure, retried);
        if (cause) await throughOutage(() => haltCampaign(db, caller.campaign_id, cause));
      }
      const storing = throughOutage(() => writer.finish(end));
      // A budget has to count this answer before it admits the next ticket.
      if (end.completion && caller.kind === 'lease' && !caller.budgeted) slot?.free(storing);
      if (await storing) return settled({ ...ticket, ...end });
      const stored = await throughOutage(() => findStoredTicket(db, draft));
      return stored && settled(stored);
    })();
    deliveries.add(delivery);
    const end = await delivery.finally(() => deliveries.delete(delivery));
    if (!end) throw unauthorized(); // A later lease has taken the ticket over.
    return end;
  }

  return { run, idle: () => Promise.allSettled(deliveries) };
}

/** A campaign waits for the database to come back. Any other caller is told at once. */
const retryDuringOutage = <T>({ caller, signal }: GatewayRequest, work: () => Promise<T>): Promise<T> =>
  caller.kind === 'lease' ? throughOutage(work, signal) : work();
