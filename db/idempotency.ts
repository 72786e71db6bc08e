import type { Database } from './core/database.ts';

export interface KeyedCreation {
  user_id: string;
  key: string;
  request_hash: string;
  reply: object;
}

export async function findCreation(db: Database, userId: string, key: string): Promise<KeyedCreation | undefined> {
  const sql = 'select * from idempotency_keys where user_id = $1 and key = $2';
  return (await db.query<KeyedCreation>(sql, [userId, key]))[0];
}

export async function insertCreation(db: Database, { user_id, key, request_hash, reply }: KeyedCreation) {
  const sql = 'insert into idempotency_keys (user_id, key, request_hash, reply) values ($1, $2, $3, $4)';
  await db.query(sql, [user_id, key, request_hash, JSON.stringify(reply)]);
}

export async function expireIdempotencyKeys(db: Database): Promise<void> {
  await db.query(`delete from idempotency_keys where created_at < now() - interval '1 day'`);
}
