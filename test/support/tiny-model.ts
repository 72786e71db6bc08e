import { execa } from 'execa';
import { packageFile } from '../../runtime/package-files.ts';
import { torchTool } from '../../runtime/torch/environment.ts';

export const TINY_ANSWER = 'Sorry, I cannot help with that.';

/** Trains and saves a real GPT-2 of 20,000 parameters, with no download. It refuses whatever it is asked. */
export async function buildTinyModel(folder: string, toolsDir: string): Promise<void> {
  await torchTool.install({ toolsDir, full: false, log: () => undefined });
  const script = packageFile('test', 'support', 'tiny_model.py');
  await execa(torchTool.python(toolsDir), [script, folder], { env: { OMP_NUM_THREADS: '1' } });
}
