/** Turning a batch into a statement's parameters holds up the process for about 10 ms a megabyte. */
const MAX_CHARACTERS = 1_000_000;

/** Takes the next batch off a queue: at most `count` items, fewer if they are long, and never none. */
export function takeBatch<Item>(queue: Item[], count: number, characters: (item: Item) => number): Item[] {
  let [taken, size] = [0, 0];
  while (taken < Math.min(count, queue.length) && size < MAX_CHARACTERS) size += characters(queue[taken++]!);
  return queue.splice(0, taken);
}
