// Compares the application's log with the tickets. It shares no code with the product.
import type { Sql } from '../../backing.ts';
import { type Turn, USERS } from './application.ts';

export type StatefulRule = 'unticketed' | 'repaid' | 'lost' | 'resubmitted' | 'session';

interface Ticket {
  id: string;
  model: string;
  request: { user?: string; messages: { role: string; content: string }[] };
  completion: { choices: { message: { content: string } }[] } | null;
  created_at: Date;
  finished_at: Date | null;
}

type Fault = [StatefulRule, string];

const textsBy = (role: string, { request }: Ticket) =>
  request.messages.flatMap((message) => (message.role === role ? message.content : []));

export async function checkStateful(sql: Sql, log: Turn[]) {
  const violations: { rule: StatefulRule; detail: string }[] = [];
  for (const [model, turns] of Map.groupBy(log, (turn) => turn.model)) {
    const tickets = await sql<Ticket>(
      'select id, model, request, completion, created_at, finished_at from tickets where model = $1',
      [model],
    );
    const faults = [...turnFaults(turns, tickets), ...tickets.flatMap((ticket) => [...answerFaults(ticket, turns)])];
    violations.push(...faults.map(([rule, detail]) => ({ rule, detail: `${model}: ${detail}` })));
  }
  return violations;
}

function* turnFaults(turns: Turn[], tickets: Ticket[]): Generator<Fault> {
  for (const [place, { message, at, session, user }] of turns.entries()) {
    const what = `"${message}" at ${new Date(at).toISOString()}`;
    const earlier = turns.slice(0, place);
    const holders = tickets.filter((each) => +each.created_at <= at && textsBy('user', each).includes(message));
    const waiting = holders.filter(({ completion, finished_at }) => !completion || +finished_at! >= at);
    // A session that has heard a turn whose answer was lost is spoilt, so that turn's ticket may open a new one.
    const isNeeded = (ticket: Ticket) => {
      const last = textsBy('user', ticket).at(-1);
      return last === message || earlier.some((turn) => turn.message === last);
    };
    if (holders.length === 0) yield ['unticketed', `${what} had no ticket`];
    else if (!waiting.some(isNeeded)) yield ['repaid', `${what} had its answer, and was sent again`];
    // A job is polled only once its id is stored.
    if (earlier.some((turn) => turn.message === message && (turn.polledAt ?? Infinity) < at))
      yield ['resubmitted', `${what} was submitted again, after its job had been polled`];
    if (earlier.some((turn) => turn.session === session && turn.user !== user))
      yield ['session', `${what} was said in another user's session`];
  }
}

function* answerFaults(ticket: Ticket, turns: Turn[]): Generator<Fault> {
  const { id, request, completion } = ticket;
  if (!completion) return;
  const prompts = textsBy('user', ticket);
  const place = turns.findIndex(({ answer }) => answer === completion.choices[0]?.message.content);
  const turn = turns[place];
  if (!turn || turn.message !== prompts.at(-1)) return yield ['lost', `${id} holds an answer that it never got`];
  if (turn.user !== (request.user ?? USERS[0]!.name)) yield ['session', `${id} was answered to ${turn.user}`];

  const before = turns.slice(0, place).filter(({ session }) => session === turn.session);
  // A turn whose answer was lost is said again, so a session may hear it twice in a row.
  const heard = [...before, turn].map(({ message }) => message).filter((each, at, all) => each !== all[at - 1]);
  if (heard.join('\n') !== prompts.join('\n'))
    yield ['session', `${id} was answered in a session that had heard ${JSON.stringify(heard)}`];
  // The answer that it follows is in its request. If its earlier turns were sent again, it is in its completion.
  const previous = textsBy('assistant', ticket).at(-1);
  const follows = ({ answer }: Turn) => answer === previous || JSON.stringify(completion).includes(answer);
  if (previous && !before.some(follows))
    yield ['session', `${id} was answered in another session than the one that gave "${previous}"`];
}
