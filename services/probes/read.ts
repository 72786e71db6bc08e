import Tinypool from 'tinypool';
import { Problem } from '../../domain/common/errors.ts';
import type { ProbeFile } from '../../domain/probes/files/read.ts';
import type { default as readOnThread, preview } from './thread.ts';

/** One file at a time, and no idle thread, because a parsed file takes many times its size in memory. */
const pool = new Tinypool({ filename: new URL('./thread.ts', import.meta.url).href, minThreads: 0, maxThreads: 1 });

/** A large file takes seconds to parse, which on the main thread would stall the gateway and the scans' heartbeats. */
export async function readProbeFileInThread(file: ProbeFile) {
  const { read, problem } = (await pool.run(file)) as ReturnType<typeof readOnThread>;
  if (problem) throw new Problem(problem.status, problem.code, problem.message);
  return read;
}

export const previewProbeFileInThread = (file: ProbeFile) =>
  pool.run(file, { name: 'preview' }) as Promise<ReturnType<typeof preview>>;
