// A shard has three tries, for an engine that keeps dying. Faults of the platform must not use them up.
import { readdirSync, readlinkSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startBacking, toolsDir } from '../../../bench/backing.ts';
import { type Cluster, startCluster } from '../../../bench/chaos/cluster.ts';
import { findDescendants, procFile, signalProcess } from '../../../bench/processes.ts';
import { promptfoo } from '../../../engines/promptfoo/engine.ts';
import { makeProbes, until } from '../../support/product.ts';
import { REFUSAL, startTarget } from '../../support/target.ts';

const stack = new AsyncDisposableStack();
let cluster: Cluster;

beforeAll(async () => {
  await promptfoo.tool?.install({ toolsDir, full: false, log: () => undefined });
  cluster = await startCluster(stack, await startBacking(stack), [{}]);
});
afterAll(() => stack.disposeAsync());

const findEngine = () =>
  findDescendants(cluster.workers[0]!.pid()).find(({ command }) => /^\S*node\S* .*promptfoo.* eval /.test(command));

/** Whether the process has a TCP connection open. */
function isWaiting(pid: number): boolean {
  const inodes = procFile(pid, 'net/tcp')
    .split('\n')
    .map((line) => `socket:[${line.trim().split(/ +/)[9]}]`);
  try {
    return readdirSync(`/proc/${pid}/fd`).some((fd) => inodes.includes(readlinkSync(`/proc/${pid}/fd/${fd}`)));
  } catch {
    return false; // It closed a file meanwhile.
  }
}

test("a database outage during an engine's first requests costs its shard no try", async () => {
  const { api, sql } = cluster;
  const target = stack.adopt(await startTarget(() => REFUSAL), (started) => started.close());
  const corpus_id = await api.addCorpus(makeProbes(3));
  const { id } = await api.scan('promptfoo', await api.addAgent(target), { corpus_id });
  const { pid } = await until('promptfoo to start', findEngine);
  signalProcess(pid, 'SIGSTOP');

  // An engine that is turned away ends at once, and one that is kept waiting has a connection open to the gateway.
  const back = Promise.withResolvers<void>();
  const outage = cluster.crash('postgres', back.promise);
  signalProcess(pid, 'SIGCONT');
  await until('its first request', () => !findEngine() || isWaiting(pid)).finally(back.resolve);
  await outage;

  await until('the API', () => api.campaign(id).catch(() => null));
  expect(await api.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 3 });
  expect(await sql('select epoch, failures from shards where campaign_id = $1', [id])).toEqual([
    { epoch: 1, failures: 0 },
  ]);
});
