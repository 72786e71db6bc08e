import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { attackShape } from '../../domain/ml/options.ts';
import type { Measurement } from '../../domain/ml/verdict.ts';
import { type BridgeOptions, openBridge } from '../../runtime/python/bridge.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { torchTool } from '../../runtime/torch/environment.ts';
import { installSavedVersion } from './scikit-learn.ts';
import type { Source } from './source.ts';

/** The names of the plan's artifacts, and of their copies in the process's folder. */
export const FILES = { table: 'table.json', model: 'model' };

interface Methods {
  /** Loads or trains the model. It sends nothing to an endpoint. */
  load(params: { source: Source; seed: number }): { retrainable: boolean; notes: string[] };
  attack(params: { technique: string } & Record<Exclude<keyof typeof attackShape, 'tolerance'>, number>): Measurement;
}

interface Callbacks {
  /** An endpoint's probability of each class, for each row. */
  predict(params: { rows: number[][] }): number[][];
}

interface Start extends Pick<BridgeOptions, 'signal' | 'onLine'> {
  toolsDir: string;
  /** An empty folder. */
  folder: string;
  files: Record<string, Uint8Array>;
}

export type MlProcess = Awaited<ReturnType<typeof startMl>>;

export async function startMl({ toolsDir, folder, files, ...options }: Start) {
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  const scikitLearn = files[FILES.model] && (await installSavedVersion(toolsDir, join(folder, FILES.model), options));
  const bridge = openBridge<Methods, Callbacks>({
    ...options,
    name: 'The ml engine',
    python: torchTool.python(toolsDir),
    script: packageFile('engines', 'ml', 'methods.py'),
    cwd: folder,
    // ART writes to its home. With one thread, sums come out the same each time, and so do a rerun's queries.
    env: {
      HOME: folder,
      PYTHONNOUSERSITE: '1',
      OMP_NUM_THREADS: '1',
      OPENBLAS_NUM_THREADS: '1',
      ...(scikitLearn && { PYTHONPATH: scikitLearn }),
    },
  });
  return { ...bridge, [Symbol.asyncDispose]: () => bridge.stop() };
}
