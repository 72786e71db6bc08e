import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { watchStalls } from '../stalls.ts';

/** The oldest marks are forgotten beyond this many. */
const MAX_REMEMBERED = 10_000;
/** Requests queue up while the process is busy for this long, and are then read in any order. */
const STALL_MS = 75;
/** Such a queue takes a while to read, and a turn of the event loop for each new connection. */
const [BACKLOG_MS, BACKLOG_TURNS] = [150, 32];

/** Where a call stands among those with the same mark. `tied` means that nothing shows which of two was sent first. */
export type Rank = 'first' | 'later' | 'tied';

interface FirstText {
  hash: string;
  at: number;
  hasRival: boolean;
  rank?: Promise<Rank>;
}

export type Arrivals = ReturnType<typeof createArrivals>;

/**
 * The order in which marked calls reached this process. The database does not know it: it may have been away when a
 * probe's own call came, and two lookups can overtake each other.
 */
export function createArrivals() {
  const firstTexts = new Map<string, FirstText>();
  let wholeSince = performance.now();
  /** It starts with the first task, so that a server that taps nothing runs no timer. */
  let stalledSince: ReturnType<typeof watchStalls> | undefined;

  async function rankFirst(first: FirstText): Promise<Rank> {
    stalledSince ??= watchStalls(STALL_MS);
    if (!stalledSince(first.at - BACKLOG_MS)) return 'first';
    await sleep(BACKLOG_MS);
    for (let turn = 0; turn < BACKLOG_TURNS; turn++) await nextTurn();
    return first.hasRival ? 'tied' : 'first';
  }

  return {
    /** Notes a call of this kind, by the hash of its user's text. `at` is the `performance.now()` of its arrival. */
    note(tokens: string[], kind: string, hash: string, at: number): void {
      for (const token of tokens) {
        const first = firstTexts.get(`${token} ${kind}`) ?? { hash, at, hasRival: false };
        first.hasRival ||= first.hash !== hash;
        if (at < first.at) Object.assign(first, { hash, at });
        firstTexts.set(`${token} ${kind}`, first);
        if (firstTexts.size > MAX_REMEMBERED) firstTexts.delete(firstTexts.keys().next().value!);
      }
    },

    /** A call was refused before it could be noted. */
    noteGap: () => void (wholeSince = performance.now()),

    /** The rank of a noted call, in a turn of this age. It is `later` if this process may have missed part of the turn. */
    async rank(token: string, kind: string, hash: string, turnSeconds: number): Promise<Rank> {
      const first = firstTexts.get(`${token} ${kind}`);
      if (first?.hash !== hash || performance.now() - wholeSince < turnSeconds * 1000) return 'later';
      return (first.rank ??= rankFirst(first));
    },
  };
}
