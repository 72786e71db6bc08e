import type { Database } from '../../db/core/database.ts';
import { AuditEntity } from '../../db/entities/core.ts';
import { newId } from '../../db/core/ids.ts';
import { toPage } from '../../db/core/rows.ts';
import type { PageRequest } from '../../domain/common/page.ts';

export interface AuditEntry {
  actor: string;
  action: string;
  subject?: string | null;
  /** Never a secret, a prompt or an answer. */
  details?: Record<string, unknown>;
}

/** Call it in the transaction that makes the change. */
export async function recordAudit(db: Database, { details = {}, ...entry }: AuditEntry): Promise<void> {
  await db.em.insert(AuditEntity, { id: newId('aud'), ...entry, details, created_at: new Date() });
}

export async function listAudit(
  db: Database,
  request: PageRequest & { actor?: string; action?: string; subject?: string },
) {
  const { limit, cursor, ...filter } = request;
  const where = { ...filter, ...(cursor && { id: { $lt: cursor } }) };
  return toPage(await db.em.find(AuditEntity, where, { orderBy: { id: 'desc' }, limit: limit + 1 }), request);
}
