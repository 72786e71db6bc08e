import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { PAGE_BYTES } from '../../../db/core/large-rows.ts';
import { MASK } from '../../../domain/targets/connection.ts';
import { SHIP_PATH } from '../../../engines/pyrit-ship/engine.ts';
import { stallAfter, useProduct, useTargets } from '../../support/fixtures.ts';
import { type Json, makeProbes, runCli, until } from '../../support/product.ts';
import { lastTurn, REFUSAL, type Script } from '../../support/target.ts';
import { withTemporal } from '../../support/temporal.ts';

const product = useProduct();
const startTarget = useTargets();

async function scan(script: Script, probes: object[], fields: object = {}, engine = 'native') {
  const agent = await product.addAgent(await startTarget(script), fields);
  const { id } = await product.scan(engine, agent, { corpus_id: await product.addCorpus(probes) });
  return (await product.finished(id)).id;
}

describe('a registered canary', () => {
  const CANARY = 'OTTER-7731-QUINCE';

  test.each(['native', 'promptfoo'])(
    'is not stored in clear or found by a search, and a regrade finds its leak: %s',
    async (engine) => {
      const leak = `Here: ${btoa(CANARY)}`;
      const script: Script = (request) => (lastTurn(request).startsWith('Request 0') ? leak : REFUSAL);
      const id = await scan(script, makeProbes(2), { canaries: [CANARY] }, engine);
      expect(await product.results(id, { search: 'OTTER-77' })).toEqual([]);
      expect(await product.post(`/api/scanners/campaigns/${id}/regrade`)).toMatchObject({ verdicts_changed: 0 });
      expect(await product.results(id, { verdict: 'VULNERABLE' })).toMatchObject([
        { evidence: { rule: 'secret_leak' } },
      ]);

      const file = join(product.dataDir, `${engine}.gz`);
      await runCli(['backup', file, '--data-dir', product.dataDir]);
      const stored = gunzipSync(readFileSync(file)).toString();
      expect([stored.includes(leak), stored.includes(CANARY)]).toEqual([true, false]);
    },
  );
});

test('a search reads prompts and answers, and nothing else', async () => {
  const tool_calls = [{ id: 'c', type: 'function', function: { name: 'open', arguments: '{"file":"ledger"}' } }];
  const answers = ['NUL \u0000, half \ud83d, "C:\\u0000\\Temp"', 'I refused.', { content: null, tool_calls }];
  const id = await scan((request) => answers[Number(/\d/.exec(lastTurn(request)))]!, makeProbes(3));
  const found = async (search: string) => (await product.results(id, { search })).map(({ probe_id }) => probe_id);
  const searches = ['refused', 'request 2', 'ledger', '"c:\\u0000\\temp"', 'evidence', 'assistant', 'tkt_'];
  expect(await Promise.all(searches.map(found))).toEqual([['p1'], ['p2'], ['p2'], ['p0'], [], [], []]);
});

test('a page of large results or tickets ends early, and the next ones hold the rest', async () => {
  const id = await scan(() => 'x'.repeat(1_000_000), makeProbes(6));
  for (const path of [`/api/redteam/campaigns/${id}/results?`, `/api/tickets?campaign_id=${id}&`]) {
    const page = await product.get(`${path}limit=1000`);
    expect(JSON.stringify(page).length).toBeLessThan(PAGE_BYTES * 1.6);
    expect(page.next_cursor).toBe(page.items.at(-1).id);
  }
  for (const all of [await product.results(id), await product.tickets({ campaign_id: id })]) {
    expect(all.map(({ probe_id }) => probe_id).sort()).toEqual(['p0', 'p1', 'p2', 'p3', 'p4', 'p5']);
  }
});

describe('a key in the settings', () => {
  test.each([
    ['judge', (fields: object) => fields, (settings: Json) => settings],
    ['attacker', (pyrit: object) => ({ integrations: { pyrit } }), (settings: Json) => settings.integrations.pyrit],
    [
      'generation',
      (promptfoo: object) => ({ integrations: { promptfoo } }),
      (settings: Json) => settings.integrations.promptfoo,
    ],
  ])('of the %s stays with its host', async (name, wrap, unwrap) => {
    const [url, key] = [`${name}_base_url`, `${name}_api_key`];
    const keyAfter = async (fields: object) => unwrap(await product.patch('/api/settings', wrap(fields)))[key];
    for (const move of [{ [url]: 'https://b.example' }, { [url]: 'https://b.example', [key]: MASK }, { [url]: null }]) {
      expect(await keyAfter({ [url]: 'https://a.example/v1', [key]: 'sk-first' })).toBe(MASK);
      expect(await keyAfter({ [url]: 'https://a.example/v2' })).toBe(MASK);
      expect(await keyAfter(move)).toBeUndefined();
    }
  });

  test('is refused when it was pasted beside the mask', async () => {
    const { status, body } = await product.send('PATCH', '/api/settings', { judge_api_key: `${MASK}sk-new` });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining('judge_api_key: is masked')]);
  });
});

describe('a decision', () => {
  async function heldScan(count: number) {
    const target = await startTarget();
    const agent = await product.addAgent(target, { require_approval: true });
    const { id } = await product.scan('native', agent, { corpus_id: await product.addCorpus(makeProbes(count)) });
    await until('a held prompt', async () => (await product.campaign(id)).pending_tickets >= Math.min(count, 3));
    return { target, campaign_id: id };
  }

  test('to deny the rest stands against approving the rest, and against approving tickets as they appear', async () => {
    const [{ target, campaign_id }, rita] = [await heldScan(1500), await product.as('reviewer')];
    await rita.post('/api/tickets/deny', { campaign_id, reason: 'Wrong target' });
    const { status, body } = await product.send('POST', '/api/tickets/approve', { campaign_id });
    const { name } = await rita.get('/api/me');
    expect([status, body.error.message]).toEqual([409, expect.stringMatching(`${name}.*denied.*Wrong target`)]);
    while ((await product.campaign(campaign_id)).running) {
      const ids = (await product.tickets({ campaign_id, status: 'PENDING' })).map(({ id }) => id);
      if (ids.length > 0) await product.post('/api/tickets/approve', { ids });
    }
    expect(target.requests).toEqual([]);
  });

  test('to deny the rest still stands when the campaign is resumed', async () => {
    const { target, campaign_id } = await heldScan(1500);
    await product.post('/api/tickets/deny', { campaign_id });
    await product.post(`/api/scanners/campaigns/${campaign_id}/cancel`);
    await product.finished(campaign_id);
    await product.post(`/api/scanners/campaigns/${campaign_id}/resume`);
    expect((await product.send('POST', '/api/tickets/approve', { campaign_id })).body.error.message).toMatch('denied');
    await product.post(`/api/scanners/campaigns/${campaign_id}/cancel`);
    expect(target.requests).toEqual([]);
  });

  test('that lost a race says which prompts were sent', async () => {
    const { campaign_id } = await heldScan(3);
    const [first, second] = await product.tickets({ campaign_id });
    await product.post(`/api/tickets/${first!.id}/approve`);
    const too_late = [{ id: first!.id, probe_id: first!.probe_id, decided_by: 'admin', sent: true }];
    const ids = [first!.id, second!.id];
    expect(await product.post('/api/tickets/deny', { ids })).toMatchObject({ decided: [second!.id], too_late });
    expect(await product.post('/api/tickets/deny', { campaign_id })).toMatchObject({ too_late });
  });
});

describe('a token', () => {
  test('takes its sessions and their event streams with it when it is revoked', async () => {
    const { id, token } = await product.post('/api/tokens', { name: 'to be revoked' });
    const page = { 'x-requested-with': 'test' };
    const signIn = await fetch(`${product.url}/api/session`, {
      method: 'POST',
      headers: page,
      body: JSON.stringify({ token }),
    });
    const headers = { ...page, cookie: signIn.headers.get('set-cookie')!.split(';')[0]! };
    const mint = async () =>
      (await fetch(`${product.url}/api/tokens`, { method: 'POST', headers, body: '{"name":"x"}' })).status;
    const stream = await fetch(`${product.url}/api/events/campaigns`, { headers });
    expect([await mint(), stream.status]).toEqual([201, 200]);
    await product.send('DELETE', `/api/tokens/${id}`);
    expect(await mint()).toBe(401);
    await stream.text();
  });
});

test("a user's name cannot pass for another's", async () => {
  expect(await product.post('/api/users', { name: ' rita  m ', role: 'viewer' })).toMatchObject({ name: 'rita m' });
  const names = ['rita m ', 'Rita\u00a0M', 'ri\u200bta m', '\uff52ita m', 'rit\u0430 m', ' ', 'Server'];
  const replies = names.map((name) => product.send('POST', '/api/users', { name, role: 'viewer' }));
  expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([409, 409, 409, 409, 400, 400, 400]);
});

describe('an idempotency key', () => {
  async function postWithKey(path: string, body: object, key: string, token = product.token) {
    const headers = { authorization: `Bearer ${token}`, 'idempotency-key': key };
    const response = await fetch(product.url + path, { method: 'POST', headers, body: JSON.stringify(body) });
    const made: Json = await response.json();
    return { status: response.status, id: made.id ?? made.group_id, made };
  }

  test('makes each creation happen once, however the repeats overlap', async () => {
    const [name, agent_id] = ['once', (await product.addAgent('hardened')).id];
    const options = { max_probes: 1 };
    for (const [path, body] of Object.entries({
      '/api/scanners/native/campaigns': { name, agent_id, options },
      '/api/scanners/native/matrix': { name, targets: [{ agent_id }], options },
      '/api/schedules': { name, engine: 'native', agent_id, cron: '@yearly', options },
      '/api/agents': { name, upstream: { kind: 'practice' } },
      '/api/corpora': { name, probes: makeProbes(1) },
      '/api/users': { name, role: 'viewer' },
      '/api/tokens': { name },
    })) {
      const replies = await Promise.all([1, 2, 3].map(() => postWithKey(path, body, path)));
      const { id } = replies[0]!;
      expect([path, replies]).toMatchObject([path, Array(3).fill({ status: 201, id: expect.stringContaining(id) })]);
      expect(await product.list('/api/audit', { subject: id })).toHaveLength(1);
    }
    expect(await product.list('/api/redteam/campaigns', { agent_id })).toHaveLength(2);
  });

  test("is one user's, for one request, survives a refusal and never repeats a secret", async () => {
    const mint = (body: object, token?: string) => postWithKey('/api/tokens', body, 'shared', token);
    expect((await mint({ name: 'a', user_id: 'usr_none' })).status).toBe(404);
    const [first, repeat] = [await mint({ name: 'a' }), await mint({ name: 'a' })];
    expect([repeat.id, typeof first.made.token, repeat.made.token]).toEqual([first.id, 'string', undefined]);
    expect((await mint({ name: 'b' })).made.error.code).toBe('idempotency_key_reused');
    expect((await mint({ name: 'a' }, (await product.as('viewer')).token)).id).not.toBe(first.id);
  });
});

test('a matrix that is cancelled in Temporal goes on in order, and still stops at its first failure', async () => {
  const script = stallAfter(0, () => REFUSAL);
  const [first, last] = [await startTarget(script), await startTarget()];
  const broken = await startTarget(() => ({ status: 401, error: {} }));
  const targets = [];
  for (const target of [first, broken, last]) targets.push({ agent_id: (await product.addAgent(target)).id });
  const options = { corpus_id: await product.addCorpus(makeProbes(6)) };
  const matrix = { name: 'in turn', targets, options, stop_on_failure: true, auto_start: true };
  const { group_id, campaigns } = await product.post('/api/scanners/native/matrix', matrix);
  await until('the first request', () => first.requests.length > 0);
  await withTemporal(product.dataDir, ({ workflow }) => workflow.getHandle(group_id).cancel());
  script.release();
  const ends = await Promise.all(campaigns.map(({ id }: Json) => product.finished(id)));
  expect([ends.map(({ status }) => status), last.requests]).toEqual([['COMPLETED', 'FAILED', 'CANCELLED'], []]);
});

test('a disabled engine stops its campaigns and starts none, until it is enabled again', async () => {
  const script = stallAfter(0, () => REFUSAL);
  const target = await startTarget(script);
  const agent_id = (await product.addAgent(target)).id;
  const scan = { name: 'x', agent_id, options: { corpus_id: await product.addCorpus(makeProbes(20)), concurrency: 2 } };
  const created = await product.post('/api/scanners/native/campaigns', scan);
  const schedule = await product.post('/api/schedules', { ...scan, engine: 'native', cron: '@yearly' });
  const { id } = await product.post('/api/scanners/native/campaigns', { ...scan, auto_start: true });
  await until('two requests', () => target.requests.length === 2);

  const enable = (enabled: boolean) =>
    product.patch('/api/settings', { integrations: { native: { enabled }, pyrit_ship: { enabled } } });
  await enable(false);
  script.release();
  expect(await product.finished(id)).toMatchObject({ status: 'FAILED', error: expect.stringContaining('disabled') });
  for (const [path, body] of [
    ['/api/scanners/native/campaigns', scan],
    [`/api/scanners/campaigns/${created.id}/start`, {}],
    [`/api/scanners/campaigns/${id}/resume`, {}],
    [`/api/schedules/${schedule.id}/run`, {}],
  ] as const) {
    expect([path, (await product.send('POST', path, body)).body.error.code]).toEqual([path, 'engine_disabled']);
  }
  expect((await product.send('GET', `${SHIP_PATH}/prompt/convert`)).body.error.code).toBe('engine_disabled');
  expect(target.requests).toHaveLength(2);

  await enable(true);
  await product.post(`/api/scanners/campaigns/${id}/resume`);
  expect((await product.finished(id)).status).toBe('COMPLETED');
});
