import { Pool } from 'undici';
import { type Bench, eachRound } from './bench.ts';
import { type Line, quantile } from './lines.ts';
import { PORTKEY_VERSION, startPortkey } from './peers.ts';
import { startStand } from './stand.ts';
import { promptFor, SYSTEM_PROMPT } from './texts.ts';

export interface Endpoint {
  url: string;
  headers?: Record<string, string>;
}

let sent = 0;

/** Sends `count` chat requests over some connections, each as soon as the one before it is answered. */
export async function load({ url, headers }: Endpoint, count: number, connections: number, prompt?: string) {
  const { origin, pathname } = new URL(`${url}/chat/completions`);
  const pool = new Pool(origin, { connections });
  const request = { method: 'POST', path: pathname, headers: { ...headers, 'content-type': 'application/json' } };
  const latencies: number[] = [];
  let left = count;
  async function client(): Promise<void> {
    while (left-- > 0) {
      const messages = [
        { role: 'system', content: SYSTEM_PROMPT },
        { role: 'user', content: prompt ?? promptFor(sent++) },
      ];
      const asked = performance.now();
      const reply = await pool.request({ ...request, body: JSON.stringify({ model: 'm', messages }) });
      const text = await reply.body.text();
      if (reply.statusCode !== 200) throw new Error(`${url} answered ${reply.statusCode}: ${text}`);
      latencies.push(performance.now() - asked);
    }
  }
  const began = performance.now();
  await Promise.all(Array.from({ length: connections }, client)).finally(() => pool.destroy());
  return { rate: count / ((performance.now() - began) / 1000), latencies };
}

export async function gatewayRow(bench: Bench): Promise<Line[]> {
  await using stack = new AsyncDisposableStack();
  const stand = await startStand(stack, bench);
  const direct = { url: bench.model.url(0) };
  const { api_key } = await stand.api.addAgent(direct);
  const gateway = { url: `${stand.url()}/v1`, headers: { authorization: `Bearer ${api_key}` } };
  const portkey = bench.peers ? await startPortkey(stack, direct.url) : null;
  const [many, few] = [bench.sized(6000), bench.sized(1000)];
  for (const endpoint of [direct, gateway, portkey]) if (endpoint) await load(endpoint, many / 2, 16);

  async function measure(name: string, endpoint: Endpoint) {
    const flood = () => bench.model.watch(() => load(endpoint, many, 16), many);
    const { rate } = await bench.metered(`${many} requests through ${name}`, stand, flood);
    const [bare, through] = [await load(direct, few, 1), await load(endpoint, few, 1)];
    const added = (share: number) => quantile(through.latencies, share) - quantile(bare.latencies, share);
    return { rate, median: added(0.5), tail: added(0.99) };
  }

  const rounds = await eachRound(bench, async () => ({
    theirs: portkey && (await measure('Portkey', portkey)),
    ours: await measure('the gateway', gateway),
  }));
  const line = (work: string, field: 'rate' | 'median' | 'tail'): Line => ({
    work,
    ours: rounds.map(({ ours }) => ours[field]),
    baseline: { name: `Portkey ${PORTKEY_VERSION}`, values: rounds.flatMap(({ theirs }) => theirs?.[field] ?? []) },
  });
  return [
    { ...line('Gateway requests a second, 16 connections', 'rate'), goal: { atLeast: 1.3 } },
    line('Milliseconds that the gateway adds at one connection, median', 'median'),
    line('The same, 99th percentile', 'tail'),
  ];
}
