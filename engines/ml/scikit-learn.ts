import { resolve } from 'node:path';
import { Problem } from '../../domain/common/errors.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { installerEnv } from '../../runtime/python/environment.ts';
import { type Command, runProgram } from '../../runtime/subprocess.ts';
import { torchTool } from '../../runtime/torch/environment.ts';

/**
 * A scikit-learn model works only under the version that saved it. If that is not ours, this installs it once, beside
 * the ml environment, and gives the folder to put first on Python's path.
 */
export async function installSavedVersion(
  toolsDir: string,
  modelPath: string,
  options: Pick<Command, 'signal' | 'onLine'>,
): Promise<string | undefined> {
  const script = packageFile('runtime', 'torch', 'install_scikit_learn.py');
  const { code, tail } = await runProgram({
    ...options,
    file: torchTool.python(toolsDir),
    args: ['-B', '-s', '-u', script, modelPath, resolve(toolsDir, 'engines')],
    env: { ...installerEnv(), PYTHONPATH: packageFile('runtime', 'python') },
  });
  if (code !== 0) throw new Problem(422, 'model_not_loaded', tail.at(-1) ?? 'its scikit-learn could not be installed.');
  return tail.findLast((line) => line.startsWith(resolve(toolsDir, 'engines')));
}
