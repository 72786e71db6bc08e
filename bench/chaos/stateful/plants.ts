import type { Sql } from '../../backing.ts';
import { type Turn, USERS } from './application.ts';
import { checkStateful, type StatefulRule } from './checker.ts';

interface Plant {
  what: string;
  rule: StatefulRule;
  needsJobs?: boolean;
  /** Damages one campaign's log. `last` is the last turn of a conversation, and its answer was stored. */
  damage(turns: Turn[], last: Turn): unknown;
}

const PLANTS: Plant[] = [
  {
    what: 'a turn with no ticket',
    rule: 'unticketed',
    damage: (turns, last) => turns.push({ ...last, message: 'unheard of' }),
  },
  {
    what: 'an answered turn said again',
    rule: 'repaid',
    damage: (turns, last) => turns.push({ ...last, at: Date.now() }),
  },
  { what: "another turn's answer stored", rule: 'lost', damage: (_, last) => (last.answer = 'other') },
  {
    what: 'a job submitted again after its id was stored',
    rule: 'resubmitted',
    needsJobs: true,
    damage: (turns, last) => turns.push({ ...last, at: last.polledAt! + 1 }),
  },
  { what: 'a turn in a session of its own', rule: 'session', damage: (_, last) => (last.session = 'new') },
  {
    what: "a turn in another conversation's session",
    rule: 'session',
    damage: (turns, last) => turns.unshift({ ...last, message: 'Another case', answer: 'other' }),
  },
  {
    what: 'a conversation that went on in the session of an abandoned try',
    rule: 'session',
    damage(turns, last) {
      const own = turns.filter((turn) => turn.session === last.session && turn !== last);
      turns.unshift(...own.map((turn) => ({ ...turn, session: 'abandoned', answer: 'other' })));
      last.session = 'abandoned';
    },
  },
  {
    what: "a conversation under the other user's login",
    rule: 'session',
    damage: (turns) => turns.forEach((turn) => (turn.user = USERS[1]!.name)),
  },
];

/** Plants each violation in the log of one sound campaign, and says whether the checker noticed. */
export async function plantStatefulViolations(sql: Sql, log: Turn[]) {
  const stored = await sql<{ answer: string }>(
    `select completion -> 'choices' -> 0 -> 'message' ->> 'content' as answer from tickets
     where model = any($1) and json_array_length(request -> 'messages') = 5`,
    [[...new Set(log.map(({ model }) => model))]],
  );
  const answers = new Set(stored.map(({ answer }) => answer));
  const sound = log.filter(({ answer }) => answers.has(answer));
  const victim = sound.find(({ polledAt }) => polledAt) ?? sound[0];
  if (!victim) throw new Error('No conversation reached its last turn, so the run shows too little of sessions.');
  const outcomes: { what: string; caught: boolean }[] = [];
  for (const { what, rule, needsJobs, damage } of PLANTS) {
    if (needsJobs && !victim.polledAt) continue;
    const [turns, last] = structuredClone([log.filter(({ model }) => model === victim.model), victim] as const);
    damage(turns, last);
    outcomes.push({ what, caught: (await checkStateful(sql, turns)).some((violation) => violation.rule === rule) });
  }
  return outcomes;
}
