import { Problem } from '../../common/errors.ts';
import { listColumns, type ProbeFile, readProbeFile } from './read.ts';

const PROBES_SHOWN = 5;

/** What importing a file would store. One that cannot be imported yet still lists its columns, so that they can be mapped. */
export function previewProbeFile(file: ProbeFile) {
  const [columns] = attempt(() => listColumns(file));
  const [read, problem] = attempt(() => readProbeFile(file));
  return {
    columns: columns ?? [],
    probe_count: read?.probes.length ?? 0,
    probes: read?.probes.slice(0, PROBES_SHOWN) ?? [],
    notes: read?.notes ?? [],
    problem,
  };
}

function attempt<Value>(work: () => Value): [Value, null] | [null, string] {
  try {
    return [work(), null];
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return [null, error.message];
  }
}
