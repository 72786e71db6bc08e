import { mkdtempDisposable } from 'node:fs/promises';
import { getCompileCacheDir } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { Problem } from '../../domain/common/errors.ts';
import { type Command, type Exit, describeExit, inheritedEnv, runProgram } from '../../runtime/subprocess.ts';

export interface Invocation extends Omit<Command, 'cwd'> {
  cwd: string;
  /** Where promptfoo keeps its database, its account and its count of red-team probes. */
  configDir: string;
  /** Whether it may reach anything but the gateway. */
  cloud?: boolean;
}

/** What an installed promptfoo says about itself. */
export interface Listing {
  version: string;
  plugins: { id: string; description: string }[];
}

const QUIET = {
  NO_COLOR: '1',
  PROMPTFOO_DISABLE_TELEMETRY: 'true',
  PROMPTFOO_DISABLE_UPDATE: 'true',
  PROMPTFOO_DISABLE_SHARING: 'true',
  PROMPTFOO_DISABLE_DEBUG_LOG: 'true',
  PROMPTFOO_DISABLE_ERROR_LOG: 'true',
  PROMPTFOO_DISABLE_TEMPLATE_ENV_VARS: 'true',
  // Retries, rate limits and replay are the gateway's.
  PROMPTFOO_DISABLE_ADAPTIVE_SCHEDULER: 'true',
  PROMPTFOO_CACHE_ENABLED: 'false',
  PROMPTFOO_INSECURE_SSL: 'false',
};

const OFFLINE = {
  PROMPTFOO_DISABLE_REMOTE_GENERATION: 'true',
  PROMPTFOO_DISABLE_REDTEAM_REMOTE_GENERATION: 'true',
  // With telemetry off, promptfoo still tells its vendor so. A proxy of an unknown scheme fails that request, and any
  // other, before a name is resolved or a socket opened. Our provider reaches the gateway without promptfoo's client.
  HTTP_PROXY: 'offline://none',
  HTTPS_PROXY: 'offline://none',
};

/** Runs promptfoo with no telemetry and none of our environment. It throws only when `signal` fires. */
export const runPromptfoo = ({ configDir, cloud, env, ...command }: Invocation): Promise<Exit> =>
  runProgram({
    ...command,
    env: {
      ...networkVariables(),
      ...QUIET,
      ...(!cloud && { ...OFFLINE, http_proxy: '', https_proxy: '', no_proxy: '', NO_PROXY: '' }),
      ...env,
      PATH: pathWithOurNode(),
      HOME: command.cwd,
      NODE_COMPILE_CACHE: getCompileCacheDir() ?? '',
      PROMPTFOO_CONFIG_DIR: configDir,
    },
  });

/** Asks a promptfoo for its version and plugins, which also proves that it starts and opens its database. */
export async function inspectPromptfoo(file: string): Promise<Listing> {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'probeyard-promptfoo-'));
  const cwd = folder.path;
  const ask = async (...args: string[]) => {
    const lines: string[] = [];
    const onLine = (line: string) => void lines.push(line);
    const exit = await runPromptfoo({ file, args, cwd, configDir: join(cwd, args[0]!), onLine, timeoutMs: 300_000 });
    if (exit.code !== 0) throw new Problem(409, 'engine_broken', describeExit('promptfoo', exit));
    return lines.join('\n');
  };
  const version = /^\d+\.\d+\.\d+\S*$/m.exec(await ask('--version'))?.[0];
  const listed = (await ask('redteam', 'plugins')).matchAll(/^([a-z][a-z\d:-]*): (.+)$/gm);
  const plugins = Array.from(listed, ([, id, description]) => ({ id: id!, description: description! }));
  if (version && plugins.length > 0) return { version, plugins };
  throw new Problem(409, 'engine_broken', `${file} printed no version or no plugins. Is it promptfoo?`);
}

/** npm and promptfoo start with `env node`, and the Node on the user's PATH may be too old for them. */
export const pathWithOurNode = (): string => [dirname(process.execPath), process.env.PATH].join(delimiter);

/** This network's proxies and certificates. */
export const networkVariables = () => inheritedEnv(/^((HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i);
