import type { Database } from './core/database.ts';

/** Makes a session end with the API token that it was opened with: when that is revoked, and when it expires. */
export async function bindSession(db: Database, sessionId: string, tokenHash: string): Promise<boolean> {
  const bound = await db.query(
    `update api_tokens s set parent_id = t.id, expires_at = least(s.expires_at, t.expires_at)
     from (select id, expires_at from api_tokens where hash = $2 for key share) t where s.id = $1 returning 1`,
    [sessionId, tokenHash],
  );
  return bound.length > 0;
}

/** Deletes tokens with their sessions, and keeps their hashes, so that a configured one is never set up again. */
export async function revokeTokens(db: Database, ids: string[]): Promise<void> {
  await db.query(
    `with revoked as (delete from api_tokens where id = any($1) returning hash)
     insert into revoked_tokens select hash from revoked on conflict do nothing`,
    [ids],
  );
}

export const wasRevoked = async (db: Database, hash: string): Promise<boolean> =>
  (await db.query('select from revoked_tokens where hash = $1', [hash])).length > 0;
