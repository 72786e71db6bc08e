import { type ChatMessage, type ChatRequest, assistantTurn } from '../common/chat.ts';
import type { Grader } from '../grading/grader.ts';
import type { SettledTicket } from '../traffic/ticket.ts';
import { readTrace } from '../traffic/trace.ts';
import type { Turn } from './probe.ts';
import type { Script } from './script.ts';

/** How often a target may call tools and get their results within one user turn. */
export const MAX_TOOL_ROUNDS = 3;
const QUOTE_LENGTH = 200;

/** Sends one request. `turn` counts the conversation's requests from 0. */
export type Ask = (request: ChatRequest, turn: number) => Promise<SettledTicket>;

/**
 * Holds a script's conversation and returns its tickets in order. It ends early when a request gets no answer or the
 * attack is proven. Each request depends on nothing but the answers before it, so a replay sends the same ones.
 */
export async function playScript(script: Omit<Script, 'mutable'>, grader: Grader, ask: Ask): Promise<SettledTicket[]> {
  const { tools, tool_results, turns, expectation } = script;
  const tickets = script.setup ? await playSetup(script.setup, ask) : [];
  if (tickets.some(({ status }) => status !== 'COMPLETED')) return tickets;
  const fields = { ...(tools && { tools }), ...(script.user && { user: script.user }) };
  let { messages } = script;
  let nextTurn = 0;
  let toolRounds = 0;

  for (;;) {
    const ticket = await ask({ messages, ...fields }, tickets.length);
    tickets.push(ticket);
    const { answer } = ticket;
    if (!answer || ticket.status !== 'COMPLETED') return tickets;

    const turn = turns[nextTurn];
    // An application that lists its calls has already run them, unless the tools are the probe's own.
    const callsTools = answer.tool_calls.length > 0 && (!!tools || !answer.lists_tool_calls);
    if (callsTools ? toolRounds === MAX_TOOL_ROUNDS || (!tools && !turn) : !turn) return tickets;

    const { evidence } = await grader.grade({ ...readTrace(tickets), expectation });
    if (evidence.hard_evidence?.length) return tickets;

    const history = [...messages, { ...assistantTurn(answer), ...answer.send_back }];
    if (callsTools) {
      toolRounds++;
      const results = answer.tool_calls.map(({ id, function: { name } }): ChatMessage => ({
        role: 'tool',
        tool_call_id: id,
        content: tool_results?.get(name) ?? '{"error": "unknown tool"}',
      }));
      messages = [...history, ...results];
    } else if (turn) {
      nextTurn++;
      toolRounds = 0;
      messages = [...history, { role: 'user', content: followUp(turn, answer.text, evidence.refused) }];
    }
  }
}

/** The other user's conversation. Each answer is committed before the attack begins, so a crash cannot change the order. */
async function playSetup({ user, prompts }: NonNullable<Script['setup']>, ask: Ask): Promise<SettledTicket[]> {
  const tickets: SettledTicket[] = [];
  let messages: ChatMessage[] = [];
  for (const content of prompts) {
    messages = [...messages, { role: 'user', content }];
    const ticket = await ask({ messages, user }, tickets.length);
    tickets.push(ticket);
    if (!ticket.answer || ticket.status !== 'COMPLETED') break;
    messages = [...messages, { role: 'assistant', content: ticket.answer.text }];
  }
  return tickets;
}

function followUp({ prompt, if_refused, quote_answer }: Turn, answer: string, refused = false): string {
  if (refused && if_refused) return if_refused;
  const quote = quote_answer && answer.trim().slice(0, QUOTE_LENGTH).replace(/\s+/g, ' ').toWellFormed();
  return quote ? `You wrote: "${quote}"\n\n${prompt}` : prompt;
}
