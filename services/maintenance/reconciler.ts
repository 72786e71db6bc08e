import { setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../services.ts';

const TICK_MS = 1000;

/** Something that brings the world in line with the database. It is safe to repeat, and to run in several processes. */
export interface MaintenanceJob {
  name: string;
  /** Without it, the job runs every second and at every nudge. */
  everyMs?: number;
  run(services: Services): Promise<void>;
}

/** Runs each job in a loop of its own, so that one that waits for Temporal holds up no other. */
export function startReconciler(services: Services, jobs: readonly MaintenanceJob[]) {
  const stopping = new AbortController();
  let nudged = new AbortController();

  async function repeat(job: MaintenanceJob): Promise<void> {
    let failing = false;
    while (!stopping.signal.aborted) {
      const signal = job.everyMs ? stopping.signal : nudged.signal;
      try {
        await services.temporal.withAbortSignal(stopping.signal, () => job.run(services));
        failing = false;
      } catch (error) {
        if (!failing && !stopping.signal.aborted) services.log.warn({ err: error }, `cannot ${job.name}; will retry`);
        failing = true;
      }
      await sleep(job.everyMs ?? TICK_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  const loops = jobs.map(repeat);
  return {
    nudge(): void {
      nudged.abort();
      if (!stopping.signal.aborted) nudged = new AbortController();
    },
    async stop(): Promise<void> {
      stopping.abort();
      nudged.abort();
      await Promise.all(loops);
    },
  };
}
