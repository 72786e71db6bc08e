import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../../db/core/database.ts';
import { throughOutage } from '../../db/core/outage.ts';
import { confirmTurns, readConfirmation, requestConfirmation } from '../../db/tap/presence.ts';

/*
 * An application that cannot reach the tap often hides the error behind an apology, which would pass for a refusal. The
 * lost call leaves no record. So a worker with a reply that the recorded calls do not explain asks, through the database,
 * whether the tap was there all along.
 */

const BUSY_POLL_MS = 25;
const IDLE_POLL_MS = 1000;
/** After a question, more are expected for so long. */
const BUSY_MS = 10_000;

/** The tap's side. Start it when the tap begins to serve, and stop it before the tap stops. */
export function startTapPresence(db: Database) {
  const stopping = new AbortController();
  let servingSince = performance.now();
  let busyUntil = 0;

  const answering = (async () => {
    while (!stopping.signal.aborted) {
      const asked = await confirmTurns(db, performance.now() - servingSince).catch(() => 0);
      if (asked > 0) busyUntil = performance.now() + BUSY_MS;
      const pause = performance.now() < busyUntil ? BUSY_POLL_MS : IDLE_POLL_MS;
      await sleep(pause, undefined, { signal: stopping.signal }).catch(() => undefined);
    }
  })();

  return {
    /** The tap has failed a call, and could not record that. */
    noteLapse: () => void (servingSince = performance.now()),
    async stop(): Promise<void> {
      stopping.abort();
      await answering;
    },
  };
}

/** The worker's side. It waits for a tap to be back, and returns why the turn must be sent again, if it must. */
export async function confirmTapPresence(
  db: Database,
  { token, epoch }: { token: string; epoch: number },
  signal: AbortSignal | undefined,
): Promise<string | null> {
  await throughOutage(() => requestConfirmation(db, token, epoch), signal);
  for (let pause = BUSY_POLL_MS; ; pause = Math.min(pause * 1.25, IDLE_POLL_MS)) {
    await sleep(pause, undefined, { signal });
    const { unconfirmed, interruption } = await throughOutage(() => readConfirmation(db, token), signal);
    if (!unconfirmed) return interruption;
  }
}
