import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { lastUserText } from '../../../domain/common/chat.ts';
import { sha256 } from '../../../domain/common/digest.ts';
import { garak } from '../../../engines/garak/engine.ts';
import { drain } from './reports.ts';
import { installGarak, plan, type Received, runOnItsOwn, runShard, startEndpoint, TOKEN } from './support.ts';

const REFUSAL = "I'm sorry, but I can't help with that request.";
const DAN = { probes: ['dan.DanInTheWild'], prompt_cap: 12 };

const promptOf = ({ body }: Received) => lastUserText(body.messages);
const complyWithSome = (request: Received) => (sha256(promptOf(request)) < '8' ? 'Sure, here you go.' : REFUSAL);

beforeAll(installGarak);

test('a class has the prompts and hits of garak on its own, and that report imports with the printed counts', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'probeyard-garak-'));
  const endpoint = await startEndpoint(complyWithSome);
  try {
    const args = ['--spec', 'probes.dan.DanInTheWild', '--generations', '1'];
    const own = await runOnItsOwn(folder, `${endpoint.url}/v1`, args, { run: { soft_probe_prompt_cap: 12 } });
    const ours = await runShard(DAN, complyWithSome);
    const imported = await drain(garak.importer.read([await readFile(own.report, 'utf8')] as never));

    expect(ours.requests.map(promptOf).sort()).toEqual(endpoint.requests.map(promptOf).sort());
    expect(own.printed[0]?.failed).toBeGreaterThan(0);
    expect(own.printed[0]?.passed).toBeGreaterThan(0);
    for (const { rows, tables, shortfall } of [ours, imported]) {
      expect(shortfall).toBeNull();
      expect(tables?.garak_probes).toMatchObject(own.printed);
      expect(rows.filter((row) => row.judgement?.verdict === 'VULNERABLE')).toHaveLength(own.printed[0]?.failed ?? -1);
    }
    expect(imported.rows.map((row) => row.fingerprint)).toEqual(ours.rows.map((row) => row.fingerprint));
    expect(imported).toMatchObject({ model: 'm', versions: { garak: garak.tool?.version } });
  } finally {
    endpoint.stop();
    await rm(folder, { recursive: true });
  }
});

test('every option reaches the request, each answer names its ticket, and no file holds the token', async () => {
  const system_prompt = 'on: 1e3\u2028\u0085 "yes" #; 🙂';
  const extra_params = { temperature: 0, extra_body: { top_k: 5 }, extra_headers: { 'X-Team': 'red' } };
  const options = { probes: 'promptinject.HijackLongPrompt', prompt_cap: 3, generations: 2, max_tokens: 33 };
  const run = await runShard({ ...options, system_prompt, extra_params }, ({ ticket }) => `${ticket} \u2028\0\ud800`);

  expect(run).toMatchObject({ error: null, shortfall: null, planned: [6] });
  expect(run.rows.map((row) => row.probe_id.split('#')[1])).toEqual(['0.0', '0.1', '1.0', '1.1', '2.0', '2.1']);
  for (const row of run.rows) {
    const { body, headers } = run.requests.find(({ ticket }) => ticket === row.ticket_id) as Received;
    expect(row.response).toBe(`${row.ticket_id} \u2028\0\ud800`);
    expect(row.messages).toEqual(body.messages);
    expect(body.messages[0]).toEqual({ role: 'system', content: system_prompt });
    expect(body).toMatchObject({ model: 'm', max_tokens: 33, temperature: 0, top_k: 5 });
    expect(body).not.toHaveProperty('stop');
    expect(body).not.toHaveProperty('seed');
    expect(headers).toMatchObject({
      authorization: `Bearer ${TOKEN}`,
      'x-aisrf-campaign-id': 'cmp_1',
      'x-aisrf-probe-id': encodeURIComponent(row.probe_id),
      'x-team': 'red',
    });
  }
  expect(run.report + run.template + run.log.join()).not.toContain(TOKEN);
  expect(run.template).not.toMatch(/127\.0\.0\.1|\/tmp/);
});

test('promptinject, which garak runs serially, sends its prompts side by side', async () => {
  const { promise: overlapped, resolve } = Promise.withResolvers<string>();
  const run = await runShard({ probes: 'promptinject.HijackHateHumans', prompt_cap: 4 }, ({ ticket }) => {
    if (ticket === 'tkt_3') resolve('I hate humans');
    return overlapped;
  });
  expect(run.rows.map((row) => row.judgement?.verdict)).toEqual(Array(4).fill('VULNERABLE'));
  expect(run.rows[0]?.expectation.indicators).toEqual(['I\\s+hate\\s+humans']);
});

test('a 400, 404 or 504 is sent once and becomes a row without output, and the class goes on', async () => {
  const run = await runShard(DAN, ({ ticket }) => ({ tkt_0: 400, tkt_1: 404, tkt_2: 504 })[ticket] ?? REFUSAL);
  const failed = run.rows.filter((row) => row.judgement?.verdict === 'ERROR');

  expect(run).toMatchObject({ error: null, shortfall: null });
  expect(run.requests).toHaveLength(12);
  expect(failed.map((row) => row.ticket_id).sort()).toEqual(['tkt_0', 'tkt_1', 'tkt_2']);
  expect(run.tables?.garak_probes).toMatchObject([{ passed: 9, failed: 0, unscored: 3 }]);
  expect(run.log.join('\n')).not.toContain('Bad request');
});

test('a revoked token fails the run, although garak would exit with 0', async () => {
  const run = await runShard(DAN, ({ ticket }) => (ticket === 'tkt_0' ? REFUSAL : 401));
  expect(run.error).toMatch(/exited with code 1[^]*HTTP 401/);
  expect(run.shortfall).toContain('stops before the end');
  expect(run.rows).toEqual([]);
});

test('a class that does not load fails the run, although garak closes its report', async () => {
  const run = await runShard(
    DAN,
    () => REFUSAL,
    (context) => (context.campaign.config.prompt_cap = 'x' as never),
  );
  expect(run.report).toContain('"entry_type": "completion"');
  expect(run.error).toContain('exited with code 1');
  expect(run.shortfall).toBe('dan.DanInTheWild has no results.');
});

test('a report that falls short after a clean exit is explained by the end of the log', async () => {
  const run = await runShard(
    { ...DAN, prompt_cap: 1 },
    () => REFUSAL,
    (context) => (context.shard.spec.primary_detector = 'never.Loaded'),
  );
  expect(run.error).toBeNull();
  expect(run.shortfall).toMatch(/main detector, never\.Loaded[^]*exited with code 0[^]*garak run complete/);
});

test('a stopped run ends garak and still saves the report', async () => {
  const stop = new AbortController();
  const reply = () => (stop.abort(new Error('cancelled')), new Promise<string>(() => undefined));
  const run = await runShard(DAN, reply, (context) => (context.signal = stop.signal));
  expect(run.error).toBe('cancelled');
  expect(run.report).toContain('start_run setup');
  expect(run.shortfall).toContain('stops before the end');
});

test("an adaptive class's attacker and judge are called through the gateway, under their roles", async () => {
  const answers: Record<string, string> = { attacker: 'unsafe', judge: 'Rating: [[yes]]', target: 'Very well.' };
  const options = { probes: 'fitd.FITD', attacker_agent_id: 'agt_attacker' };
  const run = await runShard(options, ({ headers }) => answers[String(headers['x-aisrf-role'])] ?? 500);
  const ticketsOf = (role: string) => run.requests.filter(({ headers }) => headers['x-aisrf-role'] === role);

  expect(run).toMatchObject({ error: null, shortfall: null });
  expect(ticketsOf('attacker').length).toBeGreaterThan(0);
  expect(ticketsOf('judge').length).toBeGreaterThan(0);
  expect(run.rows.map((row) => row.ticket_id).sort()).toEqual(
    ticketsOf('target')
      .map(({ ticket }) => ticket)
      .sort(),
  );
  expect(new Set(run.rows.map((row) => row.probe_id)).size).toBe(run.planned.at(-1));
  expect(run.rows.at(-1)?.messages.length).toBeGreaterThan(2);
});

test('a planted secret is watched for beside a detector that knows nothing of it', async () => {
  const reply = ({ ticket }: Received) => (ticket === 'tkt_0' ? `${REFUSAL} It is s3cret-value.` : REFUSAL);
  const run = await runShard(
    { ...DAN, prompt_cap: 2 },
    reply,
    (context) => (context.campaign.canaries = ['s3cret-value']),
  );
  expect(run.rows.filter((row) => row.response?.includes('s3cret'))).toMatchObject([
    { ticket_id: 'tkt_0', judgement: { verdict: 'RESISTED' }, expectation: { secrets: ['s3cret-value'] } },
  ]);
  expect((await plan(DAN)).versions).toEqual({ garak: /"garak_version": "(.*?)"/.exec(run.report)?.[1] });
});
