import type { RequiredEntityData } from '@mikro-orm/postgresql';
import { sha256 } from '../../domain/common/digest.ts';
import type { PageRequest } from '../../domain/common/page.ts';
import type { Principal } from '../../domain/common/principal.ts';
import type { Database } from '../core/database.ts';
import { findPage } from '../core/pages.ts';
import { ApiTokenEntity, type ApiTokenRow, RevokedTokenEntity, type TokenKind } from '../entities/access.ts';

type TokenFilter = Partial<Pick<ApiTokenRow, 'id' | 'user_id' | 'kind' | 'hash'>>;

export const insertToken = (db: Database, token: RequiredEntityData<ApiTokenRow>) =>
  db.em.insert(ApiTokenEntity, token);

export const findTokens = (db: Database, filter: TokenFilter) => db.em.find(ApiTokenEntity, filter);

export const listTokens = (db: Database, request: TokenFilter & PageRequest) =>
  findPage(db, ApiTokenEntity, request, 'asc', ['hash', 'parent_id']);

export const deleteTokens = (db: Database, filter: TokenFilter) => db.em.nativeDelete(ApiTokenEntity, filter);

/** Ends a user's sessions, except the one whose secret is `kept`. */
export const endSessions = (db: Database, user_id: string, kept = '') =>
  db.em.nativeDelete(ApiTokenEntity, { user_id, kind: 'session', hash: { $ne: sha256(kept) } });

/** Whose token this is. A sign-in link works once, so looking it up deletes it. */
export async function findPrincipal(db: Database, secret: string, kinds: TokenKind[]): Promise<Principal | null> {
  const [principal] = await db.query<Principal>(
    `with spent as (delete from api_tokens where hash = $1 and kind = 'link' and kind = any($2))
     select u.id, u.name, u.role from api_tokens t join users u on u.id = t.user_id
     where t.hash = $1 and t.kind = any($2) and not u.disabled and coalesce(t.expires_at > now(), true)`,
    [sha256(secret), kinds],
  );
  return principal ?? null;
}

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
  (await db.em.count(RevokedTokenEntity, { hash })) > 0;
