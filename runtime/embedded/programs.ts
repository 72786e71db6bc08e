import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { packageFile } from '../package-files.ts';
import { describeExit, runProgram } from '../subprocess.ts';
import { downloadPostgres, downloadTemporal, type Tools } from './downloads.ts';
import { unavailable } from './service.ts';

/** The path of one of PostgreSQL's programs, such as `postgres`, `pg_dump` or `psql`, installed first if need be. */
export async function postgresProgram(name: string, tools: Tools): Promise<string> {
  const path = join((await condaRuntime(tools)) ?? (await downloadPostgres(tools)), name);
  if (existsSync(path)) return path;
  throw unavailable(`This PostgreSQL has no ${name}. Put micromamba, mamba or conda on PATH to get a complete one.`);
}

/** The path of the Temporal CLI, installed first if need be. */
export async function temporalProgram(tools: Tools): Promise<string> {
  return join((await condaRuntime(tools)) ?? (await downloadTemporal(tools)), 'temporal');
}

/** The `bin` folder of the runtime that the launcher's code installs, or null when there is no conda to do so. */
async function condaRuntime({ toolsDir, log }: Tools): Promise<string | null> {
  const prefix = resolve(toolsDir, 'runtime');
  const whole = () => existsSync(join(prefix, 'bin', 'postgres')) && !existsSync(`${prefix}.partial`);
  if (!whole()) {
    const args = [packageFile('bin', 'provision.js'), resolve(toolsDir)];
    // conda needs the user's own settings: mirrors, proxies and certificates.
    const env = process.env as Record<string, string>;
    const exit = await runProgram({ file: process.execPath, args, env, onLine: log });
    if (exit.code !== 0) throw unavailable(describeExit('Installing PostgreSQL and Temporal', exit));
  }
  return whole() ? join(prefix, 'bin') : null;
}
