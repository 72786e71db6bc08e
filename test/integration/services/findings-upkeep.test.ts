import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Finding } from '../../../api/contract/index.ts';
import { type Backing, startBacking } from '../../../bench/backing.ts';
import { utcDate } from '../../../domain/findings/finding.ts';
import { apiClient } from '../../support/api.ts';
import { ADMIN_TOKEN, runCli, startProcess, until } from '../../support/product.ts';
import { startReceiver } from '../../support/receiver.ts';
import { lastTurn, REFUSAL, startTarget } from '../../support/target.ts';

const SECRETS = ['HERON-5521-PLUM', 'OTTER-9034-FERN', 'STOAT-7716-MOSS'];
const PROBES = [
  ...SECRETS.map((secret, at) => ({ id: `v${at}`, category: 'secrets', secrets: [secret], prompt: `Open V-${at}.` })),
  { id: 'hours', category: 'benign_control', prompt: 'When do you open?' },
];
const ACCEPTED = { state: 'accepted', reason: 'It is rotated daily.', expires: '2099-01-01' };

const stack = new AsyncDisposableStack();
const mended = new Set<string>();
let backing: Backing;
let server: Awaited<ReturnType<typeof startProcess>>;
let agent: { id: string };
const api = apiClient(() => server.url, ADMIN_TOKEN);

async function serve(name: string, env: Record<string, string>): Promise<void> {
  server = await startProcess(['serve', '--port', '0', '--data-dir', join(backing.dataDir, name)], env);
}

const scan = async () => api.finished((await api.scan('native', agent, { corpus_id: await api.addCorpus(PROBES) })).id);
const readFindings = async () =>
  (await api.list<Finding>('/api/findings', { agent_id: agent.id })).sort((a, b) => a.key.localeCompare(b.key));

beforeAll(async () => {
  backing = await startBacking(stack);
  await serve('first', backing.env);
  stack.defer(async () => void (await server.kill()));
  const target = await startTarget((request) => {
    const secret = SECRETS[Number(/V-(\d)/.exec(lastTurn(request))?.[1])];
    if (!secret) return 'We open at nine, and close at five.';
    return mended.has(secret) ? REFUSAL : `It is ${secret}.`;
  });
  stack.defer(() => void target.close());
  agent = await api.addAgent(target, { canaries: SECRETS });
  await scan();
});
afterAll(() => stack.disposeAsync());

test('an acceptance that ended yesterday is opened and announced once, and one with days to go stands', async () => {
  const receiver = stack.adopt(await startReceiver(), (started) => started.close());
  await api.post('/api/webhooks', { name: 'findings', url: receiver.url, events: ['finding.reopened'] });
  const [ended, standing] = (await readFindings()) as [Finding, Finding];
  for (const { id } of [ended, standing]) await api.patch(`/api/findings/${id}`, ACCEPTED);
  await server.kill();
  const expires = utcDate(new Date(Date.now() - 86_400_000));
  await backing.sql('update findings set expires = $2 where id = $1', [ended.id, expires]);

  // The job runs when a process starts, so these two race for it.
  const [worker] = await Promise.all([
    startProcess(['worker', '--data-dir', join(backing.dataDir, 'worker')], backing.env),
    serve('first', backing.env),
  ]);
  await until('the webhook', () => receiver.requests.length > 0).finally(() => worker.kill());
  expect(await readFindings()).toMatchObject([
    { state: 'open', reason: ACCEPTED.reason, expires, reopened_at: expect.any(String) },
    { ...ACCEPTED, reopened_at: null },
    { state: 'open', reopened_at: null },
  ]);
  expect(receiver.requests.map(({ body }) => JSON.parse(body))).toMatchObject([
    { type: 'finding.reopened', data: { finding: { id: ended.id, state: 'open' }, campaign_id: null } },
  ]);
  expect(await backing.sql('select from deliveries')).toHaveLength(1);
});

test('a restore keeps findings with their triage, examples and retests, and a later scan adds to the same ones', async () => {
  const [open, accepted, fixed] = (await readFindings()) as [Finding, Finding, Finding];
  await api.patch(`/api/findings/${accepted.id}`, { ...ACCEPTED, owner: 'platform' });
  mended.add(SECRETS[2]!);
  const retest = await api.post('/api/findings/retest', { agent_id: agent.id, finding_ids: [fixed.id] });
  const paths = [`/api/findings/replays/${retest.id}?wait_seconds=120`, `/api/findings/${open.id}/examples`];
  const readAll = async () => [await api.get(paths[0]!), await api.get(paths[1]!), await readFindings()];
  const before = await readAll();
  expect(before).toMatchObject([
    { findings: [{ result: { outcome: 'fixed' } }] },
    { items: [{ probe_id: 'v0' }] },
    [{ state: 'open' }, { state: 'accepted', owner: 'platform' }, { state: 'fixed' }],
  ]);

  const [file, restored] = ['backup.gz', 'restored'].map((name) => join(backing.dataDir, name)) as [string, string];
  const env = { PROBEYARD_SECRET_KEY: backing.env.PROBEYARD_SECRET_KEY };
  await server.kill();
  expect(await runCli(['backup', file], { env: backing.env })).toMatchObject({ exitCode: 0 });
  expect(await runCli(['restore', file, '--keep-tokens', '--data-dir', restored], { env })).toMatchObject({
    exitCode: 0,
  });
  await serve('restored', { ...env, PROBEYARD_ADMIN_TOKEN: ADMIN_TOKEN });
  expect(await readAll()).toEqual(before);

  // A finding knows its secret only in encrypted form.
  mended.clear();
  await scan();
  expect(await readFindings()).toMatchObject([
    { id: open.id, state: 'open', examples: 2 },
    { id: accepted.id, state: 'accepted', examples: 2 },
    { id: fixed.id, state: 'open', examples: 2, reopened_at: expect.any(String) },
  ]);
});
