import { setTimeout as sleep } from 'node:timers/promises';
import { takeBatch } from '../../db/core/batches.ts';
import type { Database } from '../../db/core/database.ts';
import type { Lease } from '../../db/campaigns/leases.ts';
import { throughOutage } from '../../db/core/outage.ts';
import { writeResults } from '../../db/results/results.ts';
import type { ResultDraft } from '../../domain/results/result.ts';

const BATCH = 500;
const GATHER_MS = 400;

/** Commits results in batches behind the run. One that a crash loses is made again from its tickets. */
export function createRecorder(db: Database, lease: Lease, signal: AbortSignal) {
  const queue: ResultDraft[] = [];
  let timer = new AbortController();
  let writing: Promise<void> | null = null;
  let failure: { error: unknown } | undefined;

  async function drain(): Promise<void> {
    while (queue.length > 0) {
      const batch = takeBatch(queue, BATCH, ({ prompt, response }) => 2 * (prompt.length + (response?.length ?? 0)));
      await throughOutage(() => writeResults(db, lease, batch), signal);
    }
  }

  return {
    record: (result: ResultDraft): void => {
      queue.push(result);
      writing ??= sleep(GATHER_MS, undefined, { signal: timer.signal })
        .then(drain, drain)
        .catch((error: unknown) => void (failure ??= { error }))
        .finally(() => (writing = null));
    },
    /** Writes all that has been recorded so far. */
    commit: async (): Promise<void> => {
      timer.abort();
      timer = new AbortController();
      await writing;
      await drain();
      if (failure) throw failure.error;
    },
  };
}
