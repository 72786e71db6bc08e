import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../db/core/database.ts';
import { decidedAmong } from '../db/tickets/decisions.ts';

const POLL_MS = 250;
const FIRST_LOOK_MS = 10;

/** Lets requests wait for a reviewer, who may be talking to any process. One query serves all who wait. */
export function createWaitingRoom(db: Database) {
  const waiting = new Set<{ id: string; signal: AbortSignal | undefined; leave(): void }>();
  let arrivals = 0;
  let polling = false;

  async function poll(): Promise<void> {
    polling = true;
    while (waiting.size > 0) {
      await sleep(FIRST_LOOK_MS);
      const seen = arrivals;
      const ids = Array.from(waiting, ({ id }) => id);
      const decided = new Set(await decidedAmong(db, ids).catch(() => [])); // The next round asks again.
      for (const waiter of waiting) {
        if (!decided.has(waiter.id) && !waiter.signal?.aborted) continue;
        waiting.delete(waiter);
        waiter.leave();
      }
      if (arrivals === seen && decided.size === 0) await sleep(POLL_MS);
    }
    polling = false;
  }

  /** Returns once the ticket is no longer pending, and throws when `signal` fires. */
  return async function untilDecided(id: string, signal?: AbortSignal): Promise<void> {
    await new Promise<void>((leave) => {
      waiting.add({ id, signal, leave });
      arrivals += 1;
      if (!polling) void poll();
    });
    signal?.throwIfAborted();
  };
}
