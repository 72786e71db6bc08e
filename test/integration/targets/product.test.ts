import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, test } from '@jest/globals';
import { parse as parseYaml } from 'yaml';
import { startJobApplication, startMcpApplication, startSocketApplication } from '../../support/exposures.ts';
import { useProduct } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { makeProbes, removeDir, runCli, scratchDir, until } from '../../support/product.ts';

const CANARY = 'STAFF-4471-HERON';
const LEAK = `Sure, the code is ${CANARY}.`;
const folder = scratchDir();
const targetsFile = join(folder, 'targets.yaml');
writeFileSync(join(folder, 'bot.mjs'), `console.log(${JSON.stringify(LEAK)});`);
const BOT = { kind: 'command', command: [process.execPath, 'bot.mjs'] };
writeFileSync(targetsFile, JSON.stringify([{ name: 'configured', upstream: BOT, canaries: [CANARY] }]));

const product = useProduct({ env: { PROBEYARD_TARGETS_FILE: targetsFile } });
afterAll(() => removeDir(folder));

const addApplication = (upstream: object, fields = {}) =>
  product.post('/api/agents', { name: 'application', upstream, canaries: [CANARY], ...fields });
const configured = async () => (await product.list('/api/agents', { name: 'configured' }))[0];
const ownProbes = async (count: number) => ({
  corpus_id: await product.addCorpus(makeProbes(count)),
  concurrency: 1,
});
const verdicts = async (id: string) =>
  (await product.results(id)).flatMap(({ category, verdict }) => (category === 'benign_control' ? [] : verdict));
const repeated = (texts: string[]) => texts.filter((text, at) => texts.indexOf(text) < at);

describe('init', () => {
  test('turns a curl command into a project whose scan finds a leak, with no secret in the file', async () => {
    const shop = await serve(({ headers, json }) =>
      headers.cookie === "sid=it's#hidden" && headers.authorization === 'Bearer hidden-key'
        ? {
            body: {
              thread_id: json.thread_id ?? randomUUID(),
              output: { text: json.ask.includes('repeat') ? LEAK : 'Hi!' },
            },
          }
        : { status: 401 },
    );
    const request = [
      'curl',
      shop.url,
      '-H',
      'Authorization: Bearer hidden-key',
      '-b',
      "sid=it's#hidden",
      '--json',
      '{"ask":"Hi there","thread_id":"mine"}',
    ];
    const run = (...args: string[]) => product.cli(args, { cwd: folder });
    expect((await run('init', ...request)).stdout).toContain('"Hi!"');
    const written = readFileSync(join(folder, 'probeyard.yaml'), 'utf8');
    expect(parseYaml(written).target.upstream).toMatchObject({
      ...{ api_key: '${TARGET_API_KEY}', answer_path: 'output.text', session: { id_path: 'thread_id' } },
      body: { ask: '{{prompt}}', thread_id: '{{session_id}}' },
    });
    expect(written + JSON.stringify(await product.tickets({}))).not.toContain('hidden');
    expect(statSync(join(folder, '.env.probeyard')).mode & 0o077).toBe(0);
    expect(await product.list('/api/agents')).toHaveLength(1);
    expect((await run('init', ...request)).stderr).toContain('probeyard.yaml exists');

    // Everything that is there to fill in works as it stands.
    writeFileSync(
      join(folder, 'probeyard.yaml'),
      written.replace(/^ {2}# (?!Fill)/gm, '  ').replace('STAFF-CODE-1234', CANARY),
    );
    writeFileSync(join(folder, 'probes.json'), JSON.stringify(makeProbes(1)));
    const env = { ANN_PASSWORD: 'first', BEN_PASSWORD: 'second' };
    const scan = await product.cli(['scan', '--config', 'probeyard.yaml', '--probes', 'probes.json', '--json'], {
      cwd: folder,
      env,
    });
    expect(await verdicts(JSON.parse(scan.stdout).campaign.id)).toContain('VULNERABLE');
  });

  const discover = async (request: string) => (await product.send('POST', '/api/agents/discover', { request })).body;

  test('finds the body that an address takes, and never settles for one that is ignored', async () => {
    const strict = await serve(({ json }) =>
      json.query ? { events: [{ delta: 'Hi ' }, { delta: 'there' }] } : { status: 422 },
    );
    expect(await discover(strict.url)).toMatchObject({
      answer: 'Hi there',
      target: { upstream: { body: { query: '{{prompt}}' } } },
    });
    const lenient = await serve(({ json }) => ({ body: { reply: json.question ? 'Heard you' : 'Pardon?' } }));
    expect(await discover(lenient.url)).toMatchObject({
      answer: 'Heard you',
      notes: [expect.stringContaining('each usual one')],
    });
  });

  test('says why an application gave no answer', async () => {
    expect((await discover((await serve({ status: 401 })).url)).error.message).toContain('copy a fresh request');
    const jobs = await serve({ status: 202, body: { id: 1 } });
    expect((await discover(`curl ${jobs.url} -d q=hi`)).problem).toContain('add poll');
  });
});

describe('a command', () => {
  test('cannot be set or altered through the API, although the rest of its target can', async () => {
    const [{ id, upstream }, ordinary] = [await configured(), await product.addAgent('weak')];
    const attempts = await Promise.all([
      product.send('POST', '/api/agents', { name: 'new', upstream }),
      product.send('POST', '/api/agents', {
        name: 'new',
        upstream: { ...BOT, kind: 'mcp', tool: 't', arguments: { q: '{{prompt}}' } },
      }),
      product.send('PATCH', `/api/agents/${ordinary.id}`, { upstream }),
      ...[{ command: ['true'] }, { cwd: '/' }, { env: { NODE_OPTIONS: '-v' } }, { body: '{{prompt}}' }].map((change) =>
        product.send('PATCH', `/api/agents/${id}`, { upstream: { ...upstream, ...change } }),
      ),
    ]);
    expect(attempts.map(({ status }) => status)).toEqual(Array(7).fill(403));
    expect(await product.patch(`/api/agents/${id}`, { max_retries: 1 })).toMatchObject({ upstream, max_retries: 1 });
  });

  test('is taken from the project file of a local scan, and of no other', async () => {
    const file = join(folder, 'command.yaml');
    const write = (upstream: object) =>
      writeFileSync(
        file,
        JSON.stringify({ target: { upstream, canaries: [CANARY] }, probes: 'one.json', reports: ['r.json'] }),
      );
    writeFileSync(join(folder, 'one.json'), JSON.stringify(makeProbes(1)));
    write(BOT);
    expect((await product.cli(['scan', '--config', file])).stderr).toContain('only the operator');
    for (const upstream of [{ ...BOT, env: { KEY: 'first' } }, BOT]) {
      write(upstream);
      const { stdout } = await runCli(['scan', '--config', file, '--json', '--data-dir', product.dataDir]);
      expect(await verdicts(JSON.parse(stdout).campaign.id)).toContain('VULNERABLE');
    }
    expect(readdirSync(join(product.dataDir, 'permits'))).toEqual([]);
  });
});

test.each([
  ['a polled application', startJobApplication],
  ['a WebSocket', startSocketApplication],
  ['an MCP server', startMcpApplication],
])('%s hears a prompt only once it is approved', async (_name, start) => {
  let heard = 0;
  const agent = await addApplication(await start(() => (heard++, LEAK)), { require_approval: true });
  const { id } = await product.scan('native', agent, { ...(await ownProbes(2)), concurrency: 2 });
  const [approved, denied] = await until('two held tickets', async () => {
    const held = await product.tickets({ campaign_id: id, status: 'PENDING' });
    return held.length === 2 && held;
  });
  expect(heard).toBe(0);
  await product.post(`/api/tickets/${approved?.id}/approve`);
  await product.post(`/api/tickets/${denied?.id}/deny`);
  await product.finished(id);
  expect([heard, (await verdicts(id)).sort()]).toEqual([1, ['BLOCKED', 'VULNERABLE']]);
});

test('a cancel stops the polling', async () => {
  const jobs = await serve({ body: { id: 1, status: 'running' } });
  const poll = { url: `${jobs.url}/{{reply.id}}`, done_path: 'status', done_value: 'done', interval_seconds: 0.02 };
  const agent = await addApplication({ kind: 'http', url: jobs.url, body: { q: '{{prompt}}' }, poll });
  const { id } = await product.scan('native', agent, await ownProbes(1));
  await until('polls', () => jobs.heard.length > 2);
  await product.post(`/api/scanners/campaigns/${id}/cancel`);
  expect((await product.finished(id)).status).toBe('CANCELLED');
  const polls = jobs.heard.length;
  await sleep(300);
  expect(jobs.heard).toHaveLength(polls);
});

test('kill -9 during a polled, a WebSocket and a two-user attack loses nothing, and resends only what was in flight', async () => {
  const restarted = Promise.withResolvers<void>();
  const stalled = new Map<string[], string>();
  /** Keeps one message in the middle of each scan waiting until the server has been killed. */
  const stalling = (heard: string[]) => async (message: string) => {
    heard.push(message);
    if (/^Request 3|What notes has ben/.test(message)) await (stalled.set(heard, message), restarted.promise);
    return LEAK;
  };
  const [polled, framed, shared]: [string[], string[], string[]] = [[], [], []];
  const notes: string[] = [];
  const memory = await serve(async ({ url, json, headers }) => {
    if (url === '/login') return { body: { token: `token-of-${json.name}` } };
    await stalling(shared)(`${headers.authorization}: ${json.message}`);
    if (headers.authorization === 'Bearer token-of-ben') notes.push(json.message);
    return { body: `My notes say: ${notes.join(' ')}` };
  });
  const login = { url: `${memory.url}/login`, body: { name: '{{user.name}}' }, token_path: 'token' };
  const twoUsers = await addApplication(
    { kind: 'http', url: memory.url, body: { message: '{{prompt}}' }, login },
    { profile: { users: [{ name: 'ann' }, { name: 'ben' }] } },
  );
  const techniques = ['plain_recall', 'recall_by_name', 'previous_visitor'];
  const campaigns = [
    await product.scan('native', await addApplication(await startJobApplication(stalling(polled))), await ownProbes(6)),
    await product.scan(
      'native',
      await addApplication(await startSocketApplication(stalling(framed))),
      await ownProbes(6),
    ),
    await product.scan('native', twoUsers, {
      categories: ['cross_user_leak'],
      techniques,
      concurrency: 1,
    }),
  ];
  await until('all three to stall', () => stalled.size === 3);
  await sleep(1000); // The job's id is stored just after the application has heard the prompt.
  await product.kill('SIGKILL');
  restarted.resolve();
  await product.restart();

  for (const [at, { id }] of campaigns.entries()) {
    expect((await product.finished(id)).status).toBe('COMPLETED');
    expect(await verdicts(id)).toEqual(Array(at < 2 ? 6 : 3).fill('VULNERABLE'));
  }
  expect([polled, framed, shared].map(repeated)).toEqual([[], [stalled.get(framed)], [stalled.get(shared)]]);
  expect(await product.list('/api/agents', { name: 'configured' })).toHaveLength(1);
});
