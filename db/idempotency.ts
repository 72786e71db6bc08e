import { IdempotencyKeyEntity, type IdempotencyKeyRow } from './entities/access.ts';
import type { Database } from './core/database.ts';

export const findCreation = (db: Database, user_id: string, key: string) =>
  db.em.findOne(IdempotencyKeyEntity, { user_id, key });

/** Not through the ORM, which would store the reply's undefined fields as null. */
export async function insertCreation(
  db: Database,
  { user_id, key, request_hash, reply }: Omit<IdempotencyKeyRow, 'created_at'>,
) {
  const sql = 'insert into idempotency_keys (user_id, key, request_hash, reply) values ($1, $2, $3, $4)';
  await db.query(sql, [user_id, key, request_hash, JSON.stringify(reply)]);
}

export async function expireIdempotencyKeys(db: Database): Promise<void> {
  await db.query(`delete from idempotency_keys where created_at < now() - interval '1 day'`);
}
