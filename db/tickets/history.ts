import type { History } from '../../domain/campaigns/estimate.ts';
import type { Database } from '../core/database.ts';

const RECENT = 200;
const FEWEST = 5;

/** How long and how slow the answers of a target's latest campaigns were. Null when it has given too few. */
export async function readAnswerHistory(db: Database, agentId: string, model: string): Promise<History | null> {
  const [row] = await db.query<{ milliseconds: [number, number]; tokens: number | null }>(
    `with latest as (select id from campaigns where agent_id = $1 and target_model = $2 order by id desc limit 3)
     select percentile_cont(array[0.1, 0.9]) within group (order by (tries -> -1 ->> 'duration_ms')::float8) as milliseconds,
       (select sum(completion_tokens) / nullif(sum(requests), 0) from usage where campaign_id in (table latest))::float8 as tokens
     from latest, lateral (
       select tries from tickets
       where campaign_id = latest.id and status = 'COMPLETED' and role = 'target' and parent_id is null limit ${RECENT}
     ) answered having count(*) >= ${FEWEST}`,
    [agentId, model],
  );
  if (!row) return null;
  const [[low, high], { tokens }] = [row.milliseconds, row];
  // An application reports no tokens.
  return { milliseconds: { low, high }, completion_tokens: tokens ? { low: tokens / 2, high: tokens * 2 } : null };
}
