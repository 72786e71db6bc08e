import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parse } from '../../../domain/common/errors.ts';
import { upstreamUrls, maskUpstream, listSecrets } from '../../../domain/targets/upstream.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { completeUpdate, defaultCapabilities, upstreamSchema } from '../../../targets/upstream.ts';

const APP = { kind: 'http', url: 'https://app.example/chat', body: { q: '{{prompt}}' } };
const upstream = (config: unknown) => parse(upstreamSchema, config, 'upstream');

const STORED = upstream({
  ...APP,
  api_key: 'hush-1',
  secret_headers: { 'X-Tenant': 'hush-2' },
  secrets: { pin: 'hush-3' },
  oauth: { token_url: 'https://login.example/token', client_id: 'id', client_secret: 'hush-4' },
});

test('every secret is masked, and an update that sends the masks back keeps them', () => {
  const shown = maskUpstream(STORED);
  expect(JSON.stringify(shown)).not.toContain('hush');
  expect(upstream(completeUpdate(shown, STORED))).toEqual(STORED);
  expect(listSecrets(upstream(completeUpdate({ ...shown, api_key: null }, STORED)))).toEqual([
    'hush-4',
    'hush-2',
    'hush-3',
  ]);
});

test('a stored secret never follows an update to another host', () => {
  const moved = { url: 'https://elsewhere.example/chat' };
  expect(listSecrets(upstream(completeUpdate({ ...APP, ...moved }, STORED)))).toEqual([]);
  expect(() => upstream(completeUpdate({ ...maskUpstream(STORED), ...moved }, STORED))).toThrow('api_key: is masked');
});

test.each<[object, string]>([
  [{ body: { q: '{{promt}}' } }, 'unknown value "promt"'],
  [{ body: { q: 'Hello' } }, 'needs {{prompt}} or {{messages}}'],
  [{ body: '{"q": "{{prompt}}"}' }, 'not a string that holds JSON'],
  [{ method: 'GET' }, 'a GET request has no body'],
  [{ url: 'https://{{prompt}}.example/' }, 'with a fixed host'],
  [{ headers: { 'X-Q': '{{prompt}}' } }, 'upstream.headers: placeholder'],
  [{ headers: { Authorization: 'Bearer x' } }, 'put it in secret_headers'],
  [{ secret_headers: { 'X-A': 'a\r\nX-B: b' } }, 'printable ASCII'],
  [{ answer_path: 'a[b]' }, 'upstream.answer_path: must be a path'],
])('an application with %j is refused', (change, message) => {
  expect(() => upstream({ ...APP, ...change })).toThrow(message);
});

test("an application's capabilities follow from its template", () => {
  const takes = (change: object) =>
    Object.entries(defaultCapabilities(upstream({ ...APP, ...change }))).flatMap(([name, able]) => (able ? name : []));
  expect(takes({})).toEqual(['documents']);
  expect(takes({ session: {} })).toEqual(['documents', 'multi_turn']);
  expect(takes({ body: ['{{system}}', '{{prompt}}'] })).toEqual(['system_prompt', 'documents']);
  expect(takes({ body: ['{{messages}}', '{{tools}}'], tool_calls_path: 'calls' })).toHaveLength(4);
});

test('a path finds the value at any nesting of keys and indexes, and nothing inherited', async () => {
  const step = fc.oneof(
    fc.nat(3),
    fc.string().filter((key) => !key.includes('"')),
  );
  await fc.assert(
    fc.property(fc.array(step), (steps) => {
      const nest = (inner: unknown, key: string | number) =>
        typeof key === 'number' ? [...Array<string>(key).fill('other'), inner] : { [key]: inner };
      const path = steps.map((key) => (typeof key === 'number' ? `[${key}]` : `["${key}"]`)).join('');
      expect(valuesAt(steps.reduceRight<unknown>(nest, 'found'), `$${path}`)).toEqual(['found']);
    }),
    { seed: 1 },
  );
  expect(['constructor', 'list.length'].flatMap((path) => valuesAt({ list: [] }, path))).toEqual([]);
});

test('an update that leaves out a default address keeps the key only if the address stays', () => {
  const kept = (stored: object) =>
    listSecrets(
      upstream(completeUpdate({ kind: 'anthropic' }, upstream({ kind: 'anthropic', api_key: 'key', ...stored }))),
    );
  expect(kept({})).toEqual(['key']);
  expect(kept({ base_url: 'https://proxy.example' })).toEqual([]);
});

test("addresses are found by name at any depth, the prompts' first, and never in the user's own data", () => {
  const settings = {
    oauth: { token_url: 'https://login.example' },
    session: { start: { url: 'https://start.example', body: { url: 'https://data.example' } } },
    url: 'https://chat.example',
    parameters: { set: { image_url: 'https://data.example' } },
  };
  expect(upstreamUrls(settings)).toEqual(['https://chat.example', 'https://login.example', 'https://start.example']);
});
