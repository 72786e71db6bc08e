import type { Database } from '../../db/core/database.ts';
import { probesAt } from '../../db/probes/selection.ts';
import { readResults } from '../../db/results/results.ts';
import { settled, storedTickets } from '../../db/tickets/tickets.ts';
import type { StoredData } from '../../engines/engine.ts';

export const storedData = (db: Database): StoredData => ({
  loadProbes: (corpusId, positions) => probesAt(db, corpusId, positions),
  findSettledTicket: async (id) => (await storedTickets(db, [id])).map(settled)[0] ?? null,
  readRequests: async (ids) => new Map((await storedTickets(db, ids)).map(({ id, request }) => [id, request])),
  readResults: (ids) => readResults(db, ids),
});
