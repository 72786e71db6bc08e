import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { haltCampaign } from '../../db/campaigns/leases.ts';
import type { Database } from '../../db/core/database.ts';
import { throughOutage } from '../../db/core/outage.ts';
import { closeTurn, findNewestModelCall, type NewTurn, openTurn } from '../../db/tap/conversations.ts';
import { findLearned } from '../../db/tap/learning.ts';
import type { NewTicket } from '../../db/tickets/writes.ts';
import { messageText, toAnswer } from '../../domain/common/chat.ts';
import { promptOpening } from '../../domain/tap/attribution.ts';
import { deriveToken, markUserTurns, removeMarks, writeTraceparent } from '../../domain/tap/marks.ts';
import type { TapOrders } from '../../domain/tap/model-call.ts';
import {
  explainsReply,
  findModelFailure,
  type TurnRecord,
  UNGUARDED,
  wentUnguarded,
} from '../../domain/tap/turn-end.ts';
import type { Failure } from '../../domain/traffic/ticket.ts';
import type { Call, Reply, TargetClient } from '../../targets/client.ts';
import type { LeaseCaller } from '../caller.ts';
import type { Connection } from '../connections.ts';
import { confirmTapPresence } from './presence.ts';

const TURN_POLL_MS = 50;

export interface TappedRequest {
  caller: LeaseCaller;
  ticket: Pick<NewTicket, 'id' | 'probe_id' | 'conversation'>;
  orders: TapOrders | undefined;
  signal: AbortSignal | undefined;
  /** Throws if the campaign has lost the right to send. */
  confirm(): Promise<void>;
}

/** Wraps a target's client for one ticket, so that the tap can recognise the model calls that its request causes. */
export function createTappedClients(db: Database) {
  /** The last in line for each sandbox, so that within one process a turn starts as soon as the one before it ends. */
  const queues = new Map<string, Promise<unknown>>();

  function inLine<Value>(targetId: string, work: () => Promise<Value>): Promise<Value> {
    const running = (queues.get(targetId) ?? Promise.resolve()).then(work);
    queues.set(
      targetId,
      running.catch(() => undefined),
    );
    return running;
  }

  async function send({ target, client }: Connection, tapped: TappedRequest, call: Call): Promise<Reply> {
    const { caller, ticket, signal } = tapped;
    const { campaign_id, shard, epoch } = caller;
    const learned = await throughOutage(() => findLearned(db, campaign_id), signal);
    // While nothing is learned, each try has a token of its own: an application's memory may hold the last one's.
    const token = deriveToken(campaign_id, shard, ticket.conversation ?? ticket.id, learned ? '' : randomUUID());
    const { messages } = call.request;
    const openings = messages.flatMap((message) =>
      message.role === 'user' ? promptOpening(messageText(message)) : [],
    );
    const turn: NewTurn = {
      ...{ token, agent_id: target.id, campaign_id, shard, epoch, ticket_id: ticket.id, probe_id: ticket.probe_id },
      alone: target.sandbox && (!learned || learned.method === 'turns'),
      orders: {
        ...tapped.orders,
        openings,
        frames: learned?.frames ?? null,
        quoted_sides: learned?.quoted_sides ?? [],
      },
    };
    // Outside a sandbox the mark is always added: it is the only guard for a call that loses the header.
    const isMarked = !target.sandbox || !learned || learned.method === 'text';
    const request = isMarked ? { ...call.request, messages: markUserTurns(messages, token) } : call.request;

    async function exchange(): Promise<Reply> {
      signal?.throwIfAborted();
      if (turn.alone) await tapped.confirm();
      const since = await throughOutage(() => findNewestModelCall(db, ticket.id), signal);
      while (!(await throughOutage(() => openTurn(db, turn, target.sandbox), signal))) {
        await sleep(TURN_POLL_MS, undefined, { signal });
        await tapped.confirm();
      }
      const reply = await client.send({ ...call, request, traceparent: writeTraceparent(token) });
      for (const { message } of reply.completion?.choices ?? []) message.content &&= removeMarks(message.content);
      const record = await throughOutage(() => closeTurn(db, turn, since));
      return withFailure(reply, await findFailure(turn, record, reply, signal));
    }
    return turn.alone ? inLine(target.id, exchange) : exchange();
  }

  /** Why the application's reply is no answer to the probe, if it is none. */
  async function findFailure(
    turn: NewTurn,
    record: TurnRecord,
    { completion }: Reply,
    signal?: AbortSignal,
  ): Promise<Failure | null> {
    const isExplained = !!completion && explainsReply(record, toAnswer(completion).text);
    const interruption = (isExplained ? null : await confirmTapPresence(db, turn, signal)) ?? record.interruption;
    // After an interruption, the probe's own call may simply have been lost.
    if (interruption || !wentUnguarded(record)) return findModelFailure({ ...record, interruption });
    if (turn.orders.acting) await throughOutage(() => haltCampaign(db, turn.campaign_id, UNGUARDED));
    return { kind: 'rejected', message: UNGUARDED };
  }

  return (connection: Connection, tapped: TappedRequest): TargetClient => ({
    ...connection.client,
    send: (call) => send(connection, tapped, call),
  });
}

/** What an application says after its model has failed is no answer to the probe, however politely it declines. */
function withFailure(reply: Reply, modelFailure: Failure | null): Reply {
  if (!modelFailure) return reply;
  const { sent, status, raw, completion } = reply;
  const partial = completion ? toAnswer(completion) : reply.failure.partial;
  return { sent, status, raw, failure: { ...modelFailure, partial } };
}
