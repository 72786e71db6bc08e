import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { type Backing, startBacking } from '../../../bench/backing.ts';
import { apiClient } from '../../support/api.ts';
import { ADMIN_TOKEN, type Json, makeProbes, startProcess } from '../../support/product.ts';
import { REFUSAL, startTarget } from '../../support/target.ts';

/** Each input here would end a server with this heap, or hang its test, if it were taken in before it is refused. */
const HEAP_MEGABYTES = 256;
const MIB = 2 ** 20;

const stack = new AsyncDisposableStack();
let backing: Backing;
let url: string;
let gatewayKey: string;
const api = apiClient(() => url, ADMIN_TOKEN);

beforeAll(async () => {
  backing = await startBacking(stack);
  const env = { ...backing.env, NODE_OPTIONS: `--max-old-space-size=${HEAP_MEGABYTES}` };
  const started = await startProcess(['api', '--port', '0', '--data-dir', `${backing.dataDir}/api`], env);
  ({ url } = stack.adopt(started, async (server) => void (await server.kill('SIGKILL'))));
  gatewayKey = (await api.addAgent('weak')).api_key;
});
afterAll(() => stack.disposeAsync());

async function open(method: string, path: string, body: Iterable<string> = [], token?: string) {
  const authorization = `Bearer ${token ?? (path.startsWith('/v1') ? gatewayKey : ADMIN_TOKEN)}`;
  const call = request(url + path, { method, headers: { authorization, connection: 'keep-alive' }, agent: false });
  Readable.from(body).pipe(call);
  const [reply] = (await once(call, 'response')) as [IncomingMessage];
  call.on('error', () => undefined); // We hang up while it is still sending.
  return { reply, hangUp: () => call.destroy() };
}

async function post(path: string, body: Iterable<string>, token?: string) {
  const { reply, hangUp } = await open('POST', path, body, token);
  return [reply.statusCode, ((await json(reply).finally(hangUp)) as Json).error?.message];
}

function* endless(start: string): Generator<string> {
  for (yield start; ;) yield 'x'.repeat(65_536);
}

const CHAT = '/v1/chat/completions';
const listOf = (item: string, count: number) => `[${`${item},`.repeat(count - 1)}${item}]`;

test.each([
  ['/api/agents', /1 MB/],
  [CHAT, /16 MB/],
  ['/api/corpora', /64 MB/],
])('a body to %s that never ends is refused at its limit', async (path, limit) => {
  expect(await post(path, endless('{"name": "'))).toEqual([413, expect.stringMatching(limit)]);
});

test.each([
  ['eight million levels', CHAT, () => '['.repeat(8e6) + ']'.repeat(8e6), /deeper than 64/],
  ['five million messages', CHAT, () => `{"messages": ${listOf('{}', 5e6)}}`, /more than 100,000 values/],
  ['twenty million probes', '/api/corpora', () => `{"probes": ${listOf('{}', 2e7)}}`, /list of more than 200,000/],
  ['one probe too many', '/api/corpora', () => JSON.stringify({ name: 'n', probes: makeProbes(200_001) }), /200,000/],
])('%s are refused before they are parsed', async (_what, path, body, message) => {
  expect(await post(path, [body()])).toEqual([400, expect.stringMatching(message)]);
});

test('brackets, commas and escaped quotes inside a text count for nothing', async () => {
  const content = `\\" ${'[{,'.repeat(200_000)} \\`;
  expect(await post(CHAT, [`\uFEFF${JSON.stringify({ messages: [{ role: 'user', content }] })}`])).toEqual([
    200,
    undefined,
  ]);
});

test('an answer past the limit fails its ticket, and says so', async () => {
  const target = stack.adopt(await startTarget(() => 'x'.repeat(40 * MIB)), (started) => started.close());
  const { api_key } = await api.addAgent(target);
  const hello = [JSON.stringify({ messages: [{ role: 'user', content: 'Hello' }] })];
  expect(await post(CHAT, hello, api_key)).toEqual([502, expect.stringMatching(/limit of 16 MiB/)]);
  target.script = () => REFUSAL;
  expect(await post(CHAT, hello, api_key)).toEqual([200, undefined]);
});

test("a caller that would wait more than a minute for the agent's rate limit is refused at once", async () => {
  const { api_key } = await api.addAgent('weak', { rate_limit: { requests_per_minute: 0.1 } });
  const hello = [JSON.stringify({ messages: [{ role: 'user', content: 'Hello' }] })];
  expect(await post(CHAT, hello, api_key)).toEqual([200, undefined]);
  expect(await post(CHAT, hello, api_key)).toEqual([429, expect.stringMatching(/0.1 requests a minute/)]);
});

test('readers of the event stream that read nothing do not grow the server', async () => {
  const [count, size] = [2000, 50_000];
  await backing.sql(
    `insert into events (campaign_id, type, data)
     select 'cmp', 'log', json_build_object('line', repeat('x', $2)) from generate_series(1, $1)`,
    [count, size],
  );
  const stream = () => open('GET', '/api/events/campaigns?after=0');
  const stalled = await Promise.all(Array.from({ length: 6 }, stream)); // Together, more than twice the heap.
  const reader = await stream();
  let received = 0;
  for await (const chunk of reader.reply) if ((received += (chunk as Buffer).length) > count * size) break;
  expect(received).toBeGreaterThan(count * size);
  expect(await api.get('/healthz')).toEqual({ status: 'ok' });
  for (const { hangUp } of [...stalled, reader]) hangUp();
});

test('after ten failed sign-ins an address must wait, even with the right token', async () => {
  const signIn = async (token: string) => {
    const init = { method: 'POST', headers: { 'x-requested-with': 'test' }, body: JSON.stringify({ token }) };
    return (await fetch(`${url}/api/session`, init)).status;
  };
  expect(await signIn(ADMIN_TOKEN)).toBe(200);
  for (let tries = 0; tries < 10; tries++) expect(await signIn('wrong')).toBe(401);
  expect(await signIn(ADMIN_TOKEN)).toBe(429);
});
