import { parentPort, workerData } from 'node:worker_threads';
import { Problem } from '../../domain/common/errors.ts';
import { type ProbeFile, readProbeFile } from '../../domain/probes/files/read.ts';
import type { ThreadReply } from './read.ts';

parentPort?.postMessage(read());

function read(): ThreadReply {
  try {
    return readProbeFile(workerData as ProbeFile);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { problem: { status: error.status, code: error.code, message: error.message } };
  }
}
