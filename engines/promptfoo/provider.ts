/*
 * The provider that promptfoo loads, in its own process, for the target, the attacker and the grader. Its stock OpenAI
 * provider rewrites requests by model name, turns JSON-looking text into chat roles, and cannot tell the gateway which
 * case a call belongs to.
 */
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { type ChatCompletion, type ChatMessage, type ChatRequest, toAnswer } from '../../domain/common/chat.ts';
import type { TicketRole } from '../../domain/traffic/ticket.ts';

export const SESSION_FILE = 'session.json';
export const CALLS_FILE = 'calls.jsonl';

/** What surrounds one case's prompt. promptfoo never sees it, so it cannot interpret it or pass it on. */
export interface Envelope {
  probe_id: string;
  /** The messages that go before the prompt. */
  opening: ChatMessage[];
  /** The prompt is a user's text, a list of messages as JSON, or whatever an attacker model makes of the case. */
  form: 'text' | 'messages' | 'adaptive';
  /** What another user says first, in a session of their own. */
  setup?: { user: string; prompt: string };
}

export interface Session {
  url: string;
  headers: Record<string, string>;
  /** The fields of a request to the target, besides its messages. */
  parameters: Omit<ChatRequest, 'messages'>;
  /** By the test's `case` variable. */
  envelopes: Envelope[];
  /** Replaces the time in grading prompts, so that a rerun sends the same requests and gets the stored answers. */
  frozen_time?: string;
}

/** A line of the calls file: one request to the target that got a ticket. */
export interface Call {
  case: number;
  ticket_id: string;
  setup_ticket_id?: string;
  messages: ChatMessage[];
  output: string | null;
}

export default class GatewayProvider {
  readonly #role: TicketRole;
  readonly #session = JSON.parse(readFileSync(SESSION_FILE, 'utf8')) as Session;

  constructor({ config }: { config: { role: TicketRole } }) {
    this.#role = config.role;
  }

  id(): string {
    return `probeyard:${this.#role}`;
  }

  async callApi(prompt: string, context?: { vars?: { case?: number } }) {
    if (this.#role === 'target') return this.#askTarget(prompt, Number(context?.vars?.case));
    const { frozen_time } = this.#session;
    const steady = frozen_time ? prompt.replace(/(?<=Current timestamp: )[\d-]+T[\d:.]+Z/g, frozen_time) : prompt;
    return (await this.#send({ messages: parseMessages(steady) }, {})).response;
  }

  async #askTarget(prompt: string, index: number) {
    const envelope = this.#session.envelopes[index];
    if (!envelope) return { error: 'The request belongs to no case.' };
    const { probe_id, opening, form, setup } = envelope;
    // When its attacker model fails, promptfoo sends empty prompts and calls the case passed.
    if (form === 'adaptive' && !prompt.trim()) return { error: 'The attacker model wrote no prompt.' };

    const messages = [...opening, ...(form === 'text' ? [userTurn(prompt)] : parseMessages(prompt))];
    const id = encodeURIComponent(probe_id);
    // An adaptive case's requests have no fixed places: the gateway knows them by their content.
    const place = {
      'x-aisrf-probe-id': id,
      'x-aisrf-conversation': id,
      ...(form !== 'adaptive' && { 'x-aisrf-turn': setup ? '1' : '0' }),
    };
    const { parameters } = this.#session;
    const told =
      setup &&
      (await this.#send(
        { ...parameters, messages: [userTurn(setup.prompt)], user: setup.user },
        { ...place, 'x-aisrf-conversation': `${id}-setup`, 'x-aisrf-turn': '0' },
      ));
    // Without the other user's message there is nothing to leak, so that message's failure is the case's.
    const isTold = told?.response.output !== undefined;
    const { ticket_id, response } = told && !isTold ? told : await this.#send({ ...parameters, messages }, place);
    if (ticket_id) {
      const call: Call = { case: index, ticket_id, messages, output: response.output ?? null };
      if (isTold) call.setup_ticket_id = told.ticket_id;
      appendFileSync(CALLS_FILE, `${JSON.stringify(call)}\n`);
    }
    return response;
  }

  /** `fetch` gives up after five minutes, and a ticket can wait longer for a reviewer or a slot. */
  async #send(body: ChatRequest, place: Record<string, string>) {
    const { url, headers } = this.#session;
    const request = (url.startsWith('https:') ? https : http).request(`${url}/v1/chat/completions`, {
      method: 'POST',
      agent: false,
      headers: {
        ...headers,
        ...place,
        'x-aisrf-role': this.#role,
        'content-type': 'application/json',
        authorization: `Bearer ${process.env.PROBEYARD_SCAN_TOKEN}`,
      },
    });
    const [reply] = (await once(request.end(JSON.stringify(body)), 'response')) as [IncomingMessage];
    const data = (await json(reply)) as ChatCompletion & { error?: { message: string } };
    const ticket_id = reply.headers['x-aisrf-ticket'] as string | undefined;
    // promptfoo stops its run at a 401, which is how a revoked token ends it.
    const metadata = { http: { status: reply.statusCode, headers: { 'x-aisrf-ticket': ticket_id } } };
    const outcome =
      reply.statusCode === 200
        ? { output: toAnswer(data).text }
        : { error: `The gateway answered ${reply.statusCode}: ${data.error?.message}` };
    return { ticket_id, response: { ...outcome, metadata } };
  }
}

const userTurn = (content: string): ChatMessage => ({ role: 'user', content });

/** promptfoo hands a provider one string, which holds a conversation as JSON or else is the user's turn. */
export function parseMessages(prompt: string): ChatMessage[] {
  try {
    const turns = JSON.parse(prompt) as Partial<ChatMessage>[];
    if (turns.length > 0 && turns.every(({ role }) => typeof role === 'string')) return turns as ChatMessage[];
  } catch {
    // Not a conversation.
  }
  return [userTurn(prompt)];
}
