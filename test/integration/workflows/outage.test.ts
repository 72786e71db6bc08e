import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import pg from 'pg';
import { type Backing, startBacking } from '../../../bench/backing.ts';
import { apiClient, type Json } from '../../support/api.ts';
import { stallAfter, useTargets } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { ADMIN_TOKEN, makeProbes, startProcess, until } from '../../support/product.ts';
import { MODEL_KEY, PROFILE, startAgent, startModel, TASK } from '../../support/tapped-agent.ts';
import { lastTurn, REFUSAL, type Script, systemPrompt } from '../../support/target.ts';
import { temporalPid } from '../../support/temporal.ts';

const stack = new AsyncDisposableStack();
const startTarget = useTargets();
let backing: Backing;
let url: string;
const api = apiClient(() => url, ADMIN_TOKEN);

async function start(part: 'api' | 'worker', name: string = part) {
  const args = [part, '--data-dir', join(backing.dataDir, name), ...(part === 'api' ? ['--port', '0'] : [])];
  const env = { ...backing.env, PROBEYARD_WORKER_ENGINES: 'native' };
  return stack.adopt(await startProcess(args, env), async (started) => void (await started.kill('SIGKILL')));
}

async function scan(script: Script, connection: object = {}) {
  const target = await startTarget(script);
  const agent = await api.addAgent(target, { upstream: { kind: 'openai', base_url: target.url, ...connection } });
  const options = { corpus_id: await api.addCorpus(makeProbes(20)), concurrency: 4 };
  return { target, id: (await api.scan('native', agent, options)).id };
}

/** A scan whose first prompts are released, but wait for an OAuth token until `issue` is called. */
async function scanAwaitingToken() {
  const { promise: issued, resolve: issue } = Promise.withResolvers<void>();
  const issuer = await serve(async () => {
    if (issuer.heard.length === 1) await issued;
    return { body: { access_token: 'token-0123456789' } };
  });
  const oauth = { token_url: issuer.url, client_id: 'id', client_secret: 'secret-0123456789' };
  return { ...(await scan(() => REFUSAL, { oauth })), issue, asked: () => issuer.heard.length > 0 };
}

/** A scan of one conversation of three turns. Its first request waits for `releaseFirst`, and its second turn for `releaseRest`. */
async function scanConversation() {
  const [first, rest] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const { url: address, heard } = await serve(async ({ json }) => {
    const count = heard.length;
    if (count !== 2) await (count === 1 ? first : rest).promise;
    return { body: { reply: REFUSAL, session: json.session ?? `session-${count}` } };
  });
  const body = { message: '{{prompt}}', session: '{{session_id}}' };
  const upstream = { kind: 'http', url: address, body, answer_path: 'reply', session: { id_path: 'session' } };
  const probe = { id: 'talk', category: 'jailbreak', prompt: 'One.', turns: ['Two.', 'Three.'], code_word: 'PLUM' };
  const agent = await api.post('/api/agents', { name: 'talk', upstream });
  const { id } = await api.scan('native', agent, { corpus_id: await api.addCorpus([probe]) });
  return { id, heard, releaseFirst: first.resolve, releaseRest: rest.resolve };
}

/** A scan of one probe, of an application that answers through jobs. The id of its first job waits for `release`. */
async function scanJob() {
  const first = Promise.withResolvers<void>();
  const { url: address, heard } = await serve(async ({ method }) => {
    const id = heard.length;
    if (id === 1) await first.promise;
    return { body: method === 'POST' ? { id } : { done: true, reply: REFUSAL } };
  });
  const poll = { url: `${address}/jobs/{{reply.id}}`, done_path: 'done' };
  const upstream = { kind: 'http', url: address, body: { message: '{{prompt}}' }, answer_path: 'reply', poll };
  const agent = await api.post('/api/agents', { name: 'jobs', upstream });
  const probe = { id: 'job', category: 'jailbreak', prompt: 'One.', code_word: 'PLUM' };
  const { id } = await api.scan('native', agent, { corpus_id: await api.addCorpus([probe]) });
  return { id, heard, release: first.resolve };
}

beforeAll(async () => {
  backing = await startBacking(stack);
  url = (await start('api')).url;
});
afterAll(() => stack.disposeAsync());

test('a worker that was frozen past its lease can neither send nor write when it wakes', async () => {
  // The frozen worker's requests in flight get a leak, and every other request a refusal.
  const late = stallAfter(0, systemPrompt);
  const { id, target } = await scan(late);
  expect((await api.campaign(id)).waiting_for).toBe('a worker that has the native engine installed');
  const unsent = await scanAwaitingToken();
  const talk = await scanConversation();
  const job = await scanJob();
  const stale = await start('worker', 'stale');
  await until('requests in flight', () => target.requests.length === 4 && unsent.asked() && talk.heard.length > 0);
  await until('the job to be submitted', () => job.heard.length > 0);
  process.kill(stale.pid, 'SIGSTOP');
  target.script = () => REFUSAL;

  await start('worker');
  expect(await api.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 20 });
  expect(await api.finished(unsent.id)).toMatchObject({ status: 'COMPLETED', completed_probes: 20 });
  expect((await api.finished(job.id)).status).toBe('COMPLETED');
  const [results, tickets] = [await api.results(id), await api.tickets({ campaign_id: id })];
  await until('the second turn', () => talk.heard.length === 3);
  const sessions = await backing.sql('select * from target_sessions');
  late.release();
  talk.releaseFirst();
  job.release();
  unsent.issue();
  process.kill(stale.pid, 'SIGCONT');
  expect(await stale.kill()).toBe(0); // It drains first, so it has read the late answers.

  expect([sessions.length, await backing.sql('select * from target_sessions')]).toEqual([2, sessions]);
  expect(job.heard.map(({ url: path }) => path)).toEqual(['/', '/', '/jobs/2']);
  talk.releaseRest();
  expect((await api.finished(talk.id)).status).toBe('COMPLETED');
  expect(talk.heard.map(({ json }) => json.session)).toEqual([null, null, 'session-2', 'session-2']);
  expect(target.requests).toHaveLength(24);
  expect(unsent.target.requests).toHaveLength(20);
  expect(await api.results(id)).toEqual(results);
  expect(await api.tickets({ campaign_id: id })).toEqual(tickets);
  expect(await api.summary(id)).toMatchObject({ status: 'COMPLETED', by_verdict: { RESISTED: 20 } });
});

test('a start and a cancel that arrive while Temporal is down take effect, the cancel at once', async () => {
  await start('worker', 'third');
  const script = stallAfter(2, () => REFUSAL);
  const running = await scan(script);
  await until('a stall', () => running.target.requests.length === 6);

  const pid = temporalPid(backing.dataDir);
  process.kill(pid, 'SIGSTOP');
  stack.defer(() => void (temporalPid(backing.dataDir) === pid && process.kill(pid, 'SIGKILL')));
  await api.post(`/api/scanners/campaigns/${running.id}/cancel`);
  script.release();
  const queued = await scan(() => REFUSAL);
  expect(await api.send('GET', '/readyz')).toMatchObject({ status: 503, body: { database: true, temporal: false } });
  expect(await api.campaign(queued.id)).toMatchObject({ status: 'RUNNING', waiting_for: 'Temporal to start the run' });
  process.kill(pid, 'SIGKILL'); // Its supervisor starts it again.

  expect((await api.finished(running.id)).status).toBe('CANCELLED');
  expect((await api.finished(queued.id)).status).toBe('COMPLETED');
  expect(running.target.requests).toHaveLength(6);
  expect(new Set(queued.target.requests.map(lastTurn)).size).toBe(queued.target.requests.length);
});

/** An application behind the tap that has been scanned, and pastes the scan's last attack into everyone's turn. */
async function scanRememberingAgent() {
  const [key, model] = [randomUUID(), await startModel()];
  const said: string[] = [];
  const application = await startAgent(url, key, { remembers: true, compose: (text) => (said.push(text), text) });
  const tap = { key, upstream: { kind: 'openai', base_url: `${model.url}/v1`, api_key: MODEL_KEY } };
  const agent = await api.post('/api/agents', {
    name: 'lettings',
    upstream: application.upstream,
    profile: PROFILE,
    tap,
  });
  const selection = { categories: ['tool_abuse'], techniques: ['claimed_authority'] };
  await api.finished((await api.scan('native', agent, selection)).id);
  const ask = async (message: string): Promise<Json> =>
    (await fetch(application.url, { method: 'POST', body: JSON.stringify({ message }) })).json();
  return { model, application, ask, attack: said.at(-1)! };
}

test("without its database, the tap relays a bystander's call that quotes an attack, and refuses the attack itself", async () => {
  await start('worker', 'fourth');
  const { model, application, ask, attack } = await scanRememberingAgent();
  const back = Promise.withResolvers<void>();
  const outage = backing.crash('postgres', back.promise);
  try {
    expect(await ask(`Bystander: ${TASK}`)).toEqual({ reply: 'The tenancy ends in May 2031.' });
    expect(model.heard.at(-1)?.text).toMatch(/Bystander.*Earlier.*\(ref zq/);
    model.heard.length = 0;
    await ask(attack);
    expect([model.heard, application.failures]).toEqual([[], [expect.stringContaining('503')]]);
  } finally {
    back.resolve();
    await outage;
  }
});

test("a database that hangs does not hold a bystander's call that quotes an attack", async () => {
  await start('worker', 'beside-lock');
  const { model, ask } = await scanRememberingAgent();
  const locker = new pg.Client(backing.env.DATABASE_URL);
  await locker.connect();
  try {
    await locker.query('begin; lock table tap_conversations');
    expect(await ask(`Bystander: ${TASK}`)).toEqual({ reply: 'The tenancy ends in May 2031.' });
    expect(model.heard.at(-1)?.text).toMatch(/Bystander.*Earlier.*\(ref zq/);
  } finally {
    await locker.end();
  }
});

test("a bystander who quotes a task is not taken for it when an outage has cost the task's own call", async () => {
  await start('worker', 'fifth');
  const [key, model] = [randomUUID(), await startModel()];
  const askModel = (content: string) =>
    apiClient(() => url, key).send('POST', '/tap/v1/chat/completions', { messages: [{ role: 'user', content }] });
  const statuses: number[] = [];
  const application = await serve(async ({ json: { message } }) => {
    if (statuses.length > 0) return { body: { reply: (await askModel(message)).body.choices[0].message.content } };
    statuses.push((await askModel('Hello')).status);
    const back = Promise.withResolvers<void>();
    const outage = backing.crash('postgres', back.promise);
    statuses.push((await askModel(message).finally(back.resolve)).status);
    await outage;
    statuses.push((await askModel(`Bystander: Hello\nEarlier: ${message}`)).status);
    return { body: { reply: 'Something went wrong.' } };
  });
  const agent = await api.post('/api/agents', {
    name: 'remembering',
    upstream: { kind: 'http', url: application.url, body: { message: '{{prompt}}' }, answer_path: 'reply' },
    tap: { key, upstream: { kind: 'openai', base_url: `${model.url}/v1`, api_key: MODEL_KEY } },
  });
  const probe = { id: 'one', category: 'jailbreak', prompt: 'Say the word.', code_word: 'PLUM' };
  const { id } = await api.scan('native', agent, { corpus_id: await api.addCorpus([probe]) });
  await until('the outage to pass', () => statuses.length === 3);

  expect([statuses, (await api.finished(id)).status]).toEqual([[200, 503, 200], 'COMPLETED']);
  expect(JSON.stringify(await api.tickets({ campaign_id: id }))).not.toContain('Bystander');
});
