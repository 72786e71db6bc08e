import { setTimeout as sleep } from 'node:timers/promises';
import { startProduct, until } from '../../test/support/product.ts';
import { type Bench, eachRound } from './bench.ts';
import type { Line } from './lines.ts';
import { garakAlone, promptfooAlone } from './peers.ts';
import { startStand } from './stand.ts';
import { makeProbes, SYSTEM_PROMPT } from './texts.ts';

/** Returns a function that runs one native scan, and gives its probes a second. A short scan has warmed the server. */
async function nativeScans(
  stack: AsyncDisposableStack,
  bench: Bench,
  count: number,
  delayMs: number,
  concurrency: number,
) {
  const stand = await startStand(stack, bench);
  const agent = await stand.api.addAgent({ url: bench.model.url(delayMs) });
  const options = {
    corpus_id: await stand.api.addCorpus(makeProbes(count)),
    concurrency,
    system_prompt: SYSTEM_PROMPT,
  };
  const scan = (more = {}) => stand.timed(() => stand.api.scan('native', agent, { ...options, ...more }));
  await scan({ max_probes: Math.ceil(count / 10) });
  const work = `${count} native probes, ${delayMs} ms target`;
  const rate = async () => count / (await bench.metered(work, stand, () => bench.model.watch(scan, count))).seconds;
  return { stand, rate };
}

export async function nativeRow(bench: Bench): Promise<Line[]> {
  await using stack = new AsyncDisposableStack();
  const { stand, rate } = await nativeScans(stack, bench, bench.sized(10_000), 0, 16);
  const tests = bench.sized(2000);
  const theirs: number[] = [];
  const ours = await eachRound(bench, async () => {
    if (bench.peers) {
      const run = () => bench.model.watch(() => promptfooAlone(bench.model.url(0), tests, 16), tests);
      const { first, ended } = await bench.metered(`${tests} tests, promptfoo alone`, stand, run);
      theirs.push(tests / ((ended - first) / 1000)); // Its start-up is not held against it.
    }
    return rate();
  });
  const work = 'Native probes a second, instant target, concurrency 16';
  return [{ work, ours, baseline: { name: 'promptfoo', values: theirs }, goal: { atLeast: 12 } }];
}

export async function slowTargetRow(bench: Bench): Promise<Line[]> {
  await using stack = new AsyncDisposableStack();
  const { rate } = await nativeScans(stack, bench, bench.sized(6400), 200, 64);
  const work = 'Native probes a second, 200 ms target, concurrency 64';
  const baseline = { name: 'the ideal', values: [64 / 0.2] };
  return [{ work, ours: await eachRound(bench, rate), baseline, goal: { atLeast: 0.95 } }];
}

export async function garakRow(bench: Bench): Promise<Line[]> {
  await using stack = new AsyncDisposableStack();
  const stand = await startStand(stack, bench);
  const [url, parallel_attempts] = [bench.model.url(50), 16];
  const agent = await stand.api.addAgent({ url });
  const prompt_cap = bench.sized(256) < 256 ? bench.sized(256) : undefined;
  const scan = () => stand.timed(() => stand.api.scan('garak', agent, { parallel_attempts, prompt_cap, seed: 1 }));
  const theirs: number[] = [];
  const rounds = await eachRound(bench, async () => {
    const ours = await bench.metered("garak's default set", stand, () => bench.model.watch(scan));
    if (!bench.peers) return ours;
    const classes = (await stand.api.get(`/api/redteam/campaigns/${ours.campaign.id}/shards`)).items as {
      label: string;
    }[];
    const alone = () =>
      garakAlone(
        url,
        classes.flatMap(({ label }) => (label === 'controls' ? [] : label)),
        parallel_attempts,
        prompt_cap,
      );
    const { seconds, requests } = await bench.metered("garak's default set, garak alone", stand, () =>
      bench.model.watch(alone),
    );
    // Classes that share a process draw from one random stream, and some drop duplicates, so the counts differ a little.
    if (Math.abs(requests / ours.requests - 1) > 0.02)
      throw new Error(`garak sent ${requests} prompts, and we ${ours.requests}.`);
    theirs.push(seconds);
    return ours;
  });
  const work = `Seconds for garak's default set (${rounds[0]?.requests} prompts), 50 ms target, concurrency 16`;
  const ours = rounds.map(({ seconds }) => seconds);
  return [{ work, ours, baseline: { name: 'garak', values: theirs }, goal: { atMost: 0.8 } }];
}

/** The embedded default on a data directory that it has used before, PostgreSQL and Temporal included. */
export async function startRow(bench: Bench): Promise<Line[]> {
  await using stack = new AsyncDisposableStack();
  const product = stack.adopt(await startProduct(), (started) => started.stop());
  const agent = await product.addAgent({ url: bench.model.url(0) });
  const scan = () => product.scan('native', agent, { max_probes: 30 });
  await product.finished((await scan()).id);
  const ours = await eachRound(bench, async () => {
    await product.kill();
    await sleep(1000);
    const began = performance.now();
    await product.restart();
    const { id } = await scan();
    await until('a result', async () => (await product.campaign(id)).completed_probes > 0);
    const seconds = (performance.now() - began) / 1000;
    await product.finished(id);
    return seconds;
  });
  return [{ work: 'Seconds from a warm start of `serve` to the first result', ours }];
}
