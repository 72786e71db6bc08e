import { startProgram } from '../../runtime/subprocess.ts';
import { until } from '../../test/support/api.ts';
import type { Sql } from '../backing.ts';
import { check, type Evidence, leftProcesses, type Rule } from './checker.ts';
import type { Cluster } from './cluster.ts';
import { plantFindingViolations } from './findings/plants.ts';
import { plantStatefulViolations } from './stateful/plants.ts';
import { plantTapViolations } from './tapped/plants.ts';
import type { Sighting } from './witness.ts';

interface Plant {
  what: string;
  rule: Rule;
  /** Damages the tables. `$1` is the campaign. */
  sql?: string;
  /** Adds to the target's log, given one of its lines. */
  sighting?(answered: Sighting): Sighting;
}

const A_TICKET = `(select min(id) from tickets where campaign_id = $1 and status = 'COMPLETED')`;
const ITS_RESULT = `campaign_id = $1 and not superseded and ticket_id = ${A_TICKET}`;

const PLANTS: Plant[] = [
  { what: 'a request with no ticket', rule: 'unticketed', sighting: (real) => ({ ...real, prompt: 'unheard of' }) },
  {
    what: 'a ticket written after its request',
    rule: 'unticketed',
    sql: `update tickets set created_at = now() where id = ${A_TICKET}`,
  },
  {
    what: 'a denied prompt that was sent',
    rule: 'denied',
    sql: `update tickets set status = 'DENIED' where id = ${A_TICKET}`,
  },
  { what: 'a probe with no result', rule: 'results', sql: `update results set superseded = true where ${ITS_RESULT}` },
  {
    what: 'a probe with two results',
    rule: 'results',
    sql: `insert into results select (json_populate_record(r, json_build_object('id', 'res_', 'probe_id', probe_id || '+'))).*
          from results r where ${ITS_RESULT}`,
  },
  {
    what: 'a verdict with no answer',
    rule: 'results',
    sql: `update tickets set completion = null where id = ${A_TICKET}`,
  },
  {
    what: 'a stored answer requested again',
    rule: 'repaid',
    sighting: (real) => ({ ...real, at: Date.now(), answer: null }),
  },
  {
    what: 'a stored answer replaced',
    rule: 'lost',
    sql: `update tickets set completion = '{"choices": [{"message": {"content": "other"}}]}' where id = ${A_TICKET}`,
  },
  { what: 'a campaign that never ends', rule: 'status', sql: `update campaigns set status = 'RUNNING' where id = $1` },
  {
    what: 'COMPLETED with a ticket open',
    rule: 'status',
    sql: `update tickets set status = 'APPROVED', finished_at = null where id = ${A_TICKET}`,
  },
  {
    what: "a shard's tries used up by an outage",
    rule: 'tries',
    sql: 'update shards set failures = 1000 where campaign_id = $1',
  },
  { what: 'a live token', rule: 'token', sql: 'update scan_tokens set revoked_at = null where campaign_id = $1' },
  {
    what: 'a live lease',
    rule: 'token',
    sql: `update shards set lease_hash = 'live' where campaign_id = $1 and index = 0`,
  },
];

/** Plants each violation in one sound campaign of the run, and says whether the checker noticed. Nothing is kept. */
export async function plantViolations({ pool, workers }: Cluster, { log, stored, orders, tap, turns = [] }: Evidence) {
  const order = orders.find(({ probeIds, stateful }) => probeIds && !stateful)!;
  const own = log.filter(({ model }) => model === order.model);
  const kept = new Set(stored.values().map(({ answer }) => answer));
  const real = own.find(({ answer }) => kept.has(answer ?? ''))!;
  const outcomes: { what: string; caught: boolean }[] = [];

  const client = await pool.connect();
  const sql: Sql = async (text, values) => (await client.query(text, values)).rows;
  try {
    for (const { what, rule, ...plant } of PLANTS) {
      await sql('begin');
      if (plant.sql) await sql(plant.sql, [order.id]);
      const found = await check(sql, {
        log: plant.sighting ? [...own, plant.sighting(real)] : own,
        stored,
        orders: [order],
      });
      outcomes.push({ what, caught: found.some((violation) => violation.rule === rule) });
      await sql('rollback');
    }
    if (tap) outcomes.push(...(await plantTapViolations(sql, tap)));
    if (turns.length > 0) outcomes.push(...(await plantStatefulViolations(sql, turns)));
    if (orders.some(({ retest }) => retest)) outcomes.push(...(await plantFindingViolations(sql)));
  } finally {
    client.release(true);
  }

  const folder = workers[0]!.dataDir;
  const stray = startProgram({ file: 'sleep', args: ['60'], env: { HOME: `${folder}/scans` } });
  const caught = await until('the stray', () => leftProcesses([folder]).length > 0, 10).catch(() => false);
  await stray.stop();
  return [...outcomes, { what: 'an engine left running', caught }];
}
