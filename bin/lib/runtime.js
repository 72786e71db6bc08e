import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { runInstaller } from './child.js';
import { withLock } from './lock.js';
import { progress } from './set-up.js';

const PACKAGES = ['nodejs=24', 'temporalio-cli', 'postgresql=18'];
const PROGRAMS = ['node', 'temporal', 'postgres'];

/** Makes sure that `<toolsDir>/runtime` is whole. False when it is not, and there is no conda to install it with. */
export async function provisionRuntime(toolsDir, meanwhile) {
  const prefix = join(toolsDir, 'runtime');
  // A conda prefix cannot be moved into place, so this file marks one that is being written or was interrupted.
  const partial = `${prefix}.partial`;
  const whole = () => PROGRAMS.every((name) => existsSync(join(runtimeBin(toolsDir), name))) && !existsSync(partial);
  if (whole()) return true;

  const conda = ['micromamba', 'mamba', 'conda'].find(isOnPath);
  if (!conda) return false;
  mkdirSync(toolsDir, { recursive: true });
  const installing = withLock(`${prefix}.lock`, 'install the runtime', async () => {
    if (whole()) return;
    progress(`Installing Node, PostgreSQL and Temporal from conda-forge into ${prefix} (first run only)...`);
    writeFileSync(partial, '');
    rmSync(prefix, { recursive: true, force: true });
    const source = ['--override-channels', '--channel', 'conda-forge'];
    await runInstaller(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...source, ...PACKAGES]);
    rmSync(partial);
  });
  await Promise.all([installing, meanwhile?.()]);
  return true;
}

export const runtimeBin = (toolsDir) => join(toolsDir, 'runtime', 'bin');

/** Root's tools stay out of its home, where the unprivileged user that runs PostgreSQL could not reach them. */
export function toolsDirectory(env) {
  if (env.PROBEYARD_TOOLS_DIR) return resolve(env.PROBEYARD_TOOLS_DIR);
  if (process.getuid?.() === 0) return '/var/cache/probeyard';
  const cache = process.platform === 'darwin' ? join(homedir(), 'Library', 'Caches') : join(homedir(), '.cache');
  return resolve(env.XDG_CACHE_HOME || cache, 'probeyard');
}

const isOnPath = (name) => (process.env.PATH ?? '').split(delimiter).some((dir) => existsSync(join(dir, name)));
