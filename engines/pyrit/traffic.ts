import type { ChatMessage, ChatRequest } from '../../domain/common/chat.ts';
import { whyUnanswered } from '../../domain/grading/grade-tickets.ts';
import type { Script } from '../../domain/probes/script.ts';
import type { SettledTicket, TicketRole } from '../../domain/traffic/ticket.ts';
import type { Handlers } from '../../runtime/python/bridge.ts';
import type { RunContext, Submission } from '../engine.ts';
import type { SelectionSpec } from '../selection.ts';
import type { Config } from './options.ts';
import type { Callbacks, Pyrit, Reply, PyritMessage } from './process.ts';

export type Context = RunContext<Config, SelectionSpec>;

/** One attack on one probe. */
export interface Attempt {
  context: Context;
  pyrit: Pyrit;
  script: Script;
  /** The chain that its last user turn goes through. */
  converters: string[];
  /** Called as each request leaves PyRIT. */
  onRequest: () => void;
}

/** How an attack's requests become tickets, and what PyRIT hears back. An attack makes one request at a time. */
export interface Route {
  place(role: TicketRole, messages: PyritMessage[]): Omit<Submission, 'role' | 'probe_id'>;
  hear(role: TicketRole, ticket: SettledTicket): Reply | Promise<Reply>;
}

/** Ends an attack whose request got no answer. PyRIT would try again, and a reviewer's denial must be final. */
export class Unanswered extends Error {
  readonly role: TicketRole;
  readonly ticket: SettledTicket;

  constructor(role: TicketRole, ticket: SettledTicket) {
    super(`The ${role} gave no answer. ${whyUnanswered(ticket)}`);
    this.role = role;
    this.ticket = ticket;
  }
}

export function toReply(role: TicketRole, ticket: SettledTicket): Reply {
  if (!ticket.answer) throw new Unanswered(role, ticket);
  return { text: ticket.answer.text.toWellFormed(), filtered: false };
}

export function trafficHandlers({ context, script, onRequest }: Attempt, route: Route): Handlers<Callbacks> {
  const { probe_id } = script.identity;
  return {
    async send({ role, messages }) {
      onRequest();
      return route.hear(role, await context.submit({ ...route.place(role, messages), role, probe_id }));
    },

    address({ messages }) {
      onRequest();
      const { request, turn, conversation = '' } = route.place('target', messages);
      const headers = {
        ...context.gateway.headers,
        'X-AISRF-Probe-Id': encodeURIComponent(probe_id),
        'X-AISRF-Turn': String(turn),
        'X-AISRF-Conversation': encodeURIComponent(conversation).slice(-1000),
      };
      return Promise.resolve({ body: wellFormed(request), headers });
    },

    async receive({ ticket_id, outcome }) {
      const ticket = ticket_id && (await context.stored.findSettledTicket(ticket_id));
      context.signal.throwIfAborted();
      if (!ticket)
        throw new Error(`PyRIT got no finished ticket from the gateway at ${context.gateway.url}: ${outcome}`);
      return route.hear('target', ticket);
    },
  };
}

export function targetRequest({ campaign }: Context, messages: ChatMessage[], tools?: Script['tools']): ChatRequest {
  const { model, config } = campaign;
  return {
    ...(model && { model }),
    max_tokens: config.max_tokens,
    ...config.extra_body,
    messages,
    ...(tools && { tools }),
  };
}

/** PyRIT cannot hash, store or post half a surrogate pair. */
const wellFormed = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? part.toWellFormed() : part)));
