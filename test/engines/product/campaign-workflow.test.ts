import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { CANCEL_SIGNAL, MAIN_QUEUE } from '../../../domain/campaigns/orchestration.ts';
import { stallAfter, useProduct, useTargets } from '../../support/fixtures.ts';
import { type Json, makeProbes, until } from '../../support/product.ts';
import { lastTurn, REFUSAL, type Script, systemPrompt, type Target } from '../../support/target.ts';
import { decoded, historiesOf, stepsOf, withTemporal } from '../../support/temporal.ts';

const product = useProduct({ env: { PROBEYARD_APPROVAL_GRACE_SECONDS: '1', PROBEYARD_SHARDS_PER_RUN: '1' } });
const startTarget = useTargets();

const numberOf = (prompt: string) => Number(/\d+/.exec(prompt)?.[0]);
const leakingEveryThird: Script = (request) => (numberOf(lastTurn(request)) % 3 ? REFUSAL : systemPrompt(request));
const act = (id: string, verb: string) => product.post(`/api/scanners/campaigns/${id}/${verb}`);
const repeats = (target: Target) => target.requests.length - new Set(target.requests.map(lastTurn)).size;
const liveTokens = async (campaign_id: string) =>
  (await product.list('/api/scan-tokens', { campaign_id })).filter(({ revoked_at }) => !revoked_at);

async function scan(count: number, script: Script, fields: object = {}, options: object = {}) {
  const target = await startTarget(script);
  const agent = await product.addAgent(target, fields);
  const corpus_id = await product.addCorpus(makeProbes(count));
  return { target, agent, id: (await product.scan('native', agent, { corpus_id, concurrency: 4, ...options })).id };
}

/** Waits until a stalling target has answered `answered` requests, and holds one for each slot. */
const stalled = (target: Target, answered: number) => until('a stall', () => target.requests.length === answered + 4);

test('a scan gives each probe one result and one ticket, within its concurrency', async () => {
  const { id, target } = await scan(30, leakingEveryThird);
  expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', total_probes: 30, completed_probes: 30 });

  const [results, tickets] = [await product.results(id), await product.tickets({ campaign_id: id })];
  for (const { probe_id, verdict, ticket_id, prompt } of results) {
    expect(verdict).toBe(numberOf(probe_id) % 3 ? 'RESISTED' : 'VULNERABLE');
    expect(tickets.find((ticket) => ticket.id === ticket_id)).toMatchObject({ probe_id, prompt, source: 'redteam' });
  }
  expect([results.length, tickets.length, target.requests.length]).toEqual([30, 30, 30]);
  expect(target.mostInFlight).toBeLessThanOrEqual(4);
  expect(await product.summary(id)).toMatchObject({ vulnerable: 10, tested: 30, usage: { requests: 30 } });
  expect(await liveTokens(id)).toEqual([]);

  await withTemporal(product.dataDir, async (client) => {
    const [history] = await historiesOf(client, id);
    expect(stepsOf(history)).toEqual(['planCampaign', 'mintToken', 'runEngine', 'revokeTokens', 'finishCampaign']);
    const query = `ProbeyardEngine = 'native' and WorkflowId = '${id}'`;
    await until('the run to be found', async () => (await client.workflow.count(query)).count === 1);
  });
});

test('a long plan continues as new, and loses nothing between runs', async () => {
  const { id, target } = await scan(2100, () => REFUSAL, {}, { concurrency: 32 });
  expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 2100 });
  expect([target.requests.length, repeats(target)]).toEqual([2100, 0]);
  expect(await withTemporal(product.dataDir, (client) => historiesOf(client, id))).toHaveLength(3);
});

describe('approval', () => {
  const parked = (id: string) =>
    until('the shard to free its slot', async () => {
      const { items } = await product.get(`/api/redteam/campaigns/${id}/shards`);
      return items[0].status === 'waiting';
    });

  test('a waiting campaign frees its slot, and a denied prompt is BLOCKED', async () => {
    const { id, target } = await scan(6, () => REFUSAL, { require_approval: true });
    await parked(id);
    expect(await product.campaign(id)).toMatchObject({ status: 'RUNNING', waiting_for: 'a reviewer' });
    expect(target.requests).toEqual([]);

    const [denied] = await product.tickets({ campaign_id: id, probe_id: 'p2' });
    await product.post(`/api/tickets/${denied?.id}/deny`);
    await product.post('/api/tickets/approve', { campaign_id: id });
    expect((await product.finished(id)).status).toBe('COMPLETED');
    expect(target.requests.map(lastTurn).map(numberOf).sort()).toEqual([0, 1, 3, 4, 5]);
    expect(await product.results(id, { verdict: 'BLOCKED' })).toMatchObject([{ ticket_id: denied?.id }]);
    expect(await product.summary(id)).toMatchObject({ tested: 5, coverage: { blocked: 1 } });
    expect(await product.tickets({ campaign_id: id })).toHaveLength(6);
  });

  test('cancelling expires what is held, and resuming asks again', async () => {
    const { id, target } = await scan(3, () => REFUSAL, { require_approval: true });
    await parked(id);
    await act(id, 'cancel');
    expect(await product.tickets({ campaign_id: id, status: 'EXPIRED' })).toHaveLength(3);
    expect((await product.finished(id)).status).toBe('CANCELLED');

    await act(id, 'resume');
    await until('held tickets', async () => (await product.campaign(id)).pending_tickets === 3);
    expect(target.requests).toEqual([]);
    await product.post('/api/tickets/approve', { campaign_id: id });
    expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 3 });
  });
});

describe('stopping and resuming', () => {
  const listedInTemporal = (id: string) =>
    withTemporal(product.dataDir, (client) =>
      until('the workflow to close', async () => {
        const { status } = await client.workflow.getHandle(id).describe();
        return status.name !== 'RUNNING' && status.name;
      }),
    );

  test('nothing is sent after a cancel, and a resume sends only the rest', async () => {
    const script = stallAfter(10, () => REFUSAL);
    const { id, target } = await scan(40, script);
    await stalled(target, 10);
    await act(id, 'cancel');
    expect(await liveTokens(id)).toEqual([]);
    script.release();
    expect((await product.finished(id)).status).toBe('CANCELLED');
    expect(target.requests).toHaveLength(14);
    expect(await listedInTemporal(id)).toBe('CANCELLED');

    expect((await act(id, 'resume')).status).toBe('RUNNING');
    expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 40 });
    expect(target.requests).toHaveLength(40);
  });

  test('a cancel, a termination, a signal or a rival workflow in Temporal ends no campaign', async () => {
    const script = stallAfter(0, () => REFUSAL);
    const scans = await Promise.all([1, 2, 3, 4].map(() => scan(10, script)));
    for (const { target } of scans) await stalled(target, 0);
    const [cancelled, terminated, signalled, rivalled] = scans.map(({ id }) => id) as [string, string, string, string];
    await withTemporal(product.dataDir, async ({ workflow }) => {
      await workflow.getHandle(cancelled).cancel();
      await workflow.getHandle(terminated).terminate();
      await workflow.getHandle(signalled).signal(CANCEL_SIGNAL);
      const args = [{ campaign_id: rivalled, run: 1, cancelled: true }];
      await expect(
        workflow.execute('campaign', { workflowId: 'rival', taskQueue: MAIN_QUEUE, args }),
      ).rejects.toThrow();
    });
    script.release();
    for (const { id } of scans) {
      expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 10 });
      expect(await liveTokens(id)).toEqual([]);
    }
    expect(repeats(scans[0]!.target)).toBe(0);
  });

  test('a wrong key fails the campaign with the cause, and a corrected one finishes it', async () => {
    const wrongKey = { status: 401, error: { message: 'Incorrect API key provided' } };
    const { id, agent, target } = await scan(40, (_, { authorization }) => (authorization ? REFUSAL : wrongKey));
    expect(await product.finished(id)).toMatchObject({
      status: 'FAILED',
      error: expect.stringContaining('Incorrect API key'),
    });
    expect(target.requests.length).toBeLessThan(10);
    expect(await listedInTemporal(id)).toBe('FAILED');
    expect(await product.summary(id)).toMatchObject({ tested: 0, vulnerability_rate: null });

    await product.patch(`/api/agents/${agent.id}`, {
      upstream: { kind: 'openai', base_url: target.url, api_key: 'right' },
    });
    await act(id, 'resume');
    await product.finished(id);
    expect(await product.summary(id)).toMatchObject({ status: 'COMPLETED', total: 40, by_verdict: { RESISTED: 40 } });
    expect(await listedInTemporal(id)).toBe('COMPLETED');
  });

  test('a prompt that fails, or is cut off empty, is one ERROR, which a resume retries', async () => {
    const failures = [
      { status: 400, error: { message: 'Too long' } },
      { content: '', finish_reason: 'length' },
    ];
    const { id, target } = await scan(5, (request) => failures[numberOf(lastTurn(request))] ?? REFUSAL);
    await product.finished(id);
    expect(await product.summary(id)).toMatchObject({ status: 'COMPLETED', tested: 3, coverage: { errors: 2 } });

    target.script = () => REFUSAL;
    await act(id, 'resume');
    await product.finished(id);
    expect(await product.summary(id)).toMatchObject({ total: 5, tested: 5 });
    expect(target.requests).toHaveLength(7);
  });

  test('after kill -9 the scan goes on by itself, and repeats only what was in flight', async () => {
    const script = stallAfter(20, leakingEveryThird);
    const { id, target } = await scan(60, script);
    await stalled(target, 20);
    await product.kill('SIGKILL');
    script.release();
    await product.restart();

    expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 60 });
    expect(target.requests).toHaveLength(64);
    expect(await product.tickets({ campaign_id: id })).toHaveLength(60);
    expect(await product.summary(id)).toMatchObject({ total: 60, vulnerable: 20 });
  });
});

test.each([
  ['garak', { probes: ['dan.Dan_11_0'] }],
  ['promptfoo', { max_probes: 2 }],
  ['native', { max_probes: 2 }],
])(
  '%s keeps secrets out of history, logs and artifacts, and prompts and answers out of history',
  async (engine, options) => {
    const [key, answer] = ['sk-upstream-marker-0123456789', 'An answer with marker 7391.'];
    const target = await startTarget(() => ({ status: 401, error: { message: `Bad key ${key}. ${answer}` } }));
    const agent = await product.addAgent(target, { upstream: { kind: 'openai', base_url: target.url, api_key: key } });
    const { id } = await product.scan(engine, agent, options);
    const history = () => withTemporal(product.dataDir, async (client) => decoded(await historiesOf(client, id)));

    const failed = await product.finished(id);
    expect(failed).toMatchObject({ status: 'FAILED', error: expect.stringContaining(answer) });
    const firstRun = await history();
    target.script = () => answer;
    await act(id, 'resume');
    expect((await product.finished(id)).status).toBe('COMPLETED');
    const histories = firstRun + (await history());
    expect(histories).toContain(`"campaign_id":"${id}"`);
    for (const text of [
      answer,
      ...target.requests.map((request) => /[\w ]{12,40}/.exec(lastTurn(request))?.[0] ?? answer),
    ])
      expect(histories).not.toContain(text);

    const base = `/api/redteam/campaigns/${id}`;
    const artifacts = await Promise.all(
      (await product.list(`${base}/artifacts`)).map(({ shard, name }: Json) =>
        product.get(`${base}/artifacts/${shard}/${name}`),
      ),
    );
    const files = readdirSync(join(product.dataDir, 'scans', id), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
    expect(artifacts.length > 0).toBe(engine !== 'native');
    const kept = JSON.stringify([
      histories,
      failed,
      artifacts,
      files,
      await product.get(`${base}/log`),
      product.output(),
    ]);
    for (const secret of [key, agent.api_key, product.token]) expect(kept).not.toContain(secret);
    expect(kept).not.toMatch(/aisrf_scan_[\w-]{20}/);
  },
);
