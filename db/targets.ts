import { raw } from '@mikro-orm/postgresql';
import type { Page, PageRequest } from '../domain/common/page.ts';
import { EMPTY_PROFILE } from '../domain/profile/profile.ts';
import { withoutSecrets } from '../domain/profile/secrets.ts';
import { sha256 } from '../domain/common/digest.ts';
import { maskTap } from '../domain/tap/settings.ts';
import { findPage } from './core/pages.ts';
import type { Target, TargetInput } from '../domain/targets/target.ts';
import { maskUpstream } from '../domain/targets/upstream.ts';
import { TargetEntity, type TargetRow } from './entities/targets.ts';
import type { Keyring } from './core/keyring.ts';
import type { Store } from './core/store.ts';

export async function findTarget(
  { db, keys }: Store,
  by: { id: string } | { key_hash: string } | { tap_key_hash: string },
): Promise<Target | null> {
  const row = await db.em.findOne(TargetEntity, by);
  return row && toTarget(keys, row);
}

/** A migration has no key to add a profile or a tap with, so a target stored without one has none here. */
type Secrets = Pick<Target, 'upstream' | 'canaries'> & Partial<Pick<Target, 'profile' | 'tap'>>;

function toTarget(keys: Keyring, { sealed, masked, config, key_hash, tap_key_hash, ...row }: TargetRow): Target {
  const { profile = EMPTY_PROFILE, tap = null, ...secrets } = keys.open<Secrets>(sealed);
  // A restore ends a tap's key by removing its hash. The sealed copy must not bring it back at the next change.
  const liveTap = tap && !tap_key_hash ? { ...tap, key: '' } : tap;
  return { ...row, ...config, key_hash: key_hash ?? null, ...secrets, profile, tap: liveTap };
}

export async function insertTarget(
  { db, keys }: Store,
  input: TargetInput,
  identity: Pick<Target, 'id' | 'key_hash' | 'internal'>,
): Promise<void> {
  const row = { ...identity, ...toColumns(keys, input), archived: false, revision: 1, created_at: new Date() };
  await db.em.upsert(TargetEntity, row, { onConflictFields: ['id'], onConflictAction: 'ignore' });
}

export async function changeTarget(
  { db, keys }: Store,
  id: string,
  { input, ...flags }: { input?: TargetInput; key_hash?: string | null; archived?: boolean },
): Promise<void> {
  const change = { ...flags, ...(input && toColumns(keys, input)), revision: raw('revision + 1') };
  await db.em.nativeUpdate(TargetEntity, { id }, change);
}

const toColumns = (keys: Keyring, { name, upstream, canaries, profile, tap, ...config }: TargetInput) => ({
  name,
  config,
  sealed: keys.seal({ upstream, canaries, profile, tap }),
  tap_key_hash: tap?.key ? sha256(tap.key) : null,
  masked: {
    upstream: maskUpstream(upstream),
    canaries: [],
    profile: withoutSecrets(profile),
    tap: tap && maskTap(tap),
  },
});

export async function lockTarget({ db }: Store, id: string): Promise<void> {
  await db.query('select from agents where id = $1 for no key update', [id]);
}

/** Oldest first, without archived targets and helper models. */
export async function listVisibleTargets(
  { db, keys }: Store,
  request: PageRequest & { name?: string },
): Promise<Page<Target>> {
  const page = await findPage(db, TargetEntity, { ...request, internal: false, archived: false }, 'asc');
  return { ...page, items: page.items.map((row) => toTarget(keys, row)) };
}
