import type { InferEntity } from '@mikro-orm/postgresql';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { Database } from '../core/database.ts';
import { newId } from '../core/ids.ts';
import { toPage, where } from '../core/rows.ts';
import { AuditEntity } from '../entities/access.ts';

export interface AuditEntry {
  actor: string;
  action: string;
  subject?: string | null;
  /** By default, the name that the subject has now. */
  subject_name?: string | null;
  /** Never a secret, a prompt or an answer. */
  details?: Record<string, unknown>;
}

/** Call it in the transaction that makes the change. */
export async function recordAudit(db: Database, { details = {}, ...entry }: AuditEntry): Promise<void> {
  const subject_name = entry.subject_name ?? (await findSubjectName(db, entry.subject));
  await db.em.insert(AuditEntity, { id: newId('aud'), ...entry, subject_name, details, created_at: new Date() });
}

export async function findSubjectName(db: Database, id: string | null | undefined): Promise<string | null> {
  if (!id || !/^\w+$/.test(id)) return null;
  return (await db.query<{ name: string | null }>('select subject_name($1) as name', [id]))[0]!.name;
}

type StoredEntry = InferEntity<typeof AuditEntity>;

const contains = (text: string) => `strpos(lower(${text}), lower(?)) > 0`;

/** Newest first. Each filter matches any part, in any case. */
export async function listAudit(
  db: Database,
  request: PageRequest & { actor?: string; action?: string; subject?: string },
): Promise<Page<StoredEntry>> {
  const { sql, params } = where({
    [contains('actor')]: request.actor,
    [contains('action')]: request.action,
    // A bulk decision lists its tickets in its details.
    [contains(`concat_ws(' ', subject, subject_name, case when action ^@ 'tickets.' then details end)`)]:
      request.subject,
    'id < ?': request.cursor,
  });
  const newestFirst = `select * from audit_entries where ${sql} order by id desc limit ${request.limit + 1}`;
  return toPage(await db.query<StoredEntry>(newestFirst, params), request);
}
