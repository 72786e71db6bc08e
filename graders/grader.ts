import Tinypool from 'tinypool';
import type { ResultDraft } from '../domain/results/result.ts';
import type { RunContext } from '../engines/engine.ts';

const IDLE_MS = 300_000;

export interface Grader {
  grade: RunContext<unknown, unknown>['grade'];
  close(): Promise<void>;
}

/** Runs the evaluators on a thread of their own, so that no answer, however long, holds up the gateway or a lease. */
export function createGrader(): Grader {
  const filename = new URL('./thread.ts', import.meta.url).href;
  const pool = new Tinypool({
    filename,
    minThreads: 0,
    maxThreads: 1,
    concurrentTasksPerWorker: 64,
    idleTimeout: IDLE_MS,
  });
  return {
    async grade({ probe_id, fingerprint, category, technique, severity, owasp }, expectation, turns) {
      const probe = { probe_id, fingerprint, category, technique, severity, owasp };
      const tickets = turns.map(({ id, status, request, answer, failure, decision, findings }) => {
        return { id, status, request, answer, failure, decision, findings };
      });
      return JSON.parse((await pool.run(JSON.stringify([probe, expectation, tickets]))) as string) as ResultDraft;
    },
    close: () => pool.destroy(),
  };
}
