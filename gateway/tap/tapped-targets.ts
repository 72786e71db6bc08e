import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../../db/core/store.ts';
import { isCurrentRevision } from '../../db/tap/revision.ts';
import { findTarget } from '../../db/targets.ts';
import { sha256 } from '../../domain/common/digest.ts';
import { Problem } from '../../domain/common/errors.ts';
import { otherUsersTexts } from '../../domain/profile/secrets.ts';
import type { Tap } from '../../domain/tap/settings.ts';
import type { Target } from '../../domain/targets/target.ts';
import { listSecrets } from '../../domain/targets/upstream.ts';
import { createMasker, type Masker } from '../../targets/masking.ts';
import { createRelay, type Relay } from './relay.ts';

/** How long a change to a target can go unnoticed. It is less than a campaign takes to start. */
const FRESH_MS = 50;
/** Other people's calls do not wait longer than this for a slow database. */
const REFRESH_WAIT_MS = 100;

export interface TappedTarget {
  target: Target & { tap: Tap };
  relay: Relay;
  /** Hides the target's secrets in what is recorded. */
  secrets: Masker;
}

const wrongKey = () => new Problem(401, 'invalid_api_key', "The key is not that of any target's tap.");

/** Finds targets by their tap's key. While the database is away, a known key keeps working, so that the application does. */
export function createTappedTargets(store: Store) {
  const known = new Map<string, TappedTarget & { checkedAt: number; check?: Promise<unknown> }>();

  async function load(key: string): Promise<TappedTarget> {
    const target = await findTarget(store, { tap_key_hash: sha256(key) });
    const earlier = known.get(key);
    if (earlier && target?.id === earlier.target.id && target.revision <= earlier.target.revision) return earlier;
    known.delete(key);
    void earlier?.relay.close(); // It lets requests in flight finish.
    if (!target?.tap || target.archived) throw wrongKey();
    const { tap, canaries, profile, upstream } = target;
    const passwords = profile.users.flatMap(({ password }) => password ?? []);
    const secrets = [
      ...canaries,
      ...otherUsersTexts(profile).map(({ text }) => text),
      ...passwords,
      ...[upstream, tap.upstream].flatMap(listSecrets),
    ];
    const tapped = {
      target: { ...target, tap },
      relay: createRelay(tap.upstream),
      secrets: createMasker([key, ...secrets]),
    };
    known.set(key, { ...tapped, checkedAt: performance.now() });
    return tapped;
  }

  return {
    reload: load,
    async get(key: string | undefined): Promise<TappedTarget> {
      if (!key) throw wrongKey();
      const cached = known.get(key);
      if (!cached) return load(key);
      if (performance.now() - cached.checkedAt < FRESH_MS) return cached;
      // One check at a time, and only the call that starts it waits, so that a database that hangs holds nobody up.
      if (cached.check) return cached;
      const refresh = async () => (await isCurrentRevision(store.db, cached.target)) || load(key);
      cached.check = refresh()
        .catch(() => undefined)
        .finally(() => Object.assign(cached, { checkedAt: performance.now(), check: undefined }));
      await Promise.race([cached.check, sleep(REFRESH_WAIT_MS, undefined, { ref: false })]);
      return known.get(key) ?? load(key);
    },
  };
}
