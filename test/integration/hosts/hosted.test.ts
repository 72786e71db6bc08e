import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import { parse } from 'yaml';
import { type Backing, startBacking, toolsDir } from '../../../bench/backing.ts';
import { temporalProgram } from '../../../runtime/embedded/programs.ts';
import { connectClient } from '../../../db/core/connect.ts';
import { type Database, lock, openDatabase } from '../../../db/core/database.ts';
import { asProblem, isOutage } from '../../../db/core/outage.ts';
import { SEARCH_ATTRIBUTES } from '../../../domain/campaigns/orchestration.ts';
import { packageFile } from '../../../runtime/package-files.ts';
import { makeProbes, type Product, runCli, startProduct, until } from '../../support/product.ts';
import { REFUSAL, startTarget } from '../../support/target.ts';
import { secureTemporal, selfSigned } from '../../engines/product/secured-temporal.ts';
import { startPgBouncer } from './pgbouncer.ts';

const stack = new AsyncDisposableStack();
let backing: Backing;
let bouncer: Awaited<ReturnType<typeof startPgBouncer>>;
let product: Product;
let temporal: Client;
let strangerCa: string;
let readOnlyKey = false;
let heartbeats = 0;
const tunnels: string[] = [];

/** Temporal Cloud denies the operator service to every key, and starting a workflow to one that may only read. */
function cloudAllows(path: string): boolean {
  if (path.endsWith('/RecordActivityTaskHeartbeat')) heartbeats += 1;
  return !path.includes('OperatorService') && !(readOnlyKey && path.endsWith('/StartWorkflowExecution'));
}

/** A proxy with a password, whose every tunnel leads to one port on loopback. */
async function startProxy(port: number): Promise<string> {
  const proxy = createServer().on('connect', (request, socket) => {
    socket.on('error', () => undefined);
    if (request.headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`)
      return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    tunnels.push(request.url ?? '');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(port, '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  stack.defer(() => void proxy.close());
  return `http://me:p%40ss@127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}

beforeAll(async () => {
  backing = await startBacking(stack);
  bouncer = await startPgBouncer(stack, backing);
  strangerCa = (await selfSigned(backing.dataDir, 'stranger.test')).cert;
  const cloud = await secureTemporal(stack, backing, cloudAllows);
  const env = {
    ...cloud,
    TEMPORAL_ADDRESS: 'temporal.test:7233', // Only the proxy knows the way.
    TEMPORAL_TLS_SERVER_NAME: undefined,
    HTTPS_PROXY: await startProxy(Number(cloud.TEMPORAL_ADDRESS.split(':')[1])),
    https_proxy: undefined,
    DATABASE_URL: bouncer.url('transaction', 'sslmode=require'),
    PROBEYARD_SECRET_KEY: backing.env.PROBEYARD_SECRET_KEY,
  };
  product = stack.adopt(await startProduct({ env }), (started) => started.stop());
  const connection = stack.adopt(Connection.lazy({ address: backing.env.TEMPORAL_ADDRESS }), (own) => own.close());
  temporal = new Client({ connection, namespace: cloud.TEMPORAL_NAMESPACE });
});
afterAll(() => stack.disposeAsync());

const scan = async (options: object = { max_probes: 3 }, fields: object = {}) =>
  product.finished((await product.scan('native', await product.addAgent('weak'), options, fields)).id);

async function matrix() {
  const targets = [await product.addAgent('weak'), await product.addAgent('hardened')].map(({ id }) => ({
    agent_id: id,
  }));
  const body = { name: 'both', targets, options: { max_probes: 3 }, auto_start: true };
  const { campaigns } = await product.post('/api/scanners/native/matrix', body);
  return Promise.all((campaigns as { id: string }[]).map(({ id }) => product.finished(id)));
}

const attributesOf = async (id: string) =>
  (await temporal.workflow.getHandle(id).describe()).typedSearchAttributes
    .getAll()
    .map(({ key }) => key.name)
    .filter((name) => name.startsWith('Probeyard'));

describe('a hosted Temporal behind a proxy', () => {
  test('runs campaigns and matrices without search attributes, over both of its connections', async () => {
    const campaigns = [await scan(), ...(await matrix())];
    expect(campaigns.map(({ status }) => status)).toEqual(['COMPLETED', 'COMPLETED', 'COMPLETED']);
    expect(await attributesOf(campaigns[0]!.id)).toEqual([]);
    expect(tunnels.filter((to) => to === 'temporal.test:7233').length).toBeGreaterThanOrEqual(2);
  });

  test('uses the search attributes once an administrator has added them', async () => {
    const searchAttributes = Object.fromEntries(SEARCH_ATTRIBUTES.map((name) => [name, 2]));
    const { operatorService } = temporal.connection as Connection;
    await operatorService.addSearchAttributes({ namespace: temporal.options.namespace, searchAttributes });
    const [member] = await matrix();
    expect((await attributesOf(member!.id)).sort()).toEqual([...SEARCH_ATTRIBUTES].sort());
  });

  test('fails the campaigns that it refuses to start, with the cause, and they can be resumed', async () => {
    readOnlyKey = true;
    const campaigns = [await scan(), ...(await matrix())];
    readOnlyKey = false;
    const refused = { status: 'FAILED', error: expect.stringMatching(/Temporal refused.*Request unauthorized/) };
    expect(campaigns).toMatchObject([refused, refused, refused]);
    await product.post(`/api/scanners/campaigns/${campaigns[1]!.id}/resume`);
    expect((await product.finished(campaigns[1]!.id)).status).toBe('COMPLETED');
  });

  test('gets few heartbeats, and a cancel needs none', async () => {
    const answer = Promise.withResolvers<string>();
    const target = stack.adopt(await startTarget(() => answer.promise), (started) => started.close());
    const corpus_id = await product.addCorpus(makeProbes(1));
    const { id } = await product.scan('native', await product.addAgent(target), { corpus_id });
    await until('the request', () => target.requests.length > 0);
    heartbeats = 0;
    await until('a heartbeat', () => heartbeats > 0);
    await until('another', () => heartbeats > 1, 4).catch(() => undefined);
    await product.post(`/api/scanners/campaigns/${id}/cancel`);
    expect((await product.finished(id)).status).toBe('CANCELLED');
    expect(heartbeats).toBe(1);
    answer.resolve(REFUSAL);
  });
});

test("Compose's job creates the namespace that its services use, and can run again", async () => {
  const { services } = parse(readFileSync(packageFile('docker-compose.yml'), 'utf8'), { merge: true });
  const { entrypoint, command, environment } = services['temporal-namespace'];
  const program = await temporalProgram({ toolsDir });
  const script = `temporal() { "$0" "$@"; }\n${command[0].replaceAll('$$', () => '$')}`;
  const env = { ...environment, TEMPORAL_ADDRESS: backing.env.TEMPORAL_ADDRESS };
  for (let run = 0; run < 2; run++)
    await execa(entrypoint[0], [entrypoint[1], script, program], { env, timeout: 60_000 });
  const { namespaceInfo } = await temporal.workflowService.describeNamespace({ namespace: 'probeyard' });
  expect(readFileSync(packageFile('docker-compose.env'), 'utf8')).toContain(
    `TEMPORAL_NAMESPACE=${namespaceInfo?.name}\n`,
  );
});

describe('PgBouncer', () => {
  const open = async (url: string) => stack.adopt(await openDatabase(url), (db) => db.close());
  const show = async (db: Database, name: string) =>
    (await db.query<{ value: string }>('select current_setting($1) as value', [name]))[0]?.value;

  test('in transaction mode carries a scan, a diff, a backup and a restore', async () => {
    const options = { corpus_id: await product.addCorpus(makeProbes(100)), concurrency: 16, seed: 1 };
    const [older, newer] = await Promise.all([scan(options), scan(options)]);
    expect(newer).toMatchObject({ status: 'COMPLETED', completed_probes: 100 });
    const diff = await product.get(`/api/reports/campaign/${newer.id}/diff?baseline_id=${older.id}`);
    expect(diff.overall.compared).toBe(100);

    const file = join(backing.dataDir, 'backup.gz');
    const run = (command: string, DATABASE_URL: string) =>
      runCli([command, file], { env: { ...backing.env, DATABASE_URL } });
    expect(await run('backup', bouncer.url('transaction'))).toMatchObject({ exitCode: 0 });
    expect(await run('restore', bouncer.url('session'))).toMatchObject({ exitCode: 0 });
    const restored = await open(bouncer.url('session'));
    expect(await restored.query('select from results where campaign_id = $1', [newer.id])).toHaveLength(100);
  });

  test.each(['session', 'transaction'] as const)('in %s mode keeps locks, and is left with no state', async (mode) => {
    const db = await open(bouncer.url(mode));
    const sums = Array.from({ length: 40 }, (_, n) => db.prepared<{ n: number }>('same', 'select $1::int as n', [n]));
    expect((await Promise.all(sums)).map(([row]) => row?.n)).toEqual([...sums.keys()]);
    const isFree = async () =>
      (
        await db.prepared<{ free: boolean }>(
          'try',
          `select pg_try_advisory_xact_lock(hashtextextended('x', 0)) as free`,
          [],
        )
      )[0]?.free;
    await db.transaction(async () => {
      await lock(db, 'x');
      expect([await isFree(), await show(db, 'idle_in_transaction_session_timeout')]).toEqual([false, '20s']);
    });
    expect([
      await isFree(),
      await show(db, 'enable_seqscan'),
      await show(db, 'idle_in_transaction_session_timeout'),
    ]).toEqual([true, 'on', '0']);
  });

  test('is not assumed of a direct connection, which keeps its plans', async () => {
    const db = await open(backing.env.DATABASE_URL);
    const sql = `select name, current_setting('enable_seqscan') as seqscan from pg_prepared_statements`;
    expect(await db.prepared('kept', sql, [])).toEqual([{ name: 'kept', seqscan: 'off' }]);
    expect(await show(db, 'idle_in_transaction_session_timeout')).toBe('20s');
  });

  test('in statement mode is refused at start, with the cause', async () => {
    const env = { ...backing.env, DATABASE_URL: bouncer.url('statement') };
    const { exitCode, stderr } = await runCli(['worker', '--data-dir', join(backing.dataDir, 'refused')], { env });
    expect([exitCode, stderr]).toEqual([
      2,
      expect.stringMatching(/transaction blocks not allowed in statement pooling/),
    ]);
  });

  test('that has lost its server is an outage, and a wrong password is none', async () => {
    const { client } = await connectClient(bouncer.url('session'));
    const errors: unknown[] = [];
    client.on('error', (error) => errors.push(error));
    const { rows } = await client.query<{ pid: number }>('select pg_backend_pid() as pid');
    await backing.sql('select pg_terminate_backend($1)', [rows[0]?.pid]);
    await until('the connection to end', () => errors.length > 0);
    const waitedTooLong = Object.assign(new Error('query_wait_timeout'), { code: '08P01' });
    expect([...errors, waitedTooLong].filter((error) => asProblem(error).status !== 503)).toEqual([]);

    const denied = await connectClient(bouncer.url('session').replace('@', 'x@')).catch((error: unknown) => error);
    expect([String(denied), isOutage(denied)]).toEqual([expect.stringContaining('authentication failed'), false]);
  });
});

describe('sslmode means what it means to psql', () => {
  const attempt = (url: string) =>
    connectClient(url).then(({ client }) => client.end().then(() => 'connected'), String);

  test.each([
    ['', /^connected/],
    ['sslmode=allow', /^connected/],
    ['sslmode=prefer', /^connected/],
    ['sslmode=require', /^connected/],
    ['sslmode=require&sslrootcert=OWN', /^connected/],
    ['sslmode=verify-ca&sslrootcert=OWN', /^connected/],
    ['sslmode=disable', /SSL required/],
    ['sslmode=require&sslrootcert=STRANGER', /self-signed/],
    ['sslmode=verify-ca', /self-signed/],
    ['sslmode=verify-full', /self-signed/],
    ['sslrootcert=system', /self-signed/],
    ['sslmode=verify-full&sslrootcert=OWN', /127.0.0.1 is not in the cert/],
    ['sslmode=require&sslrootcert=/no/such.pem', /cannot read sslrootcert/],
    ['sslmode=requir', /sslmode.*require/],
  ])('with a self-signed certificate for another name, %j gives %s', async (query, outcome) => {
    const url = bouncer.url('transaction', query.replace('OWN', bouncer.cert).replace('STRANGER', strangerCa));
    expect(await attempt(url)).toMatch(outcome);
  });

  test('a server without TLS serves `prefer`, and never `require`', async () => {
    const url = backing.env.DATABASE_URL.split('?')[0];
    expect(await attempt(`${url}?sslmode=prefer`)).toBe('connected');
    expect(await attempt(`${url}?sslmode=require`)).toMatch(/does not support SSL/);
  });
});
