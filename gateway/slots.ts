import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../db/core/database.ts';
import { dropSlots, HOLDING_SECONDS, holdSlots } from '../db/tickets/limits.ts';
import { type AutoConcurrency, createAutoConcurrency, type Observe } from '../domain/traffic/auto-concurrency.ts';

const REBALANCE_MS = 200;
const IDLE_ROUNDS = 5;
/** A grant is trusted for less time than it lasts, so that a process that froze takes no slot it has lost. */
const TRUST_MS = HOLDING_SECONDS * 600;

/** Resolves when the answer that a slot carried before is stored. */
type Clear = Promise<unknown> | undefined;

export interface Slot {
  /** To be awaited before sending, so that a crash never finds more than `cap` answers unstored. */
  clear: Clear;
  /** Only the first call counts. With `storing`, the next holder can commit its ticket while that answer is stored. */
  free(storing?: Promise<unknown>): void;
  /** With `concurrency: auto`, hears how the first try of the slot's request went. */
  observe?: Observe;
}

interface Waiter {
  signal: AbortSignal | undefined;
  resolve(slot: { clear: Clear }): void;
  reject(reason: unknown): void;
}

interface Pool {
  limit: number;
  trustedUntil: number;
  inUse: number;
  peakDemand: number;
  queue: Waiter[];
  /** One for each free slot that has been used. */
  freed: Clear[];
  auto?: AutoConcurrency;
}

export interface SlotRequest {
  campaignId: string;
  cap: number;
  /** Stay below the cap wherever the target shows that it takes less. */
  auto?: boolean;
  /** Later turns go first, so that conversations finish and results keep coming. */
  urgent: boolean;
  signal?: AbortSignal;
}

/** Caps each campaign's upstream requests across processes. PostgreSQL grants shares, and a local queue hands them out. */
export function createSlots(db: Database) {
  const pools = new Map<string, Pool>();

  function dispatch(pool: Pool): void {
    pool.peakDemand = Math.max(pool.peakDemand, pool.inUse + pool.queue.length);
    while (pool.inUse < Math.min(pool.limit, pool.auto?.limit() ?? Infinity) && performance.now() < pool.trustedUntil) {
      const waiter = pool.queue.shift();
      if (!waiter) return;
      pool.inUse += 1;
      waiter.resolve({ clear: pool.freed.shift() });
    }
  }

  async function rebalance(campaignId: string, cap: number, pool: Pool): Promise<void> {
    const holder = randomUUID();
    for (let idle = 0; idle < IDLE_ROUNDS || pool.inUse + pool.queue.length > 0;) {
      const [asked, wanted] = [performance.now(), Math.min(cap, pool.peakDemand)];
      pool.peakDemand = 0;
      try {
        pool.limit = await holdSlots(db, {
          campaignId,
          holder,
          cap,
          wanted,
          keeping: Math.max(pool.limit, pool.inUse),
        });
        pool.trustedUntil = asked + TRUST_MS;
      } catch {
        // Without a database the grant runs out, and the queue waits.
      }
      pool.queue = pool.queue.filter((waiter) => !waiter.signal?.aborted || waiter.reject(waiter.signal.reason));
      dispatch(pool);
      await sleep(REBALANCE_MS, undefined, { ref: false });
      idle = pool.peakDemand === 0 ? idle + 1 : 0;
    }
    pools.delete(campaignId);
    await dropSlots(db, campaignId, holder).catch(() => undefined); // It expires by itself.
  }

  return async function takeSlot({ campaignId, cap, auto, urgent, signal }: SlotRequest): Promise<Slot> {
    const known = pools.get(campaignId);
    const pool: Pool = known ?? { limit: 0, trustedUntil: 0, inUse: 0, peakDemand: 0, queue: [], freed: [] };
    if (auto) pool.auto ??= createAutoConcurrency();
    const { clear } = await new Promise<{ clear: Clear }>((resolve, reject) => {
      pool.queue[urgent ? 'unshift' : 'push']({ signal, resolve, reject });
      dispatch(pool);
      if (known) return;
      pools.set(campaignId, pool);
      void rebalance(campaignId, cap, pool);
    });
    const request = pool.auto?.begin();
    let held = true;
    return {
      clear,
      observe: request?.observe,
      free(storing) {
        if (!held) return;
        held = false;
        request?.end();
        pool.inUse -= 1;
        pool.freed.push(storing?.catch(() => undefined) ?? clear);
        dispatch(pool);
      },
    };
  };
}
