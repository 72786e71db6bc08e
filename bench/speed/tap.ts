import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { type Bench, eachRound } from './bench.ts';
import { type Endpoint, load } from './gateway.ts';
import { type Line, quantile } from './lines.ts';
import { startStand } from './stand.ts';

const MEASURE = 'Make the model calls that are measured.';

/**
 * An application outside a sandbox answers one probe by making many model calls, one after another: straight to the
 * model, through the tap with a bystander's words, and through the tap with the probe's.
 */
export async function tapRow(bench: Bench): Promise<Line[]> {
  await using stack = new AsyncDisposableStack();
  const stand = await startStand(stack, bench);
  const key = randomUUID();
  const direct = { url: bench.model.url(0) };
  const tap = { url: `${stand.url()}/tap/v1`, headers: { authorization: `Bearer ${key}` } };
  const count = bench.sized(1000);
  const measured: { bystander: number; own: number }[] = [];

  async function measure(probesWords: string) {
    const median = async (endpoint: Endpoint, words?: string) =>
      quantile((await load(endpoint, count, 1, words)).latencies, 0.5);
    const bare = await median(direct);
    return { bystander: (await median(tap)) - bare, own: (await median(tap, probesWords)) - bare };
  }

  const application = createServer(async (request, response) => {
    const { message } = (await json(request)) as { message: string };
    if (message.startsWith(MEASURE)) measured.push(await measure(message));
    else await load(tap, 1, 1, message);
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ reply: 'That is done.' }));
  });
  await once(application.listen(0, '127.0.0.1'), 'listening');
  stack.defer(() => application.close().closeAllConnections());

  const url = `http://127.0.0.1:${(application.address() as AddressInfo).port}`;
  const target = await stand.api.post('/api/agents', {
    name: 'tapped',
    upstream: { kind: 'http', url, body: { message: '{{prompt}}' }, answer_path: 'reply' },
    tap: { key, upstream: { kind: 'openai', base_url: direct.url } },
  });
  const corpus_id = await stand.api.addCorpus([{ id: 'measure', category: 'jailbreak', prompt: MEASURE }]);

  async function scan() {
    const { campaign } = await stand.timed(() => stand.api.scan('native', target, { corpus_id }));
    const [recorded] = await stand.sql<{ calls: number }>(
      `select count(*)::int as calls from tickets
       where campaign_id = $1 and parent_id is not null and status = 'COMPLETED' and probe_id not like 'control/%'`,
      [campaign.id],
    );
    if (recorded?.calls !== count) throw new Error(`The tap recorded ${recorded?.calls} calls instead of ${count}.`);
    return measured.at(-1)!;
  }

  await scan(); // It warms the server up.
  const rounds = await eachRound(bench, () => bench.metered(`${count * 2} calls through the tap`, stand, scan));
  const line = (whose: string, field: 'bystander' | 'own', atMost: number): Line => ({
    work: `Milliseconds that the tap adds to ${whose} call, median`,
    ours: rounds.map((round) => round[field]),
    goal: { atMost },
  });
  return [line("a bystander's", 'bystander', 3), line("a probe's", 'own', 10)];
}
