import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { sha256 } from '../../domain/common/digest.ts';
import { Problem } from '../../domain/common/errors.ts';
import { packageFile } from '../package-files.ts';
import { describeExit, inheritedEnv, runProgram } from '../subprocess.ts';
import type { Tool } from '../tool.ts';

export interface PythonToolSpec {
  /** Names the folder, `<toolsDir>/engines/<name>`. */
  name: string;
  version: string;
  /**
   * The path of a requirements file that pins every package, indirect ones too: no dependency is resolved, so one can be
   * left out. Make it with `uv pip compile --universal --python-version 3.11 --no-header --no-annotate`.
   */
  requirements: string;
  /** The file that `--full` installs instead. */
  fullRequirements?: string;
  /** Python source that must succeed in the new environment. Import what a run imports: that also compiles it. */
  check: string;
  /** The minor versions of Python 3 that the pins support. */
  pythons?: { oldest: number; newest: number };
}

export interface PythonTool extends Tool {
  /** The environment's interpreter. */
  python(toolsDir: string): string;
  /** Which set of requirements is installed, whole and at the current pins. */
  edition(toolsDir: string): 'slim' | 'full' | null;
}

/** A Python package in an environment of its own, installed under a lock and counted as installed only when whole. */
export function pythonTool(spec: PythonToolSpec): PythonTool {
  const { name, version, requirements, fullRequirements, check, pythons = { oldest: 11, newest: 14 } } = spec;
  const home = (toolsDir: string) => resolve(toolsDir, 'engines', name);
  const python = (toolsDir: string) => join(home(toolsDir), 'bin', 'python');
  const hashFile = (file: string) => sha256(readFileSync(file));

  function edition(toolsDir: string) {
    const stampFile = join(home(toolsDir), '.installed');
    if (!existsSync(stampFile) || !existsSync(python(toolsDir))) return null;
    const stamp = readFileSync(stampFile, 'utf8');
    if (fullRequirements && stamp === hashFile(fullRequirements)) return 'full';
    return stamp === hashFile(requirements) ? 'slim' : null;
  }

  return {
    version,
    python,
    edition,
    installed: ({ toolsDir }) => edition(toolsDir) !== null,
    async install({ toolsDir, full, log }) {
      const file = (full && fullRequirements) || requirements;
      const present = edition(toolsDir);
      if (present === 'full' || (present === 'slim' && file === requirements)) return;
      const env = installerEnv();
      const script = packageFile('runtime', 'python', 'python_install.py');
      const args = ['-I', '-u', script, home(toolsDir), file, hashFile(file), check];
      const exit = await runProgram({ file: await findPython(name, pythons, env), args, env, onLine: log });
      if (exit.code !== 0) throw new Problem(500, 'install_failed', describeExit(`The installer of ${name}`, exit));
    },
  };
}

/** What a program needs to download something on this network: proxies, certificates and the model hub's settings. */
export const networkEnv = (env: NodeJS.ProcessEnv): Record<string, string> =>
  inheritedEnv(/^((HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|HF_(ENDPOINT|HUB_\w+))$/i, env);

// An install runs packages' build scripts, so it gets the user's index settings and none of our secrets.
const INSTALLER_VARIABLES = /^((PIP|UV|XDG|PYENV|ASDF|MISE)_\w+|PROBEYARD_PYTHON|HOME|NETRC|TMPDIR|LD_LIBRARY_PATH)$/;

export const installerEnv = () => ({ ...networkEnv(process.env), ...inheritedEnv(INSTALLER_VARIABLES) });

const DESCRIBE_PYTHON = `import sys, importlib.util as u
print("python", sys.version_info[1], bool(u.find_spec("ensurepip")), sys.executable)`;

async function findPython(
  name: string,
  { oldest, newest }: { oldest: number; newest: number },
  env: Record<string, string>,
): Promise<string> {
  const versioned = Array.from({ length: newest - oldest + 1 }, (_, step) => `python3.${newest - step}`);
  const rejected: string[] = [];
  for (const file of env.PROBEYARD_PYTHON ? [env.PROBEYARD_PYTHON] : ['python3', ...versioned]) {
    const { tail } = await runProgram({ file, args: ['-I', '-c', DESCRIBE_PYTHON], env, timeoutMs: 60_000 });
    const [, minor, hasVenv, path] = /^python (\d+) (\w+) (.+)$/m.exec(tail.join('\n')) ?? [];
    if (!path) {
      if (env.PROBEYARD_PYTHON) rejected.push(`${file} does not run`);
    } else if (Number(minor) < oldest || Number(minor) > newest) rejected.push(`${file} is 3.${minor}`);
    else if (hasVenv !== 'True') rejected.push(`${file} lacks the venv module, which Debian packages as python3-venv`);
    else return path;
  }
  throw new Problem(
    409,
    'python_missing',
    `${name} needs Python 3.${oldest} to 3.${newest}, but ${rejected.join(' and ') || 'PATH has no python3'}. ` +
      'Install one, or set PROBEYARD_PYTHON to its path.',
  );
}
