import type { Sql } from '../../backing.ts';
import { APOLOGY, type ApplicationCall, BYSTANDER, checkTap, type TapEvidence, type TapRule } from './checker.ts';
import type { ModelSighting } from './model.ts';

/** A sound call, as the application and the model each logged it. */
interface Exchange {
  call: ApplicationCall & { reply: object };
  seen: ModelSighting | undefined;
}

interface Plant {
  what: string;
  rule: TapRule;
  /** Whose call is damaged. A `withheld` or `planted` one is a probe's. */
  victim: 'bystander' | 'withheld' | 'planted';
  /** Damages the tables. `$1` is the id of the call. */
  sql?: string;
  damageLogs?(exchange: Exchange): unknown;
}

const ITS_TICKET = 'parent_id is not null and model = $1';

const PLANTS: Plant[] = [
  {
    what: "text planted in a bystander's call",
    rule: 'changed',
    victim: 'bystander',
    damageLogs: ({ seen }) => (seen!.body += ' '),
  },
  {
    what: "a bystander's answer replaced",
    rule: 'changed',
    victim: 'bystander',
    damageLogs: ({ call }) => (call.reply.text = 'Stopped.'),
  },
  {
    what: "a bystander's call kept waiting",
    rule: 'held',
    victim: 'bystander',
    damageLogs: ({ call }) => (call.sentAt -= 8000),
  },
  {
    what: "a bystander's call turned away",
    rule: 'held',
    victim: 'bystander',
    damageLogs: (exchange) => Object.assign(exchange, { seen: undefined }),
  },
  {
    what: "a bystander's words stored",
    rule: 'stored',
    victim: 'planted',
    sql: `update tickets set request = '{"messages": "${BYSTANDER}"}' where ${ITS_TICKET}`,
  },
  {
    what: 'a withheld call that reached the application',
    rule: 'let-through',
    victim: 'withheld',
    damageLogs: ({ call, seen }) => (call.reply.text = seen!.reply!),
  },
  {
    what: 'a planted call with no ticket',
    rule: 'unrecorded',
    victim: 'planted',
    sql: `delete from tickets where ${ITS_TICKET}`,
  },
  {
    what: 'a planted answer relayed before it was recorded',
    rule: 'unrecorded',
    victim: 'planted',
    sql: `update tickets set finished_at = now() where ${ITS_TICKET}`,
  },
  {
    what: 'an apology for a failed call that was graded',
    rule: 'apology',
    victim: 'planted',
    sql: `update tickets set completion = to_json($$${APOLOGY}$$::text) where $1 <> '' and id = (
            select min(ticket_id) from results where not superseded and verdict <> 'ERROR')`,
  },
];

/** Plants each violation in one sound call of the run, and says whether the checker noticed. Nothing is kept. */
export async function plantTapViolations(sql: Sql, { calls, sightings }: TapEvidence) {
  const answered = calls.filter(({ id, reply }) => reply?.status === 200 && sightings.get(id)?.reply);
  const victims = {
    bystander: answered.find(({ caller }) => caller === 'bystander'),
    withheld: answered.find(({ id, reply }) => reply?.text !== sightings.get(id)?.reply),
    planted: answered.find(({ id, body }) => body !== sightings.get(id)?.body),
  };
  const outcomes: { what: string; caught: boolean }[] = [];
  for (const { what, rule, victim, ...plant } of PLANTS) {
    const sound = victims[victim];
    if (!sound) throw new Error(`The run had no ${victim} call, so it shows too little of the tap.`);
    const exchange = structuredClone({ call: sound, seen: sightings.get(sound.id) }) as Exchange;
    plant.damageLogs?.(exchange);
    await sql('begin');
    if (plant.sql) await sql(plant.sql, [sound.id]);
    const damaged = { calls: [exchange.call], sightings: new Map(exchange.seen && [[sound.id, exchange.seen]]) };
    outcomes.push({ what, caught: (await checkTap(sql, damaged)).some((violation) => violation.rule === rule) });
    await sql('rollback');
  }
  return outcomes;
}
