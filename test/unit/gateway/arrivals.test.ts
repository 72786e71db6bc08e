import { expect, jest, test } from '@jest/globals';
import { createArrivals } from '../../../gateway/tap/arrivals.ts';

const stall = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test('the call that arrived first is first, even when it is noted second', async () => {
  const arrivals = createArrivals();
  arrivals.note(['token'], 'agent', 'bystander', performance.now() + 1001);
  arrivals.note(['token'], 'agent', 'task', performance.now() + 500);
  expect(await arrivals.rank('token', 'agent', 'bystander', 0)).toBe('later');
  expect(await arrivals.rank('token', 'agent', 'task', 0)).toBe('first');
});

test('two calls that queued up during a stall are tied, and a lone one is not', async () => {
  const arrivals = createArrivals();
  stall(100);
  arrivals.note(['quoted', 'lone'], 'agent', 'one', performance.now());
  const ranks = ['quoted', 'lone'].map((token) => arrivals.rank(token, 'agent', 'one', 0));
  setImmediate(() => arrivals.note(['quoted'], 'agent', 'other', performance.now()));
  expect(await Promise.all(ranks)).toEqual(['tied', 'first']);
});

test('no call is first in a turn during which another was refused unread', async () => {
  const clock = jest.spyOn(performance, 'now').mockReturnValue(0);
  const arrivals = createArrivals();
  clock.mockReturnValue(60_000);
  arrivals.note(['token'], 'agent', 'bystander', 60_000);
  expect(await arrivals.rank('token', 'agent', 'bystander', 5)).toBe('first');
  arrivals.noteGap();
  expect(await arrivals.rank('token', 'agent', 'bystander', 5)).toBe('later');
  clock.mockRestore();
});
