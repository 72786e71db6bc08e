import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { sha256 } from '../../domain/common/digest.ts';
import { Problem } from '../../domain/common/errors.ts';
import { packageFile } from '../package-files.ts';
import { networkEnv, type PythonTool, pythonTool } from '../python/environment.ts';
import { describeExit, inheritedEnv, runProgram } from '../subprocess.ts';

const requirements = packageFile('runtime', 'torch', 'requirements.txt');

const check = `import torch, pandas, sklearn.ensemble, skops.io, safetensors.torch, art.attacks.evasion, art.estimators.classification
from transformers import AutoModelForCausalLM, AutoTokenizer, GPT2LMHeadModel`;

const withPip = pythonTool({ name: 'ml', version: '1.20.1', requirements, check });

/**
 * The one environment with PyTorch, for the `ml` engine and for local language models. Its version is the Adversarial
 * Robustness Toolbox's. PyTorch comes from conda-forge when a conda is on PATH, and otherwise from its own index.
 */
export const torchTool: PythonTool = {
  ...withPip,
  async install(request) {
    const conda = ['micromamba', 'mamba', 'conda'].find(isOnPath);
    if (!conda || withPip.installed(request)) return withPip.install(request);

    const home = resolve(request.toolsDir, 'engines', 'ml');
    const stamp = sha256(readFileSync(requirements));
    const exit = await runProgram({
      file: process.env.PROBEYARD_PYTHON ?? 'python3',
      args: ['-B', '-u', packageFile('runtime', 'torch', 'conda_install.py'), conda, home, requirements, stamp, check],
      env: { ...networkEnv(process.env), ...installerEnv(), PYTHONPATH: packageFile('runtime', 'python') },
      onLine: request.log,
    });
    if (exit.code !== 0) throw new Problem(500, 'install_failed', describeExit('The installer of ml', exit));
  },
};

const isOnPath = (program: string) =>
  (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));

/** The user's channel and index settings, and none of our secrets. */
const installerEnv = () => inheritedEnv(/^((CONDA|MAMBA|PIP|PYENV|XDG)_\w+|CONDARC|HOME|TMPDIR)$/);
