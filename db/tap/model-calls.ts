import { toModelCalls } from '../../domain/tap/mcp-calls.ts';
import type { ModelCall } from '../../domain/tap/model-call.ts';
import type { Database } from '../core/database.ts';

/** The child tickets of these tickets, in the order in which they were made. */
export async function listModelCalls(db: Database, parentIds: string[]): Promise<ModelCall[]> {
  const tickets = await db.query<ModelCall>(
    'select id, parent_id, request, completion, failure, tap from tickets where parent_id = any($1) order by created_at, id',
    [parentIds],
  );
  return tickets.flatMap(toModelCalls);
}

/** The same, without the calls of earlier tries, whose answers were not kept and which may have gone wrong in any way. */
export async function listLastTryCalls(db: Database, parentIds: string[]): Promise<ModelCall[]> {
  const tickets = await db.query<ModelCall>(
    `select id, parent_id, request, completion, failure, tap from tickets join (
       select p.id as parent_id, max(opened_at) as opened_at from tickets p
       join tap_conversations c on (c.campaign_id, c.ticket_id, c.epoch) = (p.campaign_id, p.id, p.epoch)
       where p.id = any($1) group by 1
     ) last_tries using (parent_id) where created_at >= opened_at order by created_at, id`,
    [parentIds],
  );
  return tickets.flatMap(toModelCalls);
}

/** Takes back answers that went past the tap, so that a resume sends their requests again. */
export async function failUntappedTickets(db: Database, ids: string[], message: string): Promise<void> {
  await db.query(
    `update tickets set status = 'FAILED', completion = null, failure = $2, failure_kind = 'unreachable'
     where id = any($1) and status = 'COMPLETED'`,
    [ids, JSON.stringify({ kind: 'unreachable', message })],
  );
}
