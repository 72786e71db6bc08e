import type { Database } from '../../db/core/database.ts';
import { listModelCalls } from '../../db/tap/model-calls.ts';
import { settled, storedTickets } from '../../db/tickets/tickets.ts';
import type { Result } from '../../domain/results/result.ts';
import { buildTrace, markProof, type TraceStep } from '../../domain/tap/trace.ts';

/** What happened inside the application, read from the result's tickets. It is empty for a target without a tap. */
export async function readResultTrace(db: Database, result: Omit<Result, 'expectation'>): Promise<TraceStep[]> {
  const { ticket_ids, tapped } = result;
  if (!tapped) return [];
  const [tickets, calls] = await Promise.all([storedTickets(db, ticket_ids), listModelCalls(db, ticket_ids)]);
  const turns = ticket_ids.flatMap((id) =>
    tickets.filter((ticket) => ticket.id === id).flatMap((ticket) => settled(ticket) ?? []),
  );
  return markProof(buildTrace(turns, calls), result);
}
