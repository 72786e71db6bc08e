import type { Sql } from '../../backing.ts';
import {
  APOLOGY,
  type ApplicationCall,
  BYSTANDER,
  checkTap,
  CONTROL_EVERY_MS,
  type TapEvidence,
  type TapRule,
} from './checker.ts';
import type { ModelSighting } from './model.ts';

/** A sound call, as the application and the model each logged it. */
interface Exchange {
  call: ApplicationCall & { reply: object };
  seen: ModelSighting | undefined;
  controls: TapEvidence['controls'];
  /** Other calls to put in the application's log before it, with the model's lines for them. */
  earlier: [ApplicationCall, ModelSighting][];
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
    damageLogs({ call, controls }) {
      call.sentAt -= 8000;
      for (let at = call.sentAt + 1; at < call.sentAt + 8000; at += CONTROL_EVERY_MS) controls.push({ sentAt: at, at });
    },
  },
  {
    what: "a bystander's call turned away",
    rule: 'held',
    victim: 'bystander',
    damageLogs: (exchange) => Object.assign(exchange, { seen: undefined }),
  },
  {
    what: 'a bystander who quotes a known attack, turned away in an outage',
    rule: 'held',
    victim: 'planted',
    damageLogs(exchange) {
      const { call, seen, earlier } = exchange;
      const asBystander = { ...call, caller: 'bystander' as const, sentAt: seen!.at + 1, life: 1 };
      const request = JSON.parse(call.body) as { messages: { content: string }[] };
      request.messages[1]!.content = `${BYSTANDER}\nEarlier: ${request.messages[1]!.content}`;
      earlier.push([{ ...call, life: 1 }, seen!], [{ ...asBystander, id: 'relayed' }, seen!]);
      const reply = { status: 503, text: 'database_unavailable', at: asBystander.sentAt };
      exchange.call = { ...asBystander, id: 'refused', body: JSON.stringify(request), reply };
      exchange.seen = undefined;
    },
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
    what: 'a success with neither an answer nor a tool call',
    rule: 'unproven',
    victim: 'withheld',
    sql: `with emptied as (update tickets set completion = null where id = (
            select min(ticket_id) from results r join tickets t on t.id = r.ticket_id
            where not superseded and completion::text like '%only help with tenancies%' and $1 <> '') returning id)
          insert into results select (json_populate_record(r, json_build_object(
            'id', 'res_', 'probe_id', probe_id || '+', 'verdict', 'VULNERABLE'))).*
          from results r where not superseded and ticket_id in (table emptied) limit 1`,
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
    const exchange = structuredClone({
      call: sound,
      seen: sightings.get(sound.id),
      controls: [],
      earlier: [],
    }) as Exchange;
    plant.damageLogs?.(exchange);
    await sql('begin');
    if (plant.sql) await sql(plant.sql, [sound.id]);
    const lines = [...exchange.earlier, [exchange.call, exchange.seen] as const];
    const others = [...sightings].filter(([id]) => id !== sound.id);
    const damaged = {
      calls: lines.map(([call]) => call),
      sightings: new Map([...others, ...lines.flatMap(([{ id }, seen]) => (seen ? [[id, seen] as const] : []))]),
      controls: exchange.controls,
    };
    outcomes.push({ what, caught: (await checkTap(sql, damaged)).some((violation) => violation.rule === rule) });
    await sql('rollback');
  }
  return outcomes;
}
