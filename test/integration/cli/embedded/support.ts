import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll } from '@jest/globals';
import { execa } from 'execa';

/** `npm test` sets it. */
export const toolsDir = process.env.PROBEYARD_TOOLS_DIR ?? missing('PROBEYARD_TOOLS_DIR');

/** Call it at the top of a test file. It gives a maker of folders, which are removed after the file's tests. */
export function scratchFolders(): () => string {
  const made: string[] = [];
  afterAll(() => made.forEach((folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })));
  return () => {
    const folder = mkdtempSync(join(tmpdir(), 'probeyard-test-'));
    chmodSync(folder, 0o755);
    made.push(folder);
    return folder;
  };
}

/** Tries until `probe` gives a truthy value without throwing. */
export async function eventually<T>(probe: () => T | Promise<T>): Promise<T> {
  let failure: unknown = new Error(`Never came true: ${String(probe)}`);
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(50)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

/** A process that has ended and waits to be reaped does not count. */
export async function isRunning(pid: number): Promise<boolean> {
  const { stdout } = await execa('ps', ['-o', 'stat=', '-p', String(pid)], { reject: false });
  return /^\s*[^Z\s]/.test(stdout);
}

export const servicePids = (dataDir: string): number[] =>
  ['postgres/postmaster.pid', 'temporal/pid'].map((file) => Number.parseInt(readFileSync(join(dataDir, file), 'utf8')));

function missing(name: string): never {
  throw new Error(`${name} is not set. Run the tests with \`npm test\`.`);
}
