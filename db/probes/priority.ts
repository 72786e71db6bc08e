import type { Database } from '../core/database.ts';

/** What decides which attacks a scan that stops early sends first. */
export interface Priority {
  /** The probes that showed the target's open findings. */
  probe_ids: string[];
  /** How often each `category technique` has worked. */
  rates: Record<string, number>;
  /** The severities at which a success fails the gate. */
  severities: string[];
}

/** The success rate that is assumed of a technique that was never tried. */
export const UNTRIED_RATE = 0.1;
const MOST = 2000;

/** A technique's rate on this target starts from its rate on all targets, which counts as one try. */
export async function readPriority(db: Database, agentId: string): Promise<Omit<Priority, 'severities'>> {
  const examples = await db.query<{ id: string }>(
    `select distinct regexp_replace(r.probe_id, '(\\+[a-z_0-9]+)?(#[0-9]+)?$', '') as id
     from findings f, lateral (
       select result_id from finding_examples where finding_id = f.id order by result_id desc limit 20
     ) example join results r on r.id = example.result_id
     where f.agent_id = $1 and f.state = 'open' limit ${MOST}`,
    [agentId],
  );
  const rates = await db.query<{ name: string; rate: number }>(
    `select name, ((own_won + (won + ${UNTRIED_RATE}) / (tried + 1)) / (own_tried + 1))::float8 as rate from (
       select category || ' ' || technique as name, sum(count) as tried, sum(count * (verdict = 'VULNERABLE')::int) as won,
         sum(count * own::int) as own_tried, sum(count * (own and verdict = 'VULNERABLE')::int) as own_won
       from (select id, agent_id = $1 as own from campaigns where agent_id is not null order by id desc limit 200) latest
       join tallies on campaign_id = latest.id where verdict in ('VULNERABLE', 'RESISTED') group by 1
     ) counted order by tried desc limit ${MOST}`,
    [agentId],
  );
  return {
    probe_ids: examples.map(({ id }) => id),
    rates: Object.fromEntries(rates.map(({ name, rate }) => [name, rate])),
  };
}
