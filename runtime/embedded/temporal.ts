import { writeFileSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { execa } from 'execa';
import { createDataDir } from './lock.ts';
import { temporalProgram } from './programs.ts';
import { HOST, PREDECESSOR_WAIT_MS, freePort, superviseService, unavailable } from './service.ts';
import type { ServiceOptions } from './service.ts';

/** How long a finished run stays in the Temporal UI. Results are in PostgreSQL, and stay for good. */
const RETENTION = '90 days';
/** Together these make an activity about three times cheaper. */
const SPEED = ['--sqlite-pragma=journal_mode=WAL', '--dynamic-config-value=history.transferProcessorMaxPollRPS=1000'];

/** Starts the Temporal development server and its UI on `<dataDir>/temporal`, with the namespace `default`. */
export async function startTemporal(options: ServiceOptions) {
  const folder = resolve(options.dataDir, 'temporal');
  const database = join(folder, 'temporal.db');
  const pidFile = join(folder, 'pid');
  const file = await temporalProgram(options);
  await createDataDir(options.dataDir);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await awaitPredecessor(pidFile);

  const port = options.port ?? (await freePort(folder));
  const uiPort = await freePort(`${folder} ui`);
  const address = `${HOST}:${port}`;
  const listen = [`--ip=${HOST}`, `--port=${port}`, `--ui-port=${uiPort}`];
  const service = await superviseService({
    name: 'Temporal',
    command: {
      file,
      args: ['server', 'start-dev', `--db-filename=${database}`, ...listen, ...SPEED, '--log-level=error'],
      cwd: folder,
      env: { HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: '1' },
    },
    probe: () => keepHistories(address),
    onSpawn: (pid) => writeFileSync(pidFile, String(pid)),
    log: options.log,
  });
  return Object.assign(service, { address, port, uiUrl: `http://${HOST}:${uiPort}` });
}

/** Lengthens the retention from its default of a day. It succeeds only when the server is ready. */
async function keepHistories(address: string): Promise<void> {
  const connection = Connection.lazy({ address, interceptors: [] });
  try {
    const config = { workflowExecutionRetentionTtl: msToTs(RETENTION) };
    await connection.withDeadline(Date.now() + 5000, () =>
      connection.workflowService.updateNamespace({ namespace: 'default', config }),
    );
  } finally {
    await connection.close();
  }
}

/** Unlike PostgreSQL, Temporal would start on a database that its predecessor is still closing. */
async function awaitPredecessor(pidFile: string): Promise<void> {
  const pid = Number(await readFile(pidFile, 'utf8').catch(() => 0));
  const folder = resolve(pidFile, '..');
  const deadline = Date.now() + PREDECESSOR_WAIT_MS;
  // The command line tells the server from a process that has since been given its id.
  while (pid > 0 && (await commandLine(pid)).includes(`--db-filename=${folder}/`)) {
    if (Date.now() > deadline) throw unavailable(`An earlier Temporal server (process ${pid}) still uses ${folder}.`);
    await sleep(100);
  }
}

const commandLine = async (pid: number): Promise<string> =>
  process.platform === 'linux'
    ? readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '')
    : (await execa('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { reject: false })).stdout;
