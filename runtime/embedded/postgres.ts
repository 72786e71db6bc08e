import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, chown, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import pg from 'pg';
import { describeExit, runProgram } from '../subprocess.ts';
import { createDataDir } from './lock.ts';
import { postgresUser, type User } from './postgres-user.ts';
import { postgresProgram } from './programs.ts';
import { HOST, freePort, superviseService, unavailable, type ServiceOptions } from './service.ts';

const ROLE = 'probeyard';
const WRONG_PASSWORD = '28P01';

const clusterPath = (dataDir: string) => join(dataDir, 'postgres');
const passwordPath = (dataDir: string) => join(dataDir, 'postgres.password');
export const hasCluster = (dataDir: string): boolean => existsSync(clusterPath(dataDir));

/**
 * Starts PostgreSQL on `<dataDir>/postgres`, with full durability, creating the cluster on first use.
 * The `url` that it returns holds the password.
 */
export async function startPostgres(options: ServiceOptions) {
  const dataDir = resolve(options.dataDir);
  const [cluster, passwordFile] = [clusterPath(dataDir), passwordPath(dataDir)];
  const file = await postgresProgram('postgres', options);
  await createDataDir(dataDir);
  const user = await postgresUser({ dataDir, cluster, program: file });
  if (!existsSync(cluster)) await createCluster(join(dirname(file), 'initdb'), cluster, passwordFile, user);

  const port = options.port ?? (await freePort(cluster));
  const url = await connectionUrl(dataDir, port);
  const settings = {
    listen_addresses: HOST,
    port,
    unix_socket_directories: '',
    jit: 'off',
    // A failed statement is logged with its text, which may hold a prompt.
    log_min_messages: 'fatal',
    log_checkpoints: 'off',
  };
  const args = ['-D', cluster, ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)];
  const service = await superviseService({
    name: 'PostgreSQL',
    command: { file, args, cwd: '/', user, env: { LC_ALL: 'C' } },
    probe: () => connect(url, passwordFile),
    blocked: /"postmaster\.pid" already exists|pre-existing shared memory block/,
    log: options.log,
  });
  return Object.assign(service, { url, port });
}

/** The address of the PostgreSQL that another process has started on this data directory. */
export async function runningPostgresUrl(dataDir: string): Promise<string> {
  const pidFile = await readFile(join(clusterPath(dataDir), 'postmaster.pid'), 'utf8').catch(() => {
    throw unavailable(`${dataDir} is in use, but its PostgreSQL is not running. Try again shortly.`);
  });
  return connectionUrl(dataDir, Number(pidFile.split('\n')[3]));
}

async function connectionUrl(dataDir: string, port: number): Promise<string> {
  const password = await readFile(passwordPath(dataDir), 'utf8').catch((error: Error) => {
    throw unavailable(`Cannot read the database's password: ${error.message}`);
  });
  return `postgresql://${ROLE}:${encodeURIComponent(password.trim())}@${HOST}:${port}/postgres`;
}

/** The cluster is made under another name, so that an interrupted first start leaves no half of one. */
async function createCluster(initdb: string, cluster: string, passwordFile: string, user?: User): Promise<void> {
  const draft = `${cluster}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft);
  await chmod(draft, 0o700);
  await writeFile(passwordFile, randomBytes(24).toString('hex'), { mode: 0o600, flush: true });
  if (user) for (const path of [draft, passwordFile]) await chown(path, user.uid, user.gid);

  const access = [`--username=${ROLE}`, `--pwfile=${passwordFile}`, '--auth=scram-sha-256'];
  const text = ['--encoding=UTF8', '--locale=C', '--locale-provider=builtin', '--builtin-locale=C.UTF-8'];
  const args = [`--pgdata=${draft}`, ...access, ...text];
  const exit = await runProgram({ file: initdb, args, cwd: '/', user, env: { TZ: 'UTC', LC_ALL: 'C' } });
  if (exit.code !== 0) throw unavailable(describeExit('initdb', exit));
  await rename(draft, cluster);
}

async function connect(url: string, passwordFile: string): Promise<void> {
  const client = new pg.Client({ connectionString: url, ssl: false, connectionTimeoutMillis: 5000 });
  client.on('error', () => undefined); // `connect` reports it.
  try {
    await client.connect();
  } catch (error) {
    const refused = (error as { code?: string }).code === WRONG_PASSWORD;
    throw refused ? unavailable(`it refuses the password in ${passwordFile}.`) : error;
  } finally {
    await client.end();
  }
}
