import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../runtime/package-files.ts';
import { apiClient, until } from './api.ts';

export { type Json, makeProbes, until } from './api.ts';

export const ADMIN_TOKEN = 'test-admin-token-0123456789abcdef';
const LAUNCHER = packageFile('bin', 'probeyard.js');

type Env = Record<string, string | undefined>;

/** Nothing of the developer's own set-up reaches a test. */
export const environment = (env: Env): Env => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(DATABASE_URL|NODE_OPTIONS|TEMPORAL_|PROBEYARD_(?!TOOLS_DIR))/.test(name),
    ),
  ),
  ...env,
});

/** PostgreSQL runs as another user when the tests run as root, and must be able to enter. */
export function scratchDir(): string {
  const dir = mkdtempSync(join(tmpdir(), 'probeyard-test-'));
  chmodSync(dir, 0o755);
  return dir;
}

export const removeDir = (dir: string) => rmSync(dir, { recursive: true, force: true, maxRetries: 10 });

/** Runs a command to its end. It never throws for an exit code. */
export const runCli = (args: string[], { env = {}, cwd }: { env?: Env; cwd?: string } = {}) =>
  execa(process.execPath, [LAUNCHER, ...args], {
    cwd,
    env: environment(env),
    extendEnv: false,
    reject: false,
    stdin: 'ignore',
  });

/** Starts `serve`, `api` or `worker` as a process of its own, and waits until it says that it is ready. */
export async function startProcess(args: string[], env: Env = {}) {
  const child = spawn(process.execPath, [LAUNCHER, ...args], {
    env: environment(env),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (output += text));
  const alive = () => child.exitCode === null && child.signalCode === null;

  await until(`${args[0]} to be ready`, () => {
    if (!alive()) throw new Error(`${args[0]} exited before it was ready:\n${output}`);
    return output.includes(' is ready.');
  });
  return {
    pid: child.pid as number,
    url: /^Dashboard, API +(\S+)/m.exec(output)?.[1] ?? '',
    /** All that it has printed so far. */
    output: () => output,
    async kill(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
      if (alive()) child.kill(signal);
      return (await exited)[0] as number | null;
    },
  };
}

/** A whole Probeyard, with real PostgreSQL and Temporal in a directory of its own, and its API as the admin. */
export async function startProduct({ env = {}, args = [] }: { env?: Env; args?: string[] } = {}) {
  const dataDir = scratchDir();
  const start = () =>
    startProcess(['serve', '--port', '0', '--data-dir', dataDir, ...args], {
      PROBEYARD_ADMIN_TOKEN: ADMIN_TOKEN,
      ...env,
    });
  let server = await start();
  return {
    ...apiClient(() => server.url, ADMIN_TOKEN),
    dataDir,
    get url() {
      return server.url;
    },
    output: () => server.output(),
    kill: (signal?: NodeJS.Signals) => server.kill(signal),
    /** Starts it again on the same data, after `kill`. */
    restart: async () => void (server = await start()),
    /** Runs a command against this server. */
    cli: (command: string[], options: { env?: Env; cwd?: string } = {}) =>
      runCli(command, { ...options, env: { PROBEYARD_URL: server.url, PROBEYARD_TOKEN: ADMIN_TOKEN, ...options.env } }),
    async stop(): Promise<void> {
      await server.kill();
      removeDir(dataDir);
    },
  };
}

export type Product = Awaited<ReturnType<typeof startProduct>>;
