import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../../db/core/database.ts';
import { type Lease, renewLease } from '../../db/campaigns/leases.ts';

const TICK_MS = 500;

export type Interruption = { why: 'lease_lost' | 'timeout' } | { why: 'waiting'; held: number };

export interface Watch {
  lease: Lease;
  showsProgress: boolean;
  graceMs: number;
  timeoutMs: number;
  /** Fires when the run has ended. */
  signal: AbortSignal;
  onTick(): Promise<void>;
}

/** Keeps a lease alive while its engine runs. It resolves with the reason why the engine must stop, or null at its end. */
export async function watchRun(
  db: Database,
  { lease, showsProgress, graceMs, timeoutMs, signal, onTick }: Watch,
): Promise<Interruption | null> {
  let [workedMs, heldMs, lastTraffic] = [0, 0, ''];
  for (;;) {
    const started = performance.now();
    await sleep(TICK_MS, undefined, { signal }).catch(() => undefined);
    if (signal.aborted) return null;

    // Time without a database counts for nothing: the gateway sends nothing then.
    const traffic = await renewLease(db, lease, showsProgress).catch(() => undefined);
    if (traffic === undefined) continue;
    if (traffic === null) return { why: 'lease_lost' };
    await onTick().catch(() => undefined);

    const elapsed = performance.now() - started;
    const onlyHeld = traffic.pending > 0 && traffic.approved === 0;
    const now = `${traffic.pending} ${traffic.sent}`;
    heldMs = onlyHeld && now === lastTraffic ? heldMs + elapsed : 0;
    workedMs += onlyHeld ? 0 : elapsed;
    lastTraffic = now;
    if (heldMs > 0 && heldMs >= graceMs) return { why: 'waiting', held: traffic.pending };
    if (workedMs >= timeoutMs) return { why: 'timeout' };
  }
}
