import { bindSession, revokeTokens, wasRevoked } from '../../db/api-tokens.ts';
import { type Database, lock } from '../../db/core/database.ts';
import { ApiTokenEntity, AuditEntity, type TokenKind, UserEntity } from '../../db/entities/core.ts';
import { newId, newSecret } from '../../db/core/ids.ts';
import { toPage } from '../../db/core/rows.ts';
import { sha256 } from '../../domain/common/digest.ts';
import { notFound, Problem } from '../../domain/common/errors.ts';
import type { PageRequest } from '../../domain/common/page.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { recordAudit } from './audit.ts';
import { changeUser, createUser, userNamed } from './users.ts';

export const SESSION_SECONDS = 12 * 3600;
const FIRST_ADMIN = 'admin';
const RESET = 'admin.reset_token';
const FIRST_TOKEN = 'first admin token';

interface TokenRequest {
  user_id: string;
  name: string;
  kind: TokenKind;
  ttl_seconds?: number;
  secret?: string;
}

/** The secret is returned once, and only its hash is kept. */
export async function mintApiToken(
  db: Database,
  { ttl_seconds, secret = newSecret('aisrf_user_'), ...request }: TokenRequest,
) {
  const expires_at = ttl_seconds ? new Date(Date.now() + ttl_seconds * 1000) : null;
  const token = { id: newId('tok'), ...request, expires_at, created_at: new Date() };
  await db.em.insert(ApiTokenEntity, { ...token, hash: sha256(secret) });
  return { ...token, token: secret };
}

export async function findPrincipal(db: Database, secret: string, kinds: TokenKind[]): Promise<Principal | null> {
  const [principal] = await db.query<Principal>(
    `with spent as (delete from api_tokens where hash = $1 and kind = 'link' and kind = any($2))
     select u.id, u.name, u.role from api_tokens t join users u on u.id = t.user_id
     where t.hash = $1 and t.kind = any($2) and not u.disabled and coalesce(t.expires_at > now(), true)`,
    [sha256(secret), kinds],
  );
  return principal ?? null;
}

/** Returns the session's secret. One that is opened with `apiToken` lasts no longer than that token. */
export function openSession(db: Database, user: Principal, apiToken?: string): Promise<string> {
  return db.transaction(async () => {
    await recordAudit(db, { actor: user.name, action: 'session.create', subject: user.id });
    const session = await mintApiToken(db, {
      user_id: user.id,
      name: 'session',
      kind: 'session',
      ttl_seconds: SESSION_SECONDS,
    });
    if (apiToken && !(await bindSession(db, session.id, sha256(apiToken)))) {
      throw new Problem(401, 'unauthorized', 'The token has been revoked.');
    }
    return session.token;
  });
}

export async function forgetToken(db: Database, secret: string): Promise<void> {
  await db.em.nativeDelete(ApiTokenEntity, { hash: sha256(secret) });
}

/** An admin sees every API token, and anyone else their own. */
const visibleTo = ({ id, role }: Principal) => ({ kind: 'api' as const, ...(role !== 'admin' && { user_id: id }) });

export async function listApiTokens(db: Database, principal: Principal, page: PageRequest) {
  const where = { ...visibleTo(principal), ...(page.cursor && { id: { $gt: page.cursor } }) };
  const options = { exclude: ['hash'], orderBy: { id: 'asc' }, limit: page.limit + 1 } as const;
  return toPage(await db.em.find(ApiTokenEntity, where, options), page);
}

export async function revokeApiToken(db: Database, principal: Principal, id: string): Promise<void> {
  if ((await db.em.count(ApiTokenEntity, { id, ...visibleTo(principal) })) === 0) throw notFound('API token', id);
  await revokeTokens(db, [id]);
}

/**
 * Sets up the first admin, with the configured token if there is one. Otherwise, on the first start that `canShow` a
 * token, it makes one up and returns it. A configured token that has been revoked stays revoked.
 */
export function ensureAdmin(db: Database, configured: string | undefined, canShow: boolean): Promise<string | null> {
  return db.transaction(async () => {
    await lock(db, 'users');
    if ((await db.em.count(UserEntity, {})) === 0) await createUser(db, { name: FIRST_ADMIN, role: 'admin' });
    if (configured && (await isNewToken(db, configured))) await resetAdminToken(db, configured);
    const everSet = await db.em.findOne(AuditEntity, { action: RESET });
    return everSet || !canShow ? null : resetAdminToken(db);
  });
}

export const isRevokedToken = (db: Database, secret: string): Promise<boolean> => wasRevoked(db, sha256(secret));

const isNewToken = async (db: Database, secret: string) =>
  (await db.em.count(ApiTokenEntity, { hash: sha256(secret) })) === 0 && !(await isRevokedToken(db, secret));

/** Replaces the first admin's token, and restores their access. */
export function resetAdminToken(db: Database, secret?: string): Promise<string> {
  return db.transaction(async () => {
    const { id } = (await userNamed(db, FIRST_ADMIN)) ?? (await createUser(db, { name: FIRST_ADMIN, role: 'admin' }));
    await changeUser(db, id, { role: 'admin', disabled: false });
    const old = await db.em.find(ApiTokenEntity, {
      user_id: id,
      $or: [{ name: FIRST_TOKEN }, { kind: ['session', 'link'] }],
    });
    await revokeTokens(
      db,
      old.map((token) => token.id),
    );
    await recordAudit(db, { actor: 'server', action: RESET, subject: id });
    return (await mintApiToken(db, { user_id: id, name: FIRST_TOKEN, kind: 'api', secret })).token;
  });
}

/** A token of the oldest admin, for whoever runs the server. A new `local` token replaces the last. */
export async function mintOperatorToken(db: Database, kind: 'local' | 'link' | 'api'): Promise<string> {
  const admin = await db.em.findOneOrFail(UserEntity, { role: 'admin', disabled: false }, { orderBy: { id: 'asc' } });
  if (kind === 'local') await db.em.nativeDelete(ApiTokenEntity, { kind });
  const ttl_seconds = kind === 'link' ? 3600 : undefined;
  const name = kind === 'api' ? FIRST_TOKEN : kind;
  return (await mintApiToken(db, { user_id: admin.id, name, kind, ttl_seconds })).token;
}
