import type { UpstreamTry } from './ticket.ts';

/** The most requests that `concurrency: auto` opens at once. */
export const MAX_AUTO_CONCURRENCY = 128;

const FIRST_LIMIT = 2;
const MIN_ROUND = 8;
/** Answers this much slower than the quickest round's have been waiting in the target's queue. */
const QUEUEING = 1.3;
/** After this many rounds just under a limit that was too high, higher ones are tried again. */
const PATIENCE = 30;
const STRAGGLING = 3;
const OVERLOADED = [429, 503, 529];

export type Observe = (firstTry: Omit<UpstreamTry, 'started_at'>) => void;

const newRound = () => ({ begun: 0, others: 0, durations: [] as number[] });

/**
 * Finds how many requests a target takes at once. It doubles after each round of answers until they slow down or are
 * refused, and then searches between the last limit that held and the first that was too high.
 */
export function createAutoConcurrency() {
  let limit = FIRST_LIMIT;
  let [held, tooHigh] = [0, Infinity];
  let quickest = Infinity;
  /** The round before this one, if it was slow. */
  let slowed: { limit: number; typical: number; again?: boolean } | undefined;
  let [generation, roundsAtLimit] = [0, 0];
  let round = newRound();
  /** How many requests were refused, and are waiting to try again. */
  let retrying = 0;

  function change(next: number): void {
    const bounded = Math.max(1, Math.min(MAX_AUTO_CONCURRENCY, Math.floor(next)));
    if (bounded !== limit) [generation, roundsAtLimit] = [generation + 1, 0];
    [limit, round] = [bounded, newRound()];
  }

  function backOff(): void {
    tooHigh = limit;
    // A limit that held before and fails now shows that the target has less room than it had.
    if (held >= limit) held = 0;
    change(held || limit * 0.7);
  }

  function endRound(): void {
    const { durations } = round;
    const typical = durations.reduce((sum, each) => sum + each, 0) / durations.length;
    const error = Math.sqrt(durations.reduce((sum, each) => sum + (each - typical) ** 2, 0)) / durations.length;
    const before = slowed;
    slowed = undefined;
    // If fewer requests leave the answers just as slow, twice over, they have become longer and there was no queue.
    if (before && Math.abs(typical / before.typical - 1) <= Math.max(0.02, (1 - limit / before.limit) / 3)) {
      if (!before.again && limit > 1) {
        slowed = { limit, typical, again: true };
        return change(limit * 0.6);
      }
      quickest = Infinity;
      tooHigh += 1;
    }
    quickest = Math.min(quickest, typical + error);
    if (typical - 2 * error > quickest * QUEUEING) {
      [slowed, tooHigh, held] = [{ limit, typical }, limit, 0];
      if (limit === 1) quickest = typical;
      return change(Math.min(limit - 1, Math.round((limit * quickest) / typical)));
    }
    // Their slots stand idle, so a higher limit would seem to hold, and would then leave no room for their retries.
    if (retrying > 0) return change(limit);
    held = limit;
    if (tooHigh <= limit + 1 && ++roundsAtLimit >= PATIENCE) tooHigh = Math.ceil(limit * 1.5) + 2;
    change(tooHigh === Infinity ? limit * 2 : Math.max(limit, (limit + tooHigh) / 2));
  }

  return {
    limit: () => limit,
    /** Call it as a request is let through. Only its first try counts, and only while the limit is the same. */
    begin(): { observe: Observe; end(): void } {
      const [began, ownRound, size] = [generation, round, Math.max(MIN_ROUND, limit)];
      // A round is the first requests to be sent. The first to be answered would be the short ones.
      const counts = ++ownRound.begun <= size;
      let wasRefused = false;
      const observe: Observe = ({ status, failure, duration_ms }) => {
        wasRefused = OVERLOADED.includes(status ?? 0) || (failure === 'transient' && status === null);
        retrying += Number(wasRefused);
        if (began !== generation) return;
        if (wasRefused) return backOff();
        if (ownRound !== round || failure) return;
        // A request that hangs, fails or is answered from its ticket must not keep its round from ending.
        if (counts || ++round.others > STRAGGLING * size) round.durations.push(Math.max(1, duration_ms));
        if (round.durations.length >= size) endRound();
      };
      return { observe, end: () => void (retrying -= Number(wasRefused)) };
    },
  };
}

export type AutoConcurrency = ReturnType<typeof createAutoConcurrency>;
