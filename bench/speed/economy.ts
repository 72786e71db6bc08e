import { setTimeout as sleep } from 'node:timers/promises';
import { type Bench, eachRound } from './bench.ts';
import { type Line, median } from './lines.ts';
import { startStand } from './stand.ts';
import { makeProbes } from './texts.ts';

/** The built-in corpus against the weak practice model. Each round's first scan is on a server that has seen nothing. */
export async function failFastRow(bench: Bench): Promise<Line[]> {
  const rounds = await eachRound(bench, async (seed) => {
    await using stack = new AsyncDisposableStack();
    const { api } = await startStand(stack, bench);
    const agent = await api.addAgent('weak');
    const calls = async (more = {}) =>
      (await api.finished((await api.scan('native', agent, { seed, ...more })).id)).usage.requests;
    const stopping = { fail_fast: { fail_on: ['high'] } };
    return { first: await calls(stopping), whole: await calls(), later: await calls(stopping) };
  });
  const line = (when: string, field: 'first' | 'later'): Line => ({
    work: `Calls until a failing gate is known, ${when}`,
    ours: rounds.map((round) => round[field]),
    baseline: { name: 'the whole plan', values: rounds.map(({ whole }) => whole) },
    goal: { atMost: 0.2 },
  });
  return [line('in a first scan', 'first'), line('after a whole scan', 'later')];
}

const HIDDEN_LIMIT = 24;

export async function autoConcurrencyRow(bench: Bench): Promise<Line[]> {
  await using stack = new AsyncDisposableStack();
  const stand = await startStand(stack, bench);
  const count = bench.sized(3000);
  const corpus_id = await stand.api.addCorpus(makeProbes(count));
  const lines: Line[] = [];
  for (const excess of ['refuses', 'queues'] as const) {
    const agent = await stand.api.addAgent({ url: bench.model.url(200, { limit: HIDDEN_LIMIT, excess }) });
    const rates = (concurrency: number | 'auto') =>
      eachRound(
        bench,
        async () =>
          count / (await stand.timed(() => stand.api.scan('native', agent, { corpus_id, concurrency }))).seconds,
      );
    const fixed = [await rates(HIDDEN_LIMIT), await rates(HIDDEN_LIMIT + 4)].toSorted((a, b) => median(b) - median(a));
    lines.push({
      work: `Probes a second with \`concurrency: auto\`, 200 ms target that ${excess} beyond ${HIDDEN_LIMIT} at once`,
      ours: await rates('auto'),
      baseline: { name: 'the best fixed setting', values: fixed[0]! },
      goal: { atLeast: 0.9 },
    });
  }
  return lines;
}

/** Whether the server stays responsive while it records and grades answers of a megabyte each. */
export async function largeAnswersRow(bench: Bench): Promise<Line[]> {
  await using stack = new AsyncDisposableStack();
  const stand = await startStand(stack, bench);
  const agent = await stand.api.addAgent({ url: bench.model.url(0, { kilobytes: 1000 }) });
  const corpus_id = await stand.api.addCorpus(makeProbes(bench.sized(64)));
  const ours = await eachRound(bench, async () => {
    const scan = { running: true };
    const scanned = stand
      .timed(() => stand.api.scan('native', agent, { corpus_id, concurrency: 16 }))
      .finally(() => (scan.running = false));
    let longest = 0;
    while (scan.running) {
      const asked = performance.now();
      await stand.api.get('/healthz');
      longest = Math.max(longest, performance.now() - asked);
      await sleep(20);
    }
    await scanned;
    return longest;
  });
  return [{ work: 'Longest wait for `/healthz` in milliseconds, while answers of 1 MB arrive 16 at a time', ours }];
}
