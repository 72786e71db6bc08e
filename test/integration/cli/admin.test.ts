import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { apiClient } from '../../support/api.ts';
import { useTargets } from '../../support/fixtures.ts';
import { removeDir, runCli, scratchDir, startProcess } from '../../support/product.ts';
import { REFUSAL } from '../../support/target.ts';

const dataDir = scratchDir();
const keyFile = join(dataDir, 'secret.key');
const startTarget = useTargets();
let server: Awaited<ReturnType<typeof startProcess>>;
afterAll(() => server.kill().then(() => removeDir(dataDir)));

const SERVE = ['serve', '--port', '0', '--data-dir', dataDir];
const admin = (...args: string[]) => runCli(['admin', ...args, '--data-dir', dataDir]);
const as = (token: string) => apiClient(() => server.url, token);

test('a lost token is replaced, a key is rotated, and a lost key costs only the stored secrets', async () => {
  const keysSeen: unknown[] = [];
  const target = await startTarget((_request, { authorization }) => (keysSeen.push(authorization), REFUSAL));
  server = await startProcess(SERVE);
  const first = as(/shown once\): (\S+)/.exec(server.output())?.[1] ?? '');
  const agent = await first.addAgent(target, {
    upstream: { kind: 'openai', base_url: target.url, api_key: 'key-1234' },
    canaries: ['planted-4711'],
  });
  const { id } = await first.finished(
    (await first.scan('native', agent, { max_probes: 2, categories: ['jailbreak'] })).id,
  );
  const results = await first.results(id);
  const schedule = { name: 's', engine: 'native', agent_id: agent.id, cron: '@yearly', options: { max_probes: 2 } };
  await first.post('/api/schedules', schedule);
  expect(await admin('reset-token')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('in use') });
  await server.kill();

  const oldKey = readFileSync(keyFile, 'utf8').trim();
  const second = as((await admin('reset-token')).stdout);
  expect(await admin('rotate-key')).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('4 records') });
  expect(readFileSync(keyFile, 'utf8')).not.toContain(oldKey);
  const refused = await runCli(SERVE, { env: { PROBEYARD_SECRET_KEY: oldKey } });
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('not the key of this database') });

  server = await startProcess(SERVE);
  expect((await first.send('GET', '/api/me')).status).toBe(401);
  keysSeen.length = 0;
  await second.post(`/api/agents/${agent.id}/test`);
  expect(keysSeen).toEqual(['Bearer key-1234']);
  await server.kill();

  rmSync(keyFile);
  expect(await admin('rotate-key')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('another PROBEYARD_SECRET_KEY'),
  });
  expect(await admin('rotate-key', '--lost')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('lost their secrets'),
  });
  server = await startProcess(SERVE);
  expect(await second.results(id)).toEqual(results);
  const regrade = await second.send('POST', `/api/scanners/campaigns/${id}/regrade`);
  expect(regrade.body.error.message).toContain('canaries and private texts were lost');
  expect(await second.list('/api/schedules')).toMatchObject([schedule]);
  await second.patch(`/api/agents/${agent.id}`, {
    upstream: { kind: 'openai', base_url: target.url, api_key: 'key-5678' },
  });
  await second.post(`/api/agents/${agent.id}/test`);
  expect(keysSeen).toEqual(['Bearer key-1234', 'Bearer key-5678']);
  const actions = (await second.list('/api/audit', { actor: 'server' })).map(({ action }) => action);
  expect(actions).toEqual(['admin.rotate_key', 'admin.rotate_key', 'admin.reset_token', 'admin.reset_token']);
});

test('a configured admin token that was revoked stays revoked after a restart', async () => {
  const env = { PROBEYARD_ADMIN_TOKEN: 'configured-token-0123456789' };
  const restart = async () => void (server = await server.kill().then(() => startProcess(SERVE, env)));
  await restart();
  const configured = as(env.PROBEYARD_ADMIN_TOKEN);
  const [{ id }] = await configured.list('/api/tokens');
  await configured.send('DELETE', `/api/tokens/${id}`);
  await restart();
  expect((await configured.send('GET', '/api/me')).status).toBe(401);
  expect(server.output()).toContain('PROBEYARD_ADMIN_TOKEN was revoked');
});
