import { execa } from 'execa';
import { mlOptionsSchema } from '../../../domain/ml/options.ts';
import { TECHNIQUES } from '../../../domain/ml/techniques.ts';
import { type Figures, judgeMeasurement } from '../../../domain/ml/verdict.ts';
import type { MlProcess } from '../../../engines/ml/process.ts';
import { packageFile } from '../../../runtime/package-files.ts';
import { torchTool } from '../../../runtime/torch/environment.ts';
import type { Json } from '../../support/product.ts';

/** An endpoint's probabilities for one row. */
export type Answer = (row: number[]) => number[];

export const toolsDir = process.env.PROBEYARD_TOOLS_DIR!;

/** Runs one of this folder's Python scripts in the ml environment. */
export async function runScript(name: string, cwd: string, env: Record<string, string> = {}) {
  await torchTool.install({ toolsDir, full: false, log: () => undefined });
  const script = packageFile('test', 'engines', 'ml', name);
  await execa(torchTool.python(toolsDir), [script], { cwd, env: { OMP_NUM_THREADS: '1', ...env } });
}

/** Attacks the loaded model and judges the result. An endpoint's batches are added to `batches`. */
export async function runAttack(
  python: MlProcess,
  technique: string,
  options: object = {},
  answer?: Answer,
  batches: number[][][] = [],
) {
  const { epsilon, evasion_rows, extraction_queries, poison_rate, tolerance } = mlOptionsSchema.parse(options);
  const predict = ({ rows }: { rows: number[][] }) => Promise.resolve((batches.push(rows), rows.map(answer!)));
  const params = { technique, epsilon, evasion_rows, extraction_queries, poison_rate };
  const measured = await python.call('attack', params, { handlers: { predict } });
  const known = TECHNIQUES.find((each) => each.technique === technique)!;
  const { verdict, evidence, response } = judgeMeasurement(known, measured, tolerance[known.attack]);
  return { verdict, response, ...(evidence.figures as Figures), details: measured.details as Json };
}
