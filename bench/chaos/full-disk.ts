import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { say } from '../../cli/output/terminal.ts';
import { makeProbes, until } from '../../test/support/api.ts';
import { removeDir, scratchDir } from '../../test/support/product.ts';
import { startBacking } from '../backing.ts';
import { audit, type Report, watchAnswers } from './audit.ts';
import { startCluster } from './cluster.ts';
import { startWitness } from './witness.ts';

const PROBES = 5000;
const QUIET_MS = 25_000;

/** Fills the one small disk that PostgreSQL, Temporal and the workers use, and frees it again. It mounts a tmpfs. */
export async function runFullDisk({ logs }: { logs?: string }): Promise<Report> {
  await using stack = new AsyncDisposableStack();
  const disk = stack.adopt(scratchDir(), removeDir);
  await execa('mount', ['-t', 'tmpfs', '-o', 'size=256m,mode=755', 'tmpfs', disk]);
  stack.defer(async () => void (await execa('umount', ['--lazy', disk])));
  const cluster = await startCluster(stack, await startBacking(stack, disk), [{}, {}]);
  const { api, url } = cluster;
  const witness = await startWitness(stack, 50);
  const stored = watchAnswers(stack, cluster);
  const agent = await api.addAgent(witness);
  const options = { corpus_id: await api.addCorpus(makeProbes(PROBES)), concurrency: 16 };
  const { id } = await api.scan('native', agent, options, { target_model: 'scan' });
  await until('traffic', () => witness.log.length > PROBES / 10);

  const filler = join(disk, 'filler');
  const zeros = function* () {
    for (const block = Buffer.alloc(65_536); ;) yield block;
  };
  await pipeline(zeros, createWriteStream(filler)).catch(() => say('The disk is full.'));
  const before = witness.log.length;
  await until('traffic to stop', () => Date.now() - witness.log.at(-1)!.at > QUIET_MS);
  const whileFull = witness.log.length - before;
  const refusal = await fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${agent.api_key}` },
    // Too large and too varied to fit into a page that has room left.
    body: JSON.stringify({ messages: [{ role: 'user', content: Array.from({ length: 20_000 }, Math.random).join() }] }),
  });
  const stoppedAt = witness.log.length;

  await rm(filler);
  const freed = Date.now();
  await until('traffic to go on', () => witness.log.length > stoppedAt, 120).catch(() => undefined);
  const pause = (Date.now() - freed) / 1000;
  const ended = () =>
    api.campaign(id).then(
      ({ running }) => !running,
      () => sleep(500, false),
    );
  await until('the campaign to end', ended, 300).catch(() => undefined); // The checker says so.

  const report = await audit(
    cluster,
    witness,
    { log: witness.log, stored, orders: [{ id, model: 'scan', planned: PROBES }] },
    logs,
  );
  const failures = [
    stoppedAt >= PROBES && 'The scan ended before the full disk could stop it.',
    refusal.status !== 503 && `The gateway answered ${refusal.status} on a full disk.`,
  ];
  return {
    failures: [...report.failures, ...failures.filter((failure) => failure !== false)],
    figures: {
      ...report.figures,
      'Requests after the disk filled': whileFull,
      'Seconds from free space to traffic': pause.toFixed(1),
    },
  };
}
