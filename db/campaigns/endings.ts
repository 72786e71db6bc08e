import type { Database } from '../core/database.ts';
import { EndingEntity, type EndingRow } from '../entities/automation.ts';

/** The ends of runs that have not been announced yet, oldest first. A trigger on `campaigns` queues them. */
export const listEndings = (db: Database): Promise<EndingRow[]> =>
  db.em.findAll(EndingEntity, { orderBy: { id: 'asc' } });

/** False when another process has taken it already. */
export const takeEnding = async (db: Database, id: number): Promise<boolean> =>
  (await db.em.nativeDelete(EndingEntity, { id })) > 0;
