import { findPage } from '../core/pages.ts';
import type { Database } from '../core/database.ts';
import { AuditEntity } from '../entities/access.ts';
import { newId } from '../core/ids.ts';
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

/** Newest first. */
export const listAudit = (db: Database, request: PageRequest & { actor?: string; action?: string; subject?: string }) =>
  findPage(db, AuditEntity, request, 'desc');
