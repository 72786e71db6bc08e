import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { startBacking, toolsDir } from '../../../bench/backing.ts';
import { type Cluster, startCluster } from '../../../bench/chaos/cluster.ts';
import { type Database, lock, openDatabase } from '../../../db/core/database.ts';
import { takeLease } from '../../../db/campaigns/leases.ts';
import { isOutage } from '../../../db/core/outage.ts';
import { garakTool } from '../../../engines/garak/tool.ts';
import { makeProbes, runCli, until } from '../../support/product.ts';
import { REFUSAL, startTarget, type Target } from '../../support/target.ts';
import { secureTemporal } from './secured-temporal.ts';

const stack = new AsyncDisposableStack();
let cluster: Cluster;
let secured: Awaited<ReturnType<typeof secureTemporal>>;
let db: Database;
let abandoned: ReturnType<typeof abandonLock>;

beforeAll(async () => {
  const backing = await startBacking(stack);
  db = stack.adopt(await openDatabase(backing.env.DATABASE_URL), (opened) => opened.close());
  abandoned = abandonLock(); // It takes a while, which the other tests can use.
  secured = await secureTemporal(stack, backing);
  cluster = await startCluster(stack, backing, [{ PROBEYARD_TOOLS_DIR: join(backing.dataDir, 'no-tools') }], secured);
});
afterAll(() => stack.disposeAsync());

/** Takes a lock and falls silent, as a frozen worker does, until someone else has had that lock. */
async function abandonLock() {
  const [taken, passedOn] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const holder = db.transaction(async () => {
    await lock(db, 'contested').then(taken.resolve);
    await passedOn.promise;
    await db.query('select');
  });
  await taken.promise;
  await db.transaction(() => lock(db, 'contested')).then(passedOn.resolve);
  return holder.catch((error: unknown) => error);
}

/** A native scan whose requests stay open until `answer` is called. */
async function heldScan(count: number) {
  const { promise, resolve } = Promise.withResolvers<string>();
  const target = stack.adopt(await startTarget(() => promise), (started: Target) => started.close());
  const corpus_id = await cluster.api.addCorpus(makeProbes(count));
  const { id } = await cluster.api.scan('native', await cluster.api.addAgent(target), { corpus_id, concurrency: 16 });
  await until('the requests', () => target.requests.length === count);
  return { id, target, answer: () => resolve(REFUSAL) };
}

async function takeLeaseOf(campaignId: string) {
  const [token] = await db.query<{ id: string }>('select id from scan_tokens where campaign_id = $1', [campaignId]);
  return takeLease(db, token!.id, 0);
}

describe('a Temporal that wants TLS, a client certificate and an API key', () => {
  test('runs a campaign in the namespace that was named', async () => {
    const { id } = await cluster.api.scan('native', await cluster.api.addAgent('weak'), { max_probes: 5 });
    expect((await cluster.api.finished(id)).status).toBe('COMPLETED');
    expect((await cluster.temporal.workflow.getHandle(id).describe()).type).toBe('campaign');
  });

  test.each([
    [{ TEMPORAL_API_KEY: 'another' }, /Temporal at .* refused the credentials.*wrong key/],
    [{ TEMPORAL_TLS_CLIENT_KEY_PATH: undefined }, /TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH/],
  ])('stops a worker that has %j, and says why', async (change, message) => {
    const env = { ...cluster.env, ...secured, ...change };
    const { exitCode, stderr } = await runCli(['worker', '--data-dir', join(cluster.dataDir, 'refused')], { env });
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

test('a campaign says that no worker has its engine, and runs on the first that does', async () => {
  await garakTool.install({ toolsDir, full: false, log: () => undefined });
  const { id } = await cluster.api.scan('garak', await cluster.api.addAgent('hardened'), { probes: ['test.Blank'] });
  await until('the workflow to run', () =>
    cluster.sql('select from scan_tokens where campaign_id = $1', [id]).then(([row]) => row),
  );
  expect(await cluster.api.campaign(id)).toMatchObject({
    status: 'RUNNING',
    waiting_for: expect.stringContaining('garak'),
  });

  await cluster.addWorker();
  expect((await cluster.api.finished(id)).status).toBe('COMPLETED');
  expect(cluster.workers.map((worker) => worker.attemptsAt(id).length)).toEqual([0, 1]);
});

test('an attempt that Temporal gave up on cannot fail the campaign by taking a lease late', async () => {
  const { id, answer } = await heldScan(3);
  await takeLeaseOf(id);
  answer();
  expect(await cluster.api.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 3 });

  await db.query('update scan_tokens set revoked_at = null where campaign_id = $1', [id]);
  expect(await takeLeaseOf(id)).toBeNull(); // Nor can it reopen a shard that is done.
});

test('outages do not use up the attempts that a step has for its own faults', async () => {
  await cluster.sql(`
    create sequence tries;
    create function stumble() returns trigger language plpgsql as $$ declare try int = nextval('tries'); begin
      if try <= 3 then raise exception 'planted' using errcode = case when try <= 2 then '53100' else 'P0001' end; end if;
      return new;
    end $$;
    create trigger stumble before insert on scan_tokens for each row execute function stumble()`);
  const scan = async () => {
    const { id } = await cluster.api.scan('native', await cluster.api.addAgent('weak'), { max_probes: 2 });
    return cluster.api.finished(id);
  };
  expect(await scan()).toMatchObject({ status: 'COMPLETED' });

  await cluster.sql('alter sequence tries restart with 3 maxvalue 3'); // Now it fails every time.
  expect(await scan()).toMatchObject({ status: 'FAILED', error: expect.stringContaining('mintToken') });
  await cluster.sql('drop trigger stumble on scan_tokens');
});

test('SIGTERM waits for the answers on their way, so that the other worker asks for none again', async () => {
  const { id, target, answer } = await heldScan(4);
  const exiting = cluster.workers.find((worker) => worker.attemptsAt(id).length > 0)!.end('SIGTERM');
  await until('a repeat', () => target.requests.length > 4, 4).catch(() => undefined);
  answer();
  expect(await exiting).toBe(0);
  expect(await cluster.api.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 4 });
  expect(target.requests).toHaveLength(4);
});

test('a process that falls silent in a transaction loses its locks, and takes that for an outage', async () => {
  expect(isOutage(await abandoned)).toBe(true);
});

test('transactions that lose their connections do not drain the pool', async () => {
  for (let count = 0; count < 20; count++) {
    const cutOff = db.transaction(() => db.query('select pg_terminate_backend(pg_backend_pid())'));
    await expect(cutOff).rejects.toThrow(/terminat/);
  }
  expect(await db.transaction(() => db.query('select 1 as one'))).toEqual([{ one: 1 }]);
});
