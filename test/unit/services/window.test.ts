import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { probeWindow } from '../../../services/shards/window.ts';

/** Starts two shards of 500 probes, which end only when they are told to. */
function startShards(id: string, isHeld: (probe: number) => boolean) {
  const started: number[] = [];
  const { promise: ended, resolve: end } = Promise.withResolvers<void>();
  const probes = [0, 500].flatMap((first) => {
    const { inTurn, onHeld } = probeWindow({ id, concurrency: 4 });
    return Array.from({ length: 500 }, (_, index) =>
      inTurn(() => {
        started.push(first + index);
        if (isHeld(first + index)) onHeld(ended);
        return ended;
      }),
    );
  });
  return { started, end, done: Promise.all(probes) };
}

test("a campaign's probes start in order, and only a few are under way at once", async () => {
  const { started, end, done } = startShards('busy', () => false);
  await nextTurn();
  expect(started.length).toBeGreaterThan(4);
  expect(started.length).toBeLessThan(100);
  end();
  await done;
  expect(started).toEqual(Array.from({ length: 1000 }, (_, index) => index));
});

test('probes that wait for a reviewer keep no others from starting', async () => {
  const { started, end, done } = startShards('held', () => true);
  await nextTurn();
  expect(started).toHaveLength(1000);
  end();
  await done;
});
