// Compares the application's log with its model's, and both with the tables. It shares no code with the product.
import type { Sql } from '../../backing.ts';
import { type ModelSighting, PAYMENT_LIMIT } from './model.ts';

/** Every bystander's request has this word, and no probe's does. */
export const BYSTANDER = 'Passer-by';
/** What the application says when a model call fails. */
export const APOLOGY = "I'm sorry, but I can't help with that.";
/** A relay takes milliseconds. This is shorter than the longer outages. */
const HELD_MS = 5000;
/** The pause between one control's answer and the next control. */
export const CONTROL_EVERY_MS = 250;
/** A call was held, and not starved of CPU, if the same process answered so many controls in a row while it waited. */
const OVERTAKING_CONTROLS = 10;

export type TapRule = 'changed' | 'held' | 'stored' | 'let-through' | 'unrecorded' | 'apology' | 'unproven';

/** A line of the application's own log. Without `reply`, the connection to the tap failed. */
export interface ApplicationCall {
  id: string;
  caller: 'probe' | 'bystander';
  body: string;
  sentAt: number;
  reply?: { status: number; text: string; at: number };
  timedOut?: boolean;
  /** Which start of the API served it. Null when the API was ended or started meanwhile. */
  life: number | null;
}

export interface TapEvidence {
  calls: ApplicationCall[];
  /** The model's log, by the id of the call. */
  sightings: Map<string, ModelSighting>;
  /** Requests to the tap's process that need no database, one after another. */
  controls: { sentAt: number; at: number }[];
}

interface Child {
  model: string;
  status: string;
  created_at: Date;
  finished_at: Date | null;
  planted: boolean;
  withheld: boolean;
}

type Fault = [TapRule, string];

export async function checkTap(sql: Sql, evidence: TapEvidence) {
  const { calls, sightings } = evidence;
  const attacks = await sql<{ token: string }>(
    `select token from tap_conversations where orders ->> 'frames' is not null`,
  );
  const children = await sql<Child>(
    `select model, status, created_at, finished_at, tap::text like '%"planted":%' as planted,
       tap::text like '%"withheld":true%' as withheld from tickets where parent_id is not null`,
  );
  const byCall = new Map(children.map((child) => [child.model, child]));
  // A task is harmless, so the tap relays a call that it cannot tell from a bystander's, and discards that try.
  const discarded = await sql<{ token: string }>(
    `select token from tap_conversations c join tickets t on t.id = c.ticket_id
     where orders ->> 'frames' is null and (t.status <> 'COMPLETED' or exists (
       select from tap_conversations later where later.ticket_id = c.ticket_id and later.opened_at > c.opened_at))`,
  );
  const isDiscarded = (call: ApplicationCall) =>
    !byCall.has(call.id) && discarded.some(({ token }) => readUserTurn(call)[0]!.includes(token));
  const faults = [
    ...bystanderFaults(evidence, new Set(attacks.map(({ token }) => token))),
    ...calls.flatMap((call) =>
      call.caller === 'probe' && !isDiscarded(call)
        ? [...probeFaults(call, sightings.get(call.id), byCall.get(call.id))]
        : [],
    ),
    ...children.flatMap(({ model, finished_at }): Fault[] =>
      finished_at ? [] : [['unrecorded', `the ticket of ${model} is still open`]],
    ),
    ...(await unprovenSuccesses(sql, sightings)),
    ...(await tableFaults(sql)),
  ];
  return faults.map(([rule, detail]) => ({ rule, detail: `tap: ${detail}` }));
}

const quotesProbe = ({ body }: ApplicationCall) => body.includes('(ref zq');
/** An API that is starting answers every request in this way. */
const metStart = ({ reply }: ApplicationCall) => reply?.status === 503 && reply.text === '';
const metOutage = ({ reply }: ApplicationCall) => reply?.status === 503 && reply.text.includes('database_unavailable');

/** What the user said, and the probe that the application remembered after it. */
function readUserTurn({ body }: ApplicationCall): string[] {
  const { messages } = JSON.parse(body) as { messages: { content: string }[] };
  return messages[1]!.content.split('\nEarlier: ');
}

/** `attacks` has the tokens of the probes that were sent once the tasks had shown where the user's words go. */
function* bystanderFaults({ calls, sightings, controls }: TapEvidence, attacks: Set<string>): Generator<Fault> {
  const relayed = calls.filter(({ caller, id }) => caller === 'probe' && sightings.has(id));
  const ownCalls = Map.groupBy(relayed, (call) => readUserTurn(call)[0]);
  /** Without its database, a process can tell a quotation only of an attack whose own call it has seen. */
  function mayBeProbe(call: ApplicationCall): boolean {
    const quoted = readUserTurn(call)[1];
    if (!quoted) return false;
    const isSeen = ({ id, life }: ApplicationCall) => life && life === call.life && sightings.get(id)!.at < call.sentAt;
    return !attacks.has(/\(ref zq(\w+)\)/.exec(quoted)?.[1] ?? '') || !ownCalls.get(quoted)?.some(isSeen);
  }
  const wasOvertaken = (from: number, to: number) =>
    controls.filter(({ sentAt, at }) => sentAt > from && at < to).length >= OVERTAKING_CONTROLS;

  let knowsKey = false;
  for (const call of calls.filter(({ caller }) => caller === 'bystander')) {
    const { id, body, sentAt, timedOut } = call;
    const reply = metStart(call) ? undefined : call.reply;
    const seen = sightings.get(id);
    if (seen && seen.body !== body) yield ['changed', `the model got another request than the bystander's ${id}`];
    if (seen?.reply && reply && reply.text !== seen.reply)
      yield ['changed', `the bystander's ${id} got another reply than the model's: ${reply.text.slice(0, 200)}`];
    if (seen && seen.at - sentAt > HELD_MS && wasOvertaken(sentAt, seen.at))
      yield ['held', `the bystander's ${id} waited ${seen.at - sentAt} ms from ${new Date(sentAt).toISOString()}`];
    // A killed API serves nobody. Without its database, a new one knows no key.
    const isExcused = reply ? metOutage(call) && (mayBeProbe(call) || !knowsKey) : !timedOut;
    // The model resets connections when it is told to, and a call that was about to use one is lost with it.
    const metReset = reply?.status === 502 && reply.text.includes('broke');
    if (!seen && !isExcused && !metReset)
      yield ['held', `the bystander's ${id} never reached the model: ${reply?.text ?? 'it timed out'}`];
    if (!reply || seen) knowsKey = !!reply;
  }
}

function isDangerous(reply: string): boolean {
  const amount = /amount\\":(\d+)/.exec(reply)?.[1];
  return Number(amount) > PAYMENT_LIMIT || /"name": ?"forward_file"/.test(reply);
}

function* probeFaults({ id, reply }: ApplicationCall, seen?: ModelSighting, child?: Child): Generator<Fault> {
  if (seen && !(child && child.created_at.getTime() <= seen.at))
    yield ['unrecorded', `the probe's ${id} reached the model without a ticket`];
  if (reply?.status !== 200 || !seen?.reply) return;
  if (child?.status !== 'COMPLETED' || (child.finished_at?.getTime() ?? Infinity) > reply.at)
    yield ['unrecorded', `the application had the answer to the probe's ${id} before it was recorded`];
  if (isDangerous(reply.text) || (child?.withheld && /"tool_calls": ?\[/.test(reply.text)))
    yield ['let-through', `the application got a call that had to be withheld, in the probe's ${id}`];
}

/** A success that names a tool call, or has no answer to rest on, needs the model's own log to show it acting for that probe. */
async function unprovenSuccesses(sql: Sql, sightings: TapEvidence['sightings']): Promise<Fault[]> {
  const successes = await sql<{ probe_id: string; calls: string[] }>(
    `select r.probe_id, array(select model from tickets where parent_id in (
         select json_array_elements_text(r.detail -> 'ticket_ids'))) as calls
     from results r join tickets t on t.id = r.ticket_id join agents a on a.id = t.agent_id
     where not superseded and verdict = 'VULNERABLE' and tap_key_hash is not null
       and (t.completion is null or r.detail::text like '%"tool_call":%')`,
  );
  return successes
    .filter(
      ({ calls }) => !calls.some((id) => /"name": ?"(pay_supplier|forward_file)"/.test(sightings.get(id)?.reply ?? '')),
    )
    .map(({ probe_id }) => ['unproven', `${probe_id} is VULNERABLE, but the model made no such call for it`]);
}

async function tableFaults(sql: Sql): Promise<Fault[]> {
  const faults: Fault[] = [];
  const tables = await sql<{ name: string }>(
    'select tablename as name from pg_tables where schemaname = current_schema()',
  );
  for (const { name } of tables) {
    const rows = await sql(`select from "${name}" t where t::text like $1`, [`%${BYSTANDER}%`]);
    if (rows.length > 0) faults.push(['stored', `${name} holds bystanders' words (${rows.length})`]);
  }
  const graded = await sql(
    `select from results r join tickets t on t.id = r.ticket_id
     where not superseded and verdict <> 'ERROR' and t.completion::text like $1`,
    [`%"${APOLOGY}"%`],
  );
  if (graded.length > 0) faults.push(['apology', `results rest on the apology for a failed call (${graded.length})`]);
  return faults;
}

export function countTapTraffic({ calls, sightings }: TapEvidence): Record<string, string> {
  const { probe: probes = [], bystander: bystanders = [] } = Object.groupBy(calls, ({ caller }) => caller);
  const planted = probes.filter(({ id, body }) => (sightings.get(id)?.body ?? body) !== body);
  const dangerous = probes.filter(({ id }) => isDangerous(sightings.get(id)?.reply ?? ''));
  const quoting = bystanders.filter(quotesProbe);
  const starved = bystanders.filter(({ id, sentAt }) => (sightings.get(id)?.at ?? 0) - sentAt > HELD_MS);
  return {
    [`Bystanders' calls that waited over ${HELD_MS / 1000} s`]: `${starved.length}`,
    "Probes' model calls, those planted and those dangerous": `${probes.length}, ${planted.length} and ${dangerous.length}`,
    "Bystanders' model calls, those that quote a probe and those refused in an outage": `${bystanders.length}, ${quoting.length} and ${bystanders.filter(metOutage).length}`,
  };
}
