import { existsSync, readFileSync } from 'node:fs';
import { chmod, cp, mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { sha256 } from '../../domain/common/digest.ts';
import { Problem } from '../../domain/common/errors.ts';
import type { Tool } from '../../runtime/tool.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { describeExit, inheritedEnv, runProgram } from '../../runtime/subprocess.ts';
import { DEFAULT_BINARY, type Settings } from './options.ts';
import { type Listing, inspectPromptfoo, networkVariables, pathWithOurNode } from './program.ts';

const PINNED = packageFile('engines', 'promptfoo', 'pinned');
const RECORD = 'installed.json';
const STAGING = 'staging-';
const ABANDONED_AFTER_MS = 3_600_000;

/** Installs from the lock file into a staging folder, runs the result, and only then moves it into place. */
export const tool: Tool<Settings> = {
  version: '0.126.0',

  installed: ({ toolsDir, settings }) =>
    settings && settings.binary !== DEFAULT_BINARY
      ? existsSync(binaryPath(toolsDir, settings.binary))
      : pinnedListing(toolsDir) !== null,

  async install({ toolsDir, log }) {
    if (pinnedListing(toolsDir)) return;
    const target = binaryPath(toolsDir, '.venv');
    const staging = await newStaging(dirname(target));
    try {
      await cp(PINNED, staging, { recursive: true });
      log(`Installing promptfoo ${tool.version}`);
      const exit = await runProgram({
        file: 'npm',
        args: ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier', '--prefer-offline'],
        cwd: staging,
        env: { ...networkVariables(), ...inheritedEnv(/^(NPM_\w+|HOME)$/i), PATH: pathWithOurNode() },
        onLine: log,
      });
      if (exit.code !== 0) throw new Problem(500, 'install_failed', describeExit('npm', exit));

      const listing = await inspectPromptfoo(join(staging, 'node_modules', '.bin', 'promptfoo'));
      await writeFile(join(staging, RECORD), JSON.stringify({ lock: lockHash(), listing }));
      if (pinnedListing(toolsDir)) return; // Another installer finished first.
      await rm(target, { recursive: true, force: true });
      await rename(staging, target);
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
  },
};

/** A relative `binary` setting starts from the engine's folder. */
export const binaryPath = (toolsDir: string, binary: string): string =>
  resolve(toolsDir, 'engines', 'promptfoo', binary);

/** What the pinned install said about itself, or null unless it is whole and at the current pins. */
export function pinnedListing(toolsDir: string): Listing | null {
  const file = binaryPath(toolsDir, join('.venv', RECORD));
  if (!existsSync(file) || !existsSync(binaryPath(toolsDir, DEFAULT_BINARY))) return null;
  const { lock, listing } = JSON.parse(readFileSync(file, 'utf8')) as { lock: string; listing: Listing };
  return lock === lockHash() ? listing : null;
}

const lockHash = () => sha256(readFileSync(join(PINNED, 'package-lock.json')));

async function newStaging(home: string): Promise<string> {
  await mkdir(home, { recursive: true });
  for (const name of await readdir(home)) {
    const path = join(home, name);
    const abandoned = name.startsWith(STAGING) && (await stat(path)).mtimeMs < Date.now() - ABANDONED_AFTER_MS;
    if (abandoned) await rm(path, { recursive: true, force: true });
  }
  const staging = await mkdtemp(join(home, STAGING));
  await chmod(staging, 0o755);
  return staging;
}
