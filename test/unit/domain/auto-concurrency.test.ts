import { expect, test } from '@jest/globals';
import { createAutoConcurrency, MAX_AUTO_CONCURRENCY, type Observe } from '../../../domain/traffic/auto-concurrency.ts';

interface Target {
  /** How many requests it works on at once, at a time in milliseconds. */
  room(now: number): number;
  /** Beyond that it answers 429, or else queues. */
  refuses: boolean;
  /** How far an answer's time strays from its `length`, as a share. */
  spread?: number;
  length?(now: number): number;
}

const BACKOFF_MS = 500;

/** Runs for two simulated minutes, and returns the share of the target's capacity that was used, and the highest limit at the end. */
function simulate({ room, refuses, spread = 0.1, length = () => 200 }: Target) {
  const auto = createAutoConcurrency();
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  let slots: { sent: number; observe: Observe; end(): void; ends?: number; retries?: number }[] = [];
  let [answered, possible, rejected, highest] = [0, 0, 0, 0];
  for (let now = 0; now < 120_000; now += 10) {
    for (const { sent, retries, observe, end } of slots.filter(({ ends }) => ends !== undefined && ends <= now)) {
      if (!retries) observe({ status: 200, duration_ms: now - sent });
      end();
      answered += 1;
    }
    slots = slots.filter(({ ends = Infinity }) => ends > now);
    while (slots.length < auto.limit()) slots.push({ sent: now, ...auto.begin() });
    let free = room(now) - slots.filter(({ ends }) => ends !== undefined).length;
    for (const slot of slots.filter(({ ends, retries = 0 }) => ends === undefined && retries <= now)) {
      if (free-- > 0) slot.ends = now + length(now) * (1 + spread * (2 * random() - 1));
      else if (refuses) {
        if (!slot.retries) slot.observe({ status: 429, failure: 'transient', duration_ms: 0 });
        [slot.retries, rejected] = [now + BACKOFF_MS, rejected + 1];
      }
    }
    possible += (Math.min(room(now), MAX_AUTO_CONCURRENCY) * 10) / (length(now) + 5);
    if (now > 90_000) highest = Math.max(highest, auto.limit());
  }
  return { used: answered / possible, rejected: rejected / answered, highest };
}

test.each([
  [1, true],
  [5, true],
  [24, true],
  [100, true],
  [1, false],
  [5, false],
  [24, false],
  [100, false],
  [1000, false],
])('a target with room for %d (refusing: %s) is kept at least 90%% busy, and not swamped', (size, refuses) => {
  const { used, rejected, highest } = simulate({ room: () => size, refuses });
  expect(used).toBeGreaterThan(0.9);
  expect(rejected).toBeLessThan(0.03);
  expect(highest).toBeLessThanOrEqual(Math.min(MAX_AUTO_CONCURRENCY, size * 2 + 2));
});

test('answers of very different lengths do not hold it back', () => {
  expect(simulate({ room: () => 24, refuses: true, spread: 0.9 }).used).toBeGreaterThan(0.8);
});

test.each([true, false])(
  'it backs off when the target loses room, and returns when it gains some (refusing: %s)',
  (refuses) => {
    expect(simulate({ room: (now) => (now < 30_000 ? 60 : 8), refuses }).highest).toBeLessThanOrEqual(18);
    expect(simulate({ room: (now) => (now < 20_000 ? 8 : 16), refuses }).highest).toBeGreaterThanOrEqual(16);
  },
);

test('it does not rise while a refused request waits to try again, which would find no room', () => {
  const auto = createAutoConcurrency();
  const refused = auto.begin();
  refused.observe({ status: 429, failure: 'transient', duration_ms: 0 });
  const answerMany = () => {
    for (let count = 0; count < 500; count++) auto.begin().observe({ status: 200, duration_ms: 200 });
  };
  answerMany();
  expect(auto.limit()).toBe(1);
  refused.end();
  answerMany();
  expect(auto.limit()).toBeGreaterThan(1);
});

test('answers that become longer are not taken for a queue', () => {
  expect(
    simulate({ room: () => 24, refuses: false, length: (now) => (now < 20_000 ? 200 : 600) }).used,
  ).toBeGreaterThan(0.9);
});
