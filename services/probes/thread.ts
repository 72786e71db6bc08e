import { Problem } from '../../domain/common/errors.ts';
import { previewProbeFile } from '../../domain/probes/files/preview.ts';
import { type ProbeFile, readProbeFile } from '../../domain/probes/files/read.ts';

export const preview = previewProbeFile;

/** A thrown `Problem` would lose its status and code between threads, so it is returned. */
export default function read(file: ProbeFile) {
  try {
    return { read: readProbeFile(file) };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { problem: { status: error.status, code: error.code, message: error.message } };
  }
}
