import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { Problem } from '../../domain/common/errors.ts';
import type { ProbeFile, readProbeFile } from '../../domain/probes/files/read.ts';

type Read = ReturnType<typeof readProbeFile>;
export type ThreadReply = Read | { problem: Pick<Problem, 'status' | 'code' | 'message'> };

/** A parsed file takes many times its size in memory. */
const oneAtATime = pLimit(1);

/** A large file takes seconds to parse, which on the main thread would stall the gateway and the scans' heartbeats. */
export const readProbeFileInThread = (file: ProbeFile): Promise<Read> =>
  oneAtATime(async () => {
    const thread = new Worker(new URL('./thread.ts', import.meta.url), { workerData: file });
    const [reply] = (await once(thread, 'message')) as [ThreadReply];
    if ('problem' in reply) throw new Problem(reply.problem.status, reply.problem.code, reply.problem.message);
    return reply;
  });
