import {
  bindSession,
  deleteTokens,
  findTokens,
  insertToken,
  listTokens,
  revokeTokens,
  wasRevoked,
} from '../../db/access/api-tokens.ts';
import { findUsers, userNamed } from '../../db/access/users.ts';
import { type Database, lock } from '../../db/core/database.ts';
import type { TokenKind } from '../../db/entities/access.ts';
import { newId, newSecret } from '../../db/core/ids.ts';
import { sha256 } from '../../domain/common/digest.ts';
import { notFound, Problem } from '../../domain/common/errors.ts';
import type { PageRequest } from '../../domain/common/page.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { type AuditEntry, listAudit, recordAudit } from '../../db/access/audit.ts';
import { changeUser, createUser } from './users.ts';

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
  await insertToken(db, { ...token, hash: sha256(secret) });
  return { ...token, token: secret };
}

export type SignInMethod = 'password' | 'token' | 'sso';

/** Returns the session's secret. One that is opened with `apiToken` lasts no longer than that token. */
export function openSession(
  db: Database,
  user: Principal,
  { method, apiToken }: { method: SignInMethod; apiToken?: string },
): Promise<string> {
  return db.transaction(async () => {
    await recordAudit(db, { actor: user.name, action: 'session.create', subject: user.id, details: { method } });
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

export const recordFailedSignIn = (db: Database, about: Pick<AuditEntry, 'subject' | 'subject_name' | 'details'>) =>
  recordAudit(db, { actor: 'probeyard', action: 'session.refused', ...about });

export async function forgetToken(db: Database, secret: string): Promise<void> {
  await deleteTokens(db, { hash: sha256(secret) });
}

/** An admin sees every API token, and anyone else their own. */
const visibleTo = ({ id, role }: Principal) => ({ kind: 'api' as const, ...(role !== 'admin' && { user_id: id }) });

export const listApiTokens = (db: Database, principal: Principal, { limit, cursor }: PageRequest) =>
  listTokens(db, { ...visibleTo(principal), limit, cursor });

export async function revokeApiToken(db: Database, principal: Principal, id: string): Promise<void> {
  if ((await findTokens(db, { id, ...visibleTo(principal) })).length === 0) throw notFound('API token', id);
  await revokeTokens(db, [id]);
}

/**
 * Sets up the first admin, with the configured token if there is one. Otherwise, on the first start that `canShow` a
 * token, it makes one up and returns it. A configured token that has been revoked stays revoked.
 */
export function ensureAdmin(db: Database, configured: string | undefined, canShow: boolean): Promise<string | null> {
  return db.transaction(async () => {
    await lock(db, 'users');
    if ((await findUsers(db)).length === 0) await createUser(db, { name: FIRST_ADMIN, role: 'admin' });
    if (configured && (await isNewToken(db, configured))) await resetAdminToken(db, configured);
    const [everSet] = (await listAudit(db, { action: RESET, limit: 1 })).items;
    return everSet || !canShow ? null : resetAdminToken(db);
  });
}

export const isRevokedToken = (db: Database, secret: string): Promise<boolean> => wasRevoked(db, sha256(secret));

const isNewToken = async (db: Database, secret: string) =>
  (await findTokens(db, { hash: sha256(secret) })).length === 0 && !(await isRevokedToken(db, secret));

/** Replaces the first admin's token, and restores their access. */
export function resetAdminToken(db: Database, secret?: string): Promise<string> {
  return db.transaction(async () => {
    const { id } = (await userNamed(db, FIRST_ADMIN)) ?? (await createUser(db, { name: FIRST_ADMIN, role: 'admin' }));
    await changeUser(db, id, { role: 'admin', disabled: false });
    const old = (await findTokens(db, { user_id: id })).filter(
      ({ name, kind }) => name === FIRST_TOKEN || kind === 'session' || kind === 'link',
    );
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
  const [admin] = await findUsers(db, { role: 'admin', disabled: false });
  if (!admin) throw new Error('The database has no admin.');
  if (kind === 'local') await deleteTokens(db, { kind });
  const ttl_seconds = kind === 'link' ? 3600 : undefined;
  const name = kind === 'api' ? FIRST_TOKEN : kind;
  return (await mintApiToken(db, { user_id: admin.id, name, kind, ttl_seconds })).token;
}
