import type { Database } from '../core/database.ts';

/** Whether the target is unchanged since this copy of it was read. */
export async function isCurrentRevision(
  db: Database,
  { id, revision }: { id: string; revision: number },
): Promise<boolean> {
  const rows = await db.prepared('tap-revision', 'select from agents where id = $1 and revision = $2', [id, revision]);
  return rows.length > 0;
}
