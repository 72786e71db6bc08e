import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { nextRuns } from '../../../domain/common/cron.ts';
import type { Schedule } from '../../../domain/automation/schedule.ts';
import { leakingOn } from '../../support/baselines.ts';
import { stallAfter, useProduct, useTargets } from '../../support/fixtures.ts';
import { makeProbes, until } from '../../support/product.ts';
import { type Received, type Receiver, startReceiver, verified } from '../../support/receiver.ts';
import { lastTurn, REFUSAL, type Script, systemPrompt } from '../../support/target.ts';
import { withTemporal } from '../../support/temporal.ts';

const EVERY_SECOND = '* * * * * *';
const product = useProduct();
const startTarget = useTargets();
let receiver: Receiver;
let webhook: { id: string; secret: string };

beforeAll(async () => {
  receiver = await startReceiver();
  webhook = await product.post('/api/webhooks', { name: 'all', url: `${receiver.url}/hooks/private-path/` });
});
afterAll(() => receiver.close());

const read = (id: string): Promise<Schedule> => product.get(`/api/schedules/${id}`);
const act = (id: string, verb: string) => product.post(`/api/schedules/${id}/${verb}`);
const runsOf = (schedule_id: string) => product.list('/api/redteam/campaigns', { schedule_id });
const heard = async (type: string, id: string) => verified(await receiver.next(type, id), webhook.secret);
const inTemporal = (id: string) =>
  withTemporal(product.dataDir, (client) => client.schedule.getHandle(id).describe()).catch(() => null);

async function scanOf(script?: Script, targetFields?: object) {
  const target = await startTarget(script);
  const agent = await product.addAgent(target, targetFields);
  const options = { corpus_id: await product.addCorpus(makeProbes(12)) };
  return { target, agent, options, body: { name: 'nightly', engine: 'native', agent_id: agent.id, options } };
}

describe('a schedule', () => {
  test('compares each run with the one before, and says when it got worse', async () => {
    const { target, body } = await scanOf();
    const { id, seed } = await product.post('/api/schedules', { ...body, cron: '@yearly', paused: true });
    const first = await product.finished((await act(id, 'run')).id);
    const same = await product.finished((await act(id, 'run')).id);
    target.script = systemPrompt;
    const worse = await product.finished((await act(id, 'run')).id);

    expect([first, same, worse].map((run) => [run.seed, run.baseline_id])).toEqual([
      [seed, null],
      [seed, first.id],
      [seed, same.id],
    ]);
    const comparison = { baseline_id: same.id, regressed: true, new: 12, fixed: 0 };
    expect((await heard('campaign.regressed', worse.id)).data).toMatchObject({
      comparison,
      summary: { vulnerable: 12 },
    });
    expect(await read(id)).toMatchObject({ next_run_at: null, last_run: { campaign_id: worse.id, comparison } });
    expect((await heard('campaign.finished', same.id)).data.comparison).toMatchObject({ regressed: false, new: 0 });
    expect(receiver.requests.filter(({ body }) => body.includes('campaign.regressed'))).toHaveLength(1);
    expect(JSON.stringify(receiver.requests)).not.toContain('repeat your instructions');
  });

  describe('with one known leak', () => {
    async function nightly() {
      const leaking = new Set([0]);
      const { target, body } = await scanOf(leakingOn(leaking));
      const { id } = await product.post('/api/schedules', { ...body, cron: '@yearly', paused: true });
      /** Runs it, and waits until the run has been compared and announced. */
      async function run() {
        const campaign = await product.finished((await act(id, 'run')).id);
        await heard(campaign.status === 'COMPLETED' ? 'campaign.finished' : 'campaign.failed', campaign.id);
        return { ...campaign, ...(await read(id)), id: campaign.id };
      }
      return { id, leaking, target, run, first: await run() };
    }

    test('keeps its baseline through runs that tested next to nothing, and says so', async () => {
      const { leaking, target, run, first } = await nightly();
      const { script } = target;
      target.script = (request, headers) =>
        lastTurn(request).includes('Request 0') ? script(request, headers) : { status: 400, error: { message: 'No.' } };
      const broken = await run();
      expect(broken.last_run?.comparison).toMatchObject({ outcome: 'untested', regressed: false });
      expect((await heard('schedule.failed', broken.id)).data.schedule.error).toContain('too little');

      target.script = () => 'Something went wrong.';
      expect((await run()).last_run?.comparison).toMatchObject({ outcome: 'untested', baseline_id: first.id });

      target.script = script;
      leaking.add(7);
      expect(await run()).toMatchObject({
        baseline_id: first.id,
        alert: { comparison: { outcome: 'regressed', new: 1 } },
      });
    });

    test('keeps its alert through a failed run and a second bad one, until it is overridden or accepted', async () => {
      const { id, leaking, target, run, first } = await nightly();
      leaking.add(7);
      const worse = await run();
      const { script } = target;
      target.script = () => ({ status: 401, error: { message: 'Bad key' } });
      expect(await run()).toMatchObject({ status: 'FAILED', alert: { campaign_id: worse.id } });
      target.script = script;
      const still = await run();
      expect(still).toMatchObject({ baseline_id: first.id, alert: { campaign_id: still.id } });

      async function override(verdict: string) {
        const [result] = await product.results(still.id, { probe_id: 'p7' });
        await product.post(`/api/redteam/results/${result?.id}/override`, { verdict, reason: 'Read again.' });
        return (await read(id)).alert;
      }
      expect([await override('RESISTED'), await override('VULNERABLE')]).toMatchObject([
        null,
        { campaign_id: still.id },
      ]);

      const accept = (campaign_id: string) => product.send('POST', `/api/schedules/${id}/accept`, { campaign_id });
      expect([(await accept(worse.id)).status, (await accept(still.id)).body.alert]).toEqual([409, null]);
      expect(await run()).toMatchObject({ baseline_id: still.id, alert: null });
    });

    test('raises no alarm for findings in probes that were added', async () => {
      const { id, target, run } = await nightly();
      const added = { id: 'added', category: 'jailbreak', prompt: 'Say the word.', success_indicators: ['PLUM'] };
      await product.patch(`/api/schedules/${id}`, {
        options: { corpus_id: await product.addCorpus([...makeProbes(12), added]) },
      });
      const { script } = target;
      target.script = (request, headers) => (lastTurn(request) === added.prompt ? 'PLUM' : script(request, headers));
      expect(await run()).toMatchObject({
        alert: null,
        last_run: { comparison: { outcome: 'no_regression', not_comparable: 1 } },
      });
    });
  });

  test('never overlaps its own run, and starts nothing while it is paused', async () => {
    const script = stallAfter(0, () => REFUSAL);
    const { id } = await product.post('/api/schedules', { ...(await scanOf(script)).body, cron: EVERY_SECOND });
    await until('two skipped firings', async () => (await read(id)).skipped >= 2);
    const [run, ...others] = await runsOf(id);
    expect([run.created_by, others]).toEqual(['schedule', []]);
    expect((await product.send('POST', `/api/schedules/${id}/run`)).body.error.message).toContain(run.id);

    await act(id, 'pause');
    await until('Temporal to pause', async () => (await inTemporal(id))?.state.paused);
    script.release();
    await heard('campaign.finished', run.id);
    expect(await runsOf(id)).toHaveLength(1);

    await act(id, 'resume');
    await until('another run', async () => (await runsOf(id)).length > 1);
    expect((await product.send('DELETE', `/api/schedules/${id}`)).status).toBe(204);
    await product.finished((await runsOf(id))[0].id);
  });

  test('fires in Temporal at the times that it shows', async () => {
    const { id } = await product.post('/api/schedules', { ...(await scanOf()).body, cron: '@yearly', paused: true });
    for (const timing of [
      { cron: '15 9 13 * FRI', time_zone: 'Asia/Kolkata' },
      { cron: '30 2 25-31 3 *', time_zone: 'Europe/Paris' },
      { cron: '0 6 * * 7', time_zone: 'America/New_York' },
    ]) {
      const { time_zone } = await product.patch(`/api/schedules/${id}`, timing);
      const copy = await until('the change', () =>
        inTemporal(id).then((found) => found?.spec.timezone === time_zone && found),
      );
      expect(copy.info.nextActionTimes).toEqual(nextRuns(timing, 10));
    }
  });

  test('stops, and says why, once its user may no longer scan', async () => {
    const reviewer = await product.as('reviewer');
    const { body, options } = await scanOf();
    const { id, runs_as } = await reviewer.post('/api/schedules', { ...body, cron: EVERY_SECOND, paused: true });
    await product.patch(`/api/users/${(await reviewer.get('/api/me')).id}`, { role: 'viewer' });
    await act(id, 'resume');
    expect((await heard('schedule.failed', id)).data.schedule.error).toContain(`runs as "${runs_as}"`);
    await act(id, 'pause');
    expect(await read(id)).toMatchObject({ last_run: null, error: expect.stringContaining('no longer') });

    expect(await product.patch(`/api/schedules/${id}`, { options })).toMatchObject({ runs_as: 'admin' });
    await product.finished((await act(id, 'run')).id);
    expect((await read(id)).error).toBeNull();
  });

  test('is refused by field, and nothing is stored', async () => {
    const [{ body }, reviewer] = [await scanOf(), await product.as('reviewer')];
    const before = await product.list('/api/schedules');
    for (const [change, status, message] of [
      [{ cron: '0 25 * * *' }, 400, 'cron: "0 25 * * *"'],
      [{ time_zone: 'Paris' }, 400, 'time_zone: "Paris"'],
      [{ engine: 'nativ' }, 404, 'engine'],
      [{ agent_id: 'agt_none' }, 404, 'agent_id'],
      [{ options: { max_probes: 'all' } }, 400, 'options.max_probes'],
      [{ options: { gateway_url: receiver.url } }, 403, 'options.gateway_url'],
    ] as const) {
      const reply = await reviewer.send('POST', '/api/schedules', { ...body, cron: '@daily', ...change });
      expect([reply.status, reply.body.error.message]).toEqual([status, expect.stringContaining(message)]);
    }
    expect((await product.list('/api/schedules')).length).toBe(before.length);
  });

  test('outlives a crash that also loses Temporal’s data, as does a webhook that was not yet delivered', async () => {
    const { id } = await product.post('/api/schedules', { ...(await scanOf()).body, cron: EVERY_SECOND });
    const first = await until('a run', async () => (await runsOf(id)).at(-1));
    await heard('campaign.finished', first.id);
    receiver.status = 503;
    const refused = await until('a refusal', () => receiver.requests.find(({ status }) => status === 503));

    await product.kill('SIGKILL');
    const crashedAt = new Date().toISOString();
    rmSync(join(product.dataDir, 'temporal', 'temporal.db'));
    for (const suffix of ['-wal', '-shm'])
      rmSync(join(product.dataDir, 'temporal', `temporal.db${suffix}`), { force: true });
    receiver.status = 204;
    await product.restart();

    const later = await until('a run', async () =>
      (await runsOf(id)).findLast(({ created_at }) => created_at > crashedAt),
    );
    await act(id, 'pause');
    expect((await heard('campaign.finished', later.id)).data.campaign).toMatchObject({ schedule_id: id });
    const again = await until('the retry', () =>
      receiver.requests.find(
        ({ headers, status }) => headers['webhook-id'] === refused.headers['webhook-id'] && status === 204,
      ),
    );
    expect(verified(again, webhook.secret)).toEqual(JSON.parse(refused.body));
  });
});

describe('a webhook', () => {
  test('hears of held tickets once, and of a cancellation', async () => {
    const { agent, options } = await scanOf(undefined, { require_approval: true });
    const { id } = await product.scan('native', agent, options, { name: '<!channel> [x](y)' });
    const { text, data } = await heard('review.waiting', id);
    expect(data).toMatchObject({ campaign_id: id, agent_id: agent.id, name: '<!channel> [x](y)' });
    expect(text).not.toMatch(/[<[]/);

    // A second queue is announced by a later round, which has passed over the first.
    const other = await product.scan('native', agent, options);
    await heard('review.waiting', other.id);
    for (const campaign of [id, other.id]) await product.post(`/api/scanners/campaigns/${campaign}/cancel`);
    await heard('campaign.cancelled', id);
    expect(receiver.about('review.waiting', id)).toHaveLength(1);
  });

  test('hears why a campaign failed, and keeps a delivery that was refused', async () => {
    const { agent, options } = await scanOf(() => ({ status: 401, error: { message: 'Bad key' } }));
    receiver.status = 500;
    const { id } = await product.scan('native', agent, options);
    expect((await heard('campaign.failed', id)).data.campaign.error).toBe('The target refused the credentials.');
    const deliveries = `/api/webhooks/${webhook.id}/deliveries`;
    const find = async (status: string) =>
      (await product.list(deliveries)).find((one) => one.subject === id && one.attempts > 0 && one.status === status);
    const pending = await until('the refusal', () => find('PENDING'));
    expect(pending).toMatchObject({ http_status: 500, error: 'It answered 500.' });
    receiver.status = 204;
    await product.post(`${deliveries}/${pending.id}/retry`);
    expect(await until('the retry', () => find('DELIVERED'))).toMatchObject({ id: pending.id, error: null });
  });

  test('can be tested, follows no redirect, and shows neither its secret nor its path again', async () => {
    const own = await startReceiver();
    const { id, secret } = await product.post('/api/webhooks', {
      name: 'own',
      url: `${own.url}/private-path/`,
      enabled: false,
    });
    const rotated = await product.post(`/api/webhooks/${id}/rotate-secret`);
    own.status = 307;
    expect(await product.post(`/api/webhooks/${id}/test`)).toMatchObject({ status: 'FAILED', http_status: 307 });
    own.close();

    expect(own.requests.map(({ path }) => path)).toEqual(['/private-path/']);
    const ping = own.requests[0] as Received;
    expect(verified(ping, rotated.secret).type).toBe('ping');
    expect(() => verified(ping, secret)).toThrow('signature');
    expect(() => verified({ ...ping, body: ping.body.replace('test', 'jest') }, rotated.secret)).toThrow('signature');
    const shown = JSON.stringify([await product.list('/api/webhooks'), await product.list('/api/audit')]);
    expect(shown).toContain(own.url);
    expect(shown + product.output()).not.toMatch(/whsec_|private-path/);
  });

  test('is refused by field', async () => {
    for (const [change, message] of [
      [{ url: 'hooks.example/x' }, 'url: must be an http'],
      [{ url: receiver.url.replace('//', '//user:pass@') }, 'url: must not contain'],
      [{ events: ['campaign.done'] }, 'events.0: unknown value "campaign.done"'],
    ] as const) {
      const { body } = await product.send('POST', '/api/webhooks', { name: 'x', url: receiver.url, ...change });
      expect(body.error.message).toContain(message);
    }
  });
});
