// What a new user waits for and stores. These rows download packages, so they run outside the network namespace.
import { mkdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { say } from '../../cli/output/terminal.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { environment, removeDir, scratchDir } from '../../test/support/product.ts';
import { toolsDir } from '../backing.ts';
import type { Line } from './lines.ts';

export interface InstallationBench {
  rounds: number;
  /** The git revision that HEAD is compared with. */
  baseline: string;
}

export async function installedSizeRow({ baseline }: InstallationBench): Promise<Line[]> {
  const ours = [await installedMegabytes('HEAD')];
  const theirs = { name: baseline, values: [await installedMegabytes(baseline)] };
  return [{ work: 'MB of the packed package, installed with its dependencies', ours, baseline: theirs }];
}

export async function coldStartRow({ rounds, baseline }: InstallationBench): Promise<Line[]> {
  const [ours, values]: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    ours.push(await coldStartSeconds('HEAD'));
    values.push(await coldStartSeconds(baseline));
  }
  const work = 'Seconds from `npm start` in a fresh clone, with empty caches, to results';
  return [{ work, ours, baseline: { name: baseline, values }, goal: { atMost: 0.75 } }];
}

async function installedMegabytes(revision: string): Promise<number> {
  using stack = new DisposableStack();
  const scratch = stack.adopt(scratchDir(), removeDir);
  const [clone, project] = [await cloneInto(scratch, revision), join(scratch, 'project')];
  const run = execa({ env: newUserEnvironment({ PROBEYARD_TOOLS_DIR: toolsDir }), extendEnv: false });
  const { stdout: tarball } = await run({ cwd: clone })`npm pack --silent`;
  await mkdir(project);
  await run`npm install --prefix ${project} ${join(clone, tarball)}`;
  // A package that is small because it cannot start does not count.
  await run`${join(project, 'node_modules/.bin/probeyard')} engines list`;
  return Number.parseInt((await run`du -sm ${join(project, 'node_modules')}`).stdout);
}

async function coldStartSeconds(revision: string): Promise<number> {
  await using stack = new AsyncDisposableStack();
  const scratch = stack.adopt(scratchDir(), removeDir);
  const cwd = await cloneInto(scratch, revision);
  const env = newUserEnvironment({
    npm_config_cache: join(scratch, 'npm'),
    CONDA_PKGS_DIRS: join(scratch, 'conda'),
    XDG_CACHE_HOME: join(scratch, 'cache'),
    PROBEYARD_TOOLS_DIR: join(scratch, 'tools'),
    PROBEYARD_DATA_DIR: join(scratch, 'data'),
    PROBEYARD_PORT: '0',
  });
  const began = performance.now();
  const seconds = () => (performance.now() - began) / 1000;
  const start = execa('npm', ['start'], { cwd, env, extendEnv: false, all: true, detached: true, reject: false });
  for await (const line of start.iterable({ from: 'all' })) {
    if (/^(Installing|added|Building|Starting|Demo)/.test(line))
      say(`  ${revision} at ${seconds().toFixed(1)} s: ${line}`);
    if (line.startsWith('Results ')) {
      const taken = seconds();
      process.kill(-start.pid!, 'SIGINT'); // As Ctrl-C does. Leaving the loop waits for the server to stop.
      return taken;
    }
  }
  throw new Error(`\`npm start\` at ${revision} ended without results:\n${(await start).all}`);
}

async function cloneInto(scratch: string, revision: string): Promise<string> {
  const clone = join(scratch, 'clone');
  const { stdout: commit } = await execa({ cwd: packageFile() })`git rev-parse --verify ${revision}`;
  await execa`git clone --quiet --no-checkout ${packageFile()} ${clone}`;
  await execa({ cwd: clone })`git checkout --quiet ${commit}`;
  return clone;
}

/** The PATH that the user had before npm and the launcher added this checkout's programs and the runtime's Node. */
function newUserEnvironment(variables: Record<string, string>) {
  const isAdded = (folder: string) => folder.startsWith(toolsDir) || folder.endsWith('node_modules/.bin');
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !isAdded(folder));
  return environment({ ...variables, PATH: folders.join(delimiter) });
}
