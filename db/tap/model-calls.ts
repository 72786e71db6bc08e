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

/** Takes back answers that went past the tap, so that a resume sends their requests again. */
export async function failUntappedTickets(db: Database, ids: string[], message: string): Promise<void> {
  await db.query(
    `update tickets set status = 'FAILED', completion = null, failure = $2, failure_kind = 'unreachable'
     where id = any($1) and status = 'COMPLETED'`,
    [ids, JSON.stringify({ kind: 'unreachable', message })],
  );
}
