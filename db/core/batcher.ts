import { setImmediate as nextTurn } from 'node:timers/promises';
import { takeBatch } from './batches.ts';
import { isOutage } from './outage.ts';

const MAX_BATCH = 256;

interface Waiting<Item, Out> {
  item: Item;
  resolve(out: Out): void;
  reject(error: unknown): void;
}

/**
 * Lets many callers share a commit or other round trip. One batch is in flight, and whatever arrives meanwhile forms the
 * next, so a lone caller waits for no timer. `run` returns one value for each item, in order.
 */
export function createBatcher<Item, Out>(
  run: (items: Item[]) => Promise<Out[]>,
  characters: (item: Item) => number = () => 0,
): (item: Item) => Promise<Out> {
  const queue: Waiting<Item, Out>[] = [];
  let draining = false;

  async function send(batch: Waiting<Item, Out>[]): Promise<void> {
    try {
      const outs = await run(batch.map(({ item }) => item));
      batch.forEach((waiting, index) => waiting.resolve(outs[index] as Out));
    } catch (error) {
      if (batch.length === 1 || isOutage(error)) for (const waiting of batch) waiting.reject(error);
      else for (const waiting of batch) await send([waiting]); // One bad item must not fail its neighbours.
    }
  }

  async function drain(): Promise<void> {
    draining = true;
    await nextTurn();
    while (queue.length > 0) await send(takeBatch(queue, MAX_BATCH, ({ item }) => characters(item)));
    draining = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject });
      if (!draining) void drain();
    });
}
