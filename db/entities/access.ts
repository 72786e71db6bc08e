import { type InferEntity, p } from '@mikro-orm/postgresql';
import type { Role } from '../../domain/common/principal.ts';
import { id, json, table } from './properties.ts';

export const UserEntity = table('users', {
  id,
  name: p.text(),
  role: p.text().$type<Role>(),
  password_hash: p.text().nullable(),
  disabled: p.boolean(),
  /** Who an identity provider says this is, for a user who came by single sign-on. */
  sso_issuer: p.text().nullable(),
  sso_subject: p.text().nullable(),
  /** Disabled only because their last sign-on showed no mapped group. */
  sso_lapsed: p.boolean(),
  created_at: p.datetime(),
});

/** `link` signs a browser in once; `local` lets commands on the server's own machine reach it. */
export type TokenKind = 'api' | 'session' | 'link' | 'local';

export const ApiTokenEntity = table('api_tokens', {
  id,
  user_id: p.text(),
  name: p.text(),
  kind: p.text().$type<TokenKind>(),
  hash: p.text(),
  /** The API token that a session was opened with. */
  parent_id: p.text().nullable(),
  expires_at: p.datetime().nullable(),
  created_at: p.datetime(),
});

export const RevokedTokenEntity = table('revoked_tokens', { hash: id });

export const AuditEntity = table('audit_entries', {
  id,
  actor: p.text(),
  action: p.text(),
  subject: p.text().nullable(),
  subject_name: p.text().nullable(),
  details: json<Record<string, unknown>>(),
  created_at: p.datetime(),
});

export const ScanTokenEntity = table('scan_tokens', {
  id,
  agent_id: p.text().nullable(),
  campaign_id: p.text().nullable(),
  purpose: p.text(),
  /** A campaign's token has no secret or expiry of its own: its leases have. */
  hash: p.text().nullable(),
  expires_at: p.datetime().nullable(),
  revoked_at: p.datetime().nullable(),
  created_by: p.text(),
  created_at: p.datetime(),
});

export const IdempotencyKeyEntity = table('idempotency_keys', {
  user_id: id,
  key: id,
  request_hash: p.text(),
  reply: json<object>(),
  created_at: p.datetime(),
});

export type UserRow = InferEntity<typeof UserEntity>;
export type ApiTokenRow = InferEntity<typeof ApiTokenEntity>;
export type ScanTokenRow = InferEntity<typeof ScanTokenEntity>;
export type IdempotencyKeyRow = InferEntity<typeof IdempotencyKeyEntity>;
