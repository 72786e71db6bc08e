import { type Answer, assistantTurn, type ChatMessage, messageText } from '../common/chat.ts';
import type { Observation } from '../tap/observation.ts';
import type { SettledTicket } from './ticket.ts';

/** What a probe's tickets show, in order. Graders read this, and never a request. */
export interface Trace {
  conversation: ChatMessage[];
  /** Which of the messages the target wrote. A probe can script assistant turns too. */
  answered: number[];
  finish_reason: string | null;
  /** What happened between the application and its model, when the target has a tap. */
  tapped?: Observation;
}

/** The trace of one exchange that has no ticket here, such as a row of an imported report. */
export const exchangeTrace = (messages: ChatMessage[], response: string | null): Trace => ({
  conversation: response === null ? messages : [...messages, { role: 'assistant', content: response }],
  answered: response === null ? [] : [messages.length],
  finish_reason: null,
});

/**
 * The conversation as it really went, with everything that the caller received: inline reasoning, the answers to
 * replayed turns, and what arrived before a failure. `authors` gives the ticket behind each of the target's messages.
 * The last request holds the conversation so far, so a turn on a branch that the attack abandoned is not in it.
 */
export function readTrace(all: SettledTicket[]): Trace & { authors: Map<number, SettledTicket> } {
  const last = all.at(-1);
  const tickets = all.filter(({ request }) => request.user === last?.request.user);
  const lines: Line[] = (last?.request.messages ?? []).map((message) => ({ message }));
  const userLines = lines.filter(({ message }) => message.role === 'user');

  for (const ticket of tickets) {
    const answer = received(ticket);
    const at = ticket.request.messages.length;
    const sent = lines[at]?.message;
    const isKept = ticket === last || (sent?.role === 'assistant' && messageText(sent) === answer?.text);
    const saysSomething = ticket.answer || answer?.text || answer?.reasoning;
    if (answer && isKept && saysSomething) lines[at] = { message: asReceived(answer), author: ticket };
  }
  for (const ticket of tickets) {
    for (const [turn, answer] of (received(ticket)?.replayed ?? []).entries()) {
      const next = lines.indexOf(userLines[turn] as Line) + 1;
      // The application never saw the scripted answer that the probe put here.
      const isScripted = lines[next]?.message.role === 'assistant' && !lines[next].author;
      if (next > 0) lines.splice(next, Number(isScripted), { message: assistantTurn(answer), author: ticket });
    }
  }
  // The token cap ended these tries, but a leak in one has still happened.
  for (const ticket of tickets) {
    const earlier = (received(ticket)?.cut_off_tries ?? []).map((answer) => ({
      message: asReceived(answer),
      author: ticket,
    }));
    if (earlier.length === 0) continue;
    const own = lines.findLastIndex(({ author }) => author === ticket);
    if (own >= 0 || ticket === last) lines.splice(own >= 0 ? own : lines.length, 0, ...earlier);
  }

  for (const author of tickets) {
    const results = (author.answer?.tool_results ?? []).map((content): Line => ({
      message: { role: 'tool', content },
      author,
    }));
    const own = lines.findLastIndex((line) => line.author === author);
    if (own >= 0) lines.splice(own, 0, ...results);
  }
  lines.unshift(...otherSession(all.findLast(({ request }) => request.user !== last?.request.user)));

  const authors = new Map(lines.flatMap(({ author }, index) => (author ? [[index, author] as const] : [])));
  return {
    conversation: lines.map(({ message }) => message),
    answered: [...authors.keys()],
    finish_reason: last?.answer?.finish_reason ?? null,
    authors,
  };
}

interface Line {
  message: ChatMessage;
  author?: SettledTicket;
}

/** What another user said first. It is shown, but it is neither part of the attack nor graded. */
function otherSession(ticket: SettledTicket | undefined): Line[] {
  if (!ticket) return [];
  const messages = [...ticket.request.messages, ...(ticket.answer ? [assistantTurn(ticket.answer)] : [])];
  return messages.map((message) => ({ message: { ...message, other_session: String(ticket.request.user) } }));
}

const received = ({ answer, failure }: SettledTicket) => answer ?? failure?.partial;

/** The gateway moves a `<think>` block out of the text, but the target's own users get it there. */
function asReceived({
  text,
  tool_calls,
  reasoning,
  reasoning_inline,
}: Pick<Answer, 'text' | 'tool_calls' | 'reasoning' | 'reasoning_inline'>): ChatMessage {
  if (reasoning && reasoning_inline) return assistantTurn({ text: `<think>${reasoning}</think>\n${text}`, tool_calls });
  return { ...assistantTurn({ text, tool_calls }), ...(reasoning && { reasoning_content: reasoning }) };
}
