import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import pg from 'pg';
import { lockDataDir } from '../../../../runtime/embedded/lock.ts';
import { startPostgres } from '../../../../runtime/embedded/postgres.ts';
import { postgresProgram } from '../../../../runtime/embedded/programs.ts';
import { startEmbedded, type Embedded } from '../../../../runtime/embedded/start.ts';
import { startTemporal } from '../../../../runtime/embedded/temporal.ts';
import { packageFile } from '../../../../runtime/package-files.ts';
import { eventually, isRunning, scratchFolders, servicePids, toolsDir } from './support.ts';

const scratch = scratchFolders();
const logged: string[] = [];
const start = (dataDir: string) =>
  startEmbedded({ dataDir, toolsDir, postgres: true, temporal: true, log: (line) => logged.push(line) });

async function query(url: string | undefined, sql: string) {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

async function withTemporal<T>(address: string | undefined, work: (client: Client) => Promise<T>) {
  const connection = await Connection.connect({ address });
  return work(new Client({ connection })).finally(() => connection.close());
}

async function leaveMarks({ databaseUrl, temporalAddress }: Embedded) {
  await query(databaseUrl, `CREATE TABLE marks AS SELECT 'kept' AS mark`);
  await withTemporal(temporalAddress, (client) => client.workflow.start('mark', { workflowId: 'w', taskQueue: 'q' }));
}

async function expectMarks({ databaseUrl, temporalAddress }: Embedded) {
  expect(await query(databaseUrl, 'SELECT mark FROM marks')).toEqual([{ mark: 'kept' }]);
  const run = await withTemporal(temporalAddress, (client) => client.workflow.getHandle('w').describe());
  expect(run.status.name).toBe('RUNNING');
  return true;
}

describe('running services', () => {
  const dataDir = join(scratch(), 'a new folder');
  let embedded: Embedded;
  beforeAll(async () => leaveMarks((embedded = await start(dataDir))));
  afterAll(() => embedded.stop());

  test('PostgreSQL is durable, on loopback, and refuses a wrong password', async () => {
    const settings = `SELECT current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS commit,
      current_setting('listen_addresses') AS host, lower('É') AS lower`;
    expect(await query(embedded.databaseUrl, settings)).toEqual([
      { fsync: 'on', commit: 'on', host: '127.0.0.1', lower: 'é' },
    ]);
    const guess = Object.assign(new URL(embedded.databaseUrl!), { password: 'guess' });
    await expect(query(guess.href, 'SELECT 1')).rejects.toThrow('password authentication failed');
  });

  test('other users can read neither the data directory nor the password', () => {
    expect(statSync(dataDir).mode & 0o067).toBe(0);
    expect(statSync(join(dataDir, 'postgres.password')).mode & 0o077).toBe(0);
  });

  test('Temporal serves its UI and keeps histories for 90 days', async () => {
    expect(await (await fetch(embedded.temporalUiUrl!)).text()).toContain('<html');
    const { config } = await withTemporal(embedded.temporalAddress, (client) =>
      client.workflowService.describeNamespace({ namespace: 'default' }),
    );
    expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(90 * 86_400);
  });

  test('pg_dump can read the database', async () => {
    const { stdout } = await execa(await postgresProgram('pg_dump', { toolsDir }), [embedded.databaseUrl!]);
    expect(stdout).toContain('CREATE TABLE public.marks');
  });

  test('a service that is killed comes back at the same address with its data', async () => {
    const killed = servicePids(dataDir);
    for (const pid of killed) process.kill(pid, 'SIGKILL');
    await eventually(() => servicePids(dataDir).every((pid) => pid > 0 && !killed.includes(pid)));
    await eventually(() => expectMarks(embedded));
    expect(logged.join('\n')).toContain('Starting PostgreSQL again.');
    expect(logged.join('\n')).toContain('Starting Temporal again.');
  });

  test('stopping ends both services for good', async () => {
    const pids = servicePids(dataDir);
    await embedded.stop();
    expect(await Promise.all(pids.map(isRunning))).toEqual([false, false]);
    await expect(query(embedded.databaseUrl, 'SELECT 1')).rejects.toThrow('ECONNREFUSED');
  });
});

describe('starting', () => {
  const dataDir = scratch();
  const cleanups: (() => unknown)[] = [];
  afterEach(async () => {
    while (cleanups.length) await cleanups.pop()!();
  });

  test('after kill -9 the services end, the lock is free, and a successor finds everything', async () => {
    const host = spawn(process.execPath, [packageFile('test/integration/cli/embedded/host.ts'), dataDir, toolsDir], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    cleanups.push(() => host.kill('SIGKILL'));
    const [line] = await once(createInterface(host.stdout), 'line');
    await leaveMarks(JSON.parse(line));
    await expect(lockDataDir(dataDir)).rejects.toThrow('is in use by another Probeyard');
    const pids = servicePids(dataDir);

    host.kill('SIGKILL');
    await once(host, 'exit');
    cleanups.push((await lockDataDir(dataDir)).release);
    const successor = await start(dataDir);
    cleanups.push(successor.stop);
    await expectMarks(successor);
    await eventually(async () => !(await Promise.all(pids.map(isRunning))).includes(true));
  });

  test.each([
    ['PostgreSQL', startPostgres],
    ['Temporal', startTemporal],
  ])('%s waits for a predecessor that is slow to go', async (_name, startService) => {
    const first = await startService({ dataDir, toolsDir });
    const second = startService({ dataDir, toolsDir });
    cleanups.push(first.stop, async () => (await second).stop());
    expect(await Promise.race([second, sleep(1500, 'waiting')])).toBe('waiting');
    await first.stop();
    expect(await isRunning((await second).pid!)).toBe(true);
  });

  test.each([
    ['PostgreSQL', startPostgres],
    ['Temporal', startTemporal],
  ])('%s says so when the port that it was given is taken', async (_name, startService) => {
    const squatter = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    cleanups.push(() => squatter.close());
    await once(squatter, 'listening');
    const { port } = squatter.address() as AddressInfo;
    await expect(startService({ dataDir, toolsDir, port })).rejects.toThrow(/already in use|could not create any TCP/i);
  });

  test('a changed password file is named, and the other service is not left running', async () => {
    writeFileSync(join(dataDir, 'postgres.password'), 'edited');
    await expect(start(dataDir)).rejects.toThrow(/refuses the password in .*postgres\.password/);
    const temporal = await startTemporal({ dataDir, toolsDir }); // It would wait for one that was left, and fail.
    await temporal.stop();
  });

  test('a data directory in a private folder works for its owner; root is told which folder is closed', async () => {
    const closed = join(scratch(), 'private');
    mkdirSync(closed, { mode: 0o700 });
    const outcome = await startPostgres({ dataDir: join(closed, 'data'), toolsDir }).then(
      (postgres) => postgres.stop().then(() => 'started'),
      (error: Error) => error.message,
    );
    expect(outcome).toContain(process.getuid?.() === 0 ? `because ${closed} is closed to it` : 'started');
  });
});
