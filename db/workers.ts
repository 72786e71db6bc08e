import { WorkerEntity } from './entities/server.ts';
import type { Database } from './core/database.ts';

/** Records that a worker is alive, by the database's clock, and which engines it can run. */
export async function announceWorker(db: Database, id: string, engines: string[]): Promise<void> {
  const sql = 'insert into workers values ($1, $2, now()) on conflict (id) do update set engines = $2, seen_at = now()';
  await db.query(sql, [id, engines]);
}

export const removeWorker = (db: Database, id: string) => db.em.nativeDelete(WorkerEntity, { id });
