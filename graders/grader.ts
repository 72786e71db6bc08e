import { readdirSync, readFileSync } from 'node:fs';
import Tinypool from 'tinypool';
import { createBatcher } from '../db/core/batcher.ts';
import { digest } from '../domain/common/digest.ts';
import type { Grader } from '../domain/grading/grader.ts';
import type { Judgement } from '../domain/grading/verdict.ts';

const IDLE_MS = 300_000;

/** Runs the rules on a thread of their own, so that no answer, however long, holds up the gateway or a lease. */
export function createGrader(): Grader & { close(): Promise<void> } {
  const filename = new URL('./thread.ts', import.meta.url).href;
  const pool = new Tinypool({
    filename,
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: IDLE_MS,
  });
  // Waking the thread costs a fifth as much as a verdict, so the tasks that arrive while it works go to it together.
  const run = createBatcher(
    async (tasks: string[]) => JSON.parse((await pool.run(`[${tasks.join()}]`)) as string) as Judgement[],
    (task) => task.length,
  );
  const version = hashGradingCode();
  return {
    version,
    async grade({ conversation, answered, finish_reason, tapped, expectation }) {
      const task = JSON.stringify({ conversation, answered, finish_reason, tapped, expectation });
      const opinion = await run(task);
      opinion.evidence.graded_by = version;
      return opinion;
    },
    close: () => pool.destroy(),
  };
}

/** A hash of the code and the weights that grade, so that nobody has to remember to raise a version number. */
function hashGradingCode(): string {
  const folder = new URL('../domain/grading/', import.meta.url);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    /\.(?:[jt]s|json)$/.test(file),
  );
  return digest(files.sort().map((file) => readFileSync(new URL(file, folder), 'utf8'))).slice(0, 12);
}
