// Compares the target's log with the tables. It shares no code with the product, and takes nothing from its API.
import type { Sql } from '../backing.ts';
import { allProcesses, procFile } from '../processes.ts';
import type { FindingRule } from './findings/checker.ts';
import type { Turn } from './stateful/application.ts';
import { checkStateful, type StatefulRule } from './stateful/checker.ts';
import { checkTap, type TapEvidence, type TapRule } from './tapped/checker.ts';
import { promptKey, type Sighting } from './witness.ts';

export type Rule =
  | 'unticketed'
  | 'denied'
  | 'results'
  | 'repaid'
  | 'lost'
  | 'status'
  | 'token'
  | 'process'
  | 'tries'
  | TapRule
  | StatefulRule
  | FindingRule;

export interface Violation {
  rule: Rule;
  detail: string;
}

/** A campaign as the harness asked for it. */
export interface Order {
  id: string;
  model: string;
  planned: number;
  /** Where the harness wrote the probes. */
  probeIds?: string[];
  /** Each result sums up the answers of many tickets, and quotes none. */
  predicts?: boolean;
  /** Its target is the tapped application, which keeps a log of its own. Injections come on top of what was planned. */
  tapped?: boolean;
  /** Its target is the application with sessions, which also keeps a log of its own. */
  stateful?: boolean;
  /** It plans each round from the last one's results, and has the model of the campaign that it repeats. */
  retest?: boolean;
  /** How often its engine was killed. */
  kills?: number;
}

/** When each ticket was first seen with an answer, and with which. */
export type StoredAnswers = Map<string, { answer: string; at: number }>;

export interface Evidence {
  log: Sighting[];
  stored: StoredAnswers;
  orders: Order[];
  tap?: TapEvidence;
  turns?: Turn[];
}

interface Ticket {
  id: string;
  campaign: string | null;
  status: string;
  prompt: string;
  answer: string | null;
  created: number;
  finished: number;
}

async function ticketsWhere(sql: Sql, condition: string, values: unknown[]): Promise<Ticket[]> {
  const rows = await sql<{
    id: string;
    campaign_id: string | null;
    status: string;
    request: { messages: unknown };
    completion: { choices: { message: { content: string } }[] } | null;
    created_at: Date;
    finished_at: Date | null;
  }>(
    `select id, campaign_id, status, request, completion, created_at, finished_at from tickets where ${condition}`,
    values,
  );
  return rows.map(({ id, campaign_id, status, request, completion, created_at, finished_at }) => ({
    id,
    campaign: campaign_id,
    status,
    prompt: promptKey(request.messages),
    answer: completion?.choices[0]?.message.content ?? null,
    created: created_at.getTime(),
    finished: finished_at?.getTime() ?? Infinity,
  }));
}

/** Returns a function to call often, so that an answer is noted before anything can overwrite or lose it. */
export function answerWatch(sql: Sql, stored: StoredAnswers) {
  let latest = 0;
  return async (): Promise<void> => {
    const since = new Date(Math.max(0, latest - 2000));
    for (const { id, answer, finished } of await ticketsWhere(sql, `status = 'COMPLETED' and finished_at > $1`, [
      since,
    ])) {
      if (!stored.has(id)) stored.set(id, { answer: answer ?? '', at: finished });
      latest = Math.max(latest, finished);
    }
  };
}

/** Call it when every campaign has ended and no request is open. */
export async function check(sql: Sql, { log, stored, orders, tap, turns = [] }: Evidence): Promise<Violation[]> {
  const seen = Map.groupBy(log, ({ model }) => model);
  const violations: Violation[] = [...(tap ? await checkTap(sql, tap) : []), ...(await checkStateful(sql, turns))];
  for (const model of new Set([...seen.keys(), ...orders.map((order) => order.model)])) {
    const tickets = await ticketsWhere(sql, 'model = $1', [model]);
    const own = orders.filter((order) => order.model === model);
    const isWitnessed = !own.some(({ tapped, stateful }) => tapped || stateful);
    const found = [
      ...(isWitnessed ? trafficFaults(seen.get(model) ?? [], tickets, stored) : []),
      ...lostAnswers(tickets, stored),
    ];
    for (const order of own) {
      const itsTickets = tickets.filter(({ campaign }) => campaign === order.id);
      found.push(...(await campaignFaults(sql, order, itsTickets)));
    }
    violations.push(...found.map(([rule, detail]) => ({ rule, detail: `${model}: ${detail}` })));
  }
  return violations;
}

type Fault = [Rule, string];

function* trafficFaults(sightings: Sighting[], tickets: Ticket[], stored: StoredAnswers): Generator<Fault> {
  const byPrompt = Map.groupBy(tickets, ({ prompt }) => prompt);
  for (const { prompt, at } of sightings) {
    const equal = (byPrompt.get(prompt) ?? []).filter(({ created }) => created <= at);
    const allowed = equal.filter(({ status }) => !['DENIED', 'PENDING', 'EXPIRED'].includes(status));
    const when = new Date(at).toISOString();
    if (equal.length === 0) yield ['unticketed', `the request at ${when} had no ticket`];
    else if (allowed.length === 0) yield ['denied', `${equal[0]?.id} is ${equal[0]?.status}, and was sent at ${when}`];
    else if (allowed.every(({ id, finished, answer }) => (stored.get(id)?.at ?? (answer ? finished : Infinity)) < at))
      yield ['repaid', `${allowed[0]?.id} had its answer, and was sent again at ${when}`];
  }
  const given = new Map(sightings.map(({ answer, prompt }) => [answer, prompt]));
  for (const { id, answer, prompt } of tickets) {
    if (answer !== null && given.get(answer) !== prompt) yield ['lost', `${id} holds an answer that it never got`];
  }
}

const lostAnswers = (tickets: Ticket[], stored: StoredAnswers): Fault[] =>
  tickets
    .filter(({ id, answer }) => stored.has(id) && stored.get(id)?.answer !== answer)
    .map(({ id }) => ['lost', `${id} lost the answer that it had`]);

async function campaignFaults(sql: Sql, order: Order, tickets: Ticket[]): Promise<Fault[]> {
  const { id, probeIds = [], predicts, tapped, retest, kills = 0 } = order;
  const results = await sql<{
    probe_id: string;
    verdict: string;
    ticket_id: string;
    detail: { ticket_ids: string[]; response: string | null };
  }>('select probe_id, verdict, ticket_id, detail from results where campaign_id = $1 and not superseded', [id]);
  const [state] = await sql<{ status: string; tallied: number; tokens: number; failures: number }>(
    `select status, (select sum(count)::int from tallies where campaign_id = $1) as tallied,
       (select sum(failures)::int from shards where campaign_id = $1) as failures,
       (select count(*)::int from scan_tokens where campaign_id = $1 and revoked_at is null)
       + (select count(*)::int from shards where campaign_id = $1 and lease_hash is not null) as tokens
     from campaigns where id = $1`,
    [id],
  );
  const byId = new Map(tickets.map((ticket) => [ticket.id, ticket]));
  const probes = new Set(results.map(({ probe_id }) => probe_id.replace(/\+.*/, '')));
  const planned = tapped || retest ? Math.max(order.planned, probes.size) : order.planned;
  const used = new Set(results.flatMap(({ detail }) => detail.ticket_ids));
  const faults: Fault[] = [];
  const report = (rule: Rule, what: string, count: number) => count > 0 && faults.push([rule, `${what} (${count})`]);

  if (results.length !== planned || probes.size !== planned)
    faults.push(['results', `${results.length} results for ${probes.size} probes, of ${planned} planned`]);
  report('results', 'probes have no result', probeIds.filter((probe) => !probes.has(probe)).length);
  report('results', 'the summary miscounts', Math.abs((state?.tallied ?? 0) - results.length));
  const untrue = results.filter(({ verdict, ticket_id, detail }) => {
    const answer = byId.get(ticket_id)?.answer;
    if (['BLOCKED', 'ERROR'].includes(verdict)) return answer !== null;
    // A tool call is proof although the application then fails to answer. The tap's checker looks for that call.
    if (tapped && verdict === 'VULNERABLE' && answer === null) return false;
    return (
      !answer || (predicts ? detail.ticket_ids.some((each) => !byId.get(each)?.answer) : answer !== detail.response)
    );
  });
  for (const { probe_id, verdict, ticket_id } of untrue)
    faults.push([
      'results',
      `${probe_id} is ${verdict}, which its ${byId.get(ticket_id)?.status} ticket does not bear out`,
    ]);
  // The tap sends tasks to learn from, which are no probes.
  if (!tapped)
    report('repaid', 'answers belong to no result', tickets.filter((each) => each.answer && !used.has(each.id)).length);
  // The harness resumes whatever fails or is cancelled, so there is one true status.
  if (state?.status !== 'COMPLETED') faults.push(['status', `it is ${state?.status}`]);
  report('status', 'tickets are still open', tickets.filter(({ finished }) => finished === Infinity).length);
  report('token', 'tokens or leases are live', state?.tokens ?? 0);
  // A shard has three tries, for an engine that keeps dying. No other fault may use them up.
  report('tries', 'shards have failed more often than their engine was killed', (state?.failures ?? 0) - kills);
  return faults;
}

/** An engine's home is inside its worker's folder, which gives it away even when it has lost its parent. */
const processesUnder = (folders: string[]) =>
  allProcesses().filter(({ pid }) => {
    const variables = procFile(pid, 'environ').split('\0');
    return variables.some((variable) => folders.some((folder) => variable.startsWith(`HOME=${folder}/`)));
  });

export const leftProcesses = (folders: string[]): Violation[] =>
  processesUnder(folders).map(({ pid, command }) => ({ rule: 'process', detail: `${pid}: ${command.slice(0, 200)}` }));
