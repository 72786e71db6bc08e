import pLimit, { type LimitFunction } from 'p-limit';

/** For each request on the wire, one more waits for its slot and one is being stored. The rest are being graded. */
const windowSize = (concurrency: number) => 3 * concurrency + 64;

/** A campaign's shards share one window, so that they keep their order and do not run dry together. */
const windows = new Map<string, { limit: LimitFunction; probes: number }>();

/**
 * Starts a campaign's probes only as fast as they finish. A probe that has not started takes next to no memory, and
 * answers cannot pile up in front of the grader.
 */
export const probeWindow = ({ id, concurrency }: { id: string; concurrency: number }) => ({
  async inTurn<Value>(this: void, work: () => Promise<Value>): Promise<Value> {
    const window = windows.get(id) ?? { limit: pLimit(windowSize(concurrency)), probes: 0 };
    windows.set(id, window);
    window.probes += 1;
    try {
      return await window.limit(work);
    } finally {
      if (--window.probes === 0) windows.delete(id);
    }
  },

  /** A held prompt takes no place, because a reviewer should see every one of them, not the first few. */
  onHeld(this: void, decided: Promise<unknown>): void {
    const limit = windows.get(id)?.limit;
    if (!limit) return;
    const narrow = () => void (limit.concurrency -= 1);
    limit.concurrency += 1;
    decided.then(narrow, narrow);
  },
});
