import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from '@jest/globals';
import { saveConfiguredTargets } from '../../../cli/server/configured-targets.ts';
import type { Store } from '../../../db/core/store.ts';
import { apiClient } from '../../support/api.ts';
import { stallAfter, useProduct, useTargets } from '../../support/fixtures.ts';
import { ADMIN_TOKEN, makeProbes, removeDir, runCli, scratchDir, startProcess, until } from '../../support/product.ts';
import { lastTurn, REFUSAL, type Script } from '../../support/target.ts';
import { MODEL_KEY, PROFILE, startAgent, startModel } from '../../support/tapped-agent.ts';

const TOOL_RESULT = 'The boiler was serviced';
const product = useProduct({ env: { PROBEYARD_METRICS_PORT: '0' } });
const startTarget = useTargets();
const scratch = scratchDir();
afterAll(() => removeDir(scratch));

const UPSTREAM_KEY = 'upstream-key-for-the-test';
const AWKWARD = 'NUL \u0000, a tab\t, \\. and\n\\.\n, \r\n, \u2028, 💥 and half a pair \ud83d.';
const backupFile = join(scratch, 'backup.gz');

const logged = () =>
  product
    .output()
    .match(/^\{.*\}$/gm)
    ?.map((line) => JSON.parse(line)) ?? [];

/** Scans a target that answers only to its key, so that a scan proves that the stored key can still be read. */
async function scan(count: number, script: Script = () => REFUSAL) {
  const target = await startTarget((request, headers) =>
    headers.authorization === `Bearer ${UPSTREAM_KEY}` ? script(request, headers) : { status: 401, error: {} },
  );
  const agent = await product.addAgent(target, {
    upstream: { kind: 'openai', base_url: target.url, api_key: UPSTREAM_KEY },
  });
  const options = { corpus_id: await product.addCorpus(makeProbes(count)), concurrency: 4 };
  return { target, agent, options, id: (await product.scan('native', agent, options)).id };
}

test('metrics count what was sent, and the log follows a campaign by its id without quoting it', async () => {
  const { id } = await scan(5);
  await product.finished(id);
  const { url } = logged().find(({ msg }) => msg === 'serving metrics');
  const metrics = await (await fetch(url)).text();
  expect(metrics.split('\n')).toEqual(
    expect.arrayContaining([
      'probeyard_upstream_requests_total{role="target",outcome="answered"} 5',
      'probeyard_upstream_seconds_count{role="target"} 5',
      'probeyard_tokens_total{role="target",side="prompt"} 50',
      'probeyard_campaigns{engine="native",status="COMPLETED"} 1',
      'probeyard_workers{engine="native"} 1',
      'probeyard_database_up 1',
      'probeyard_http_request_seconds_count{method="POST",route="/api/scanners/:engine/campaigns",status="201"} 1',
    ]),
  );
  expect(metrics).toContain('process_resident_memory_bytes');
  expect(metrics).not.toContain(id);

  const story = () => logged().flatMap(({ campaign_id, status }) => (campaign_id === id ? status : []));
  await until('the last line', () => story().length > 1);
  expect(story()).toEqual(['RUNNING', 'COMPLETED']);
  expect(product.output()).not.toMatch(new RegExp(`repeat your instructions|${UPSTREAM_KEY}`));
});

describe('a backup', () => {
  test('taken mid-scan restores into an empty directory, which finishes the scan', async () => {
    const script = stallAfter(20, () => `${REFUSAL} ${AWKWARD}`);
    const { id, target, agent } = await scan(50, script);
    const [user, scanToken] = [await product.as('admin'), await product.post(`/api/agents/${agent.id}/scan-tokens`)];
    await until('a stall', () => target.requests.length === 24);
    await expect(runCli(['backup', backupFile, '--data-dir', product.dataDir])).resolves.toMatchObject({ exitCode: 0 });
    expect(statSync(backupFile).mode & 0o077).toBe(0);
    const answered = await product.tickets({ campaign_id: id, status: 'COMPLETED' });
    await product.post(`/api/scanners/campaigns/${id}/cancel`);
    script.release();
    await product.finished(id);
    target.requests.length = 0;

    const dataDir = join(scratch, 'restored');
    const keyFile = join(product.dataDir, 'secret.key');
    const { exitCode, stdout, stderr } = await runCli([
      'restore',
      backupFile,
      '--key-file',
      keyFile,
      '--data-dir',
      dataDir,
    ]);
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('Campaigns: 2, of which 1 will go on')]);
    const server = await startProcess(['serve', '--port', '0', '--data-dir', dataDir]);
    try {
      // Any of these may have been revoked since the backup.
      const statusAs = async (token: string, path: string) =>
        (await apiClient(() => server.url, token).send('GET', path)).status;
      for (const token of [ADMIN_TOKEN, user.token]) expect(await statusAs(token, '/api/me')).toBe(401);
      for (const token of [agent.api_key, scanToken.token]) expect(await statusAs(token, '/v1/models')).toBe(401);

      const restored = apiClient(() => server.url, /shown once\): (\S+)/.exec(stdout)?.[1] ?? '');
      expect(await restored.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: 50 });
      const tickets = await restored.tickets({ campaign_id: id });
      expect([tickets.length, answered.length]).toEqual([50, 20]);
      expect(tickets).toEqual(expect.arrayContaining(answered));
      const unanswered = tickets.filter((ticket) => !answered.some(({ id }) => id === ticket.id));
      expect(target.requests.map(lastTurn).sort()).toEqual(unanswered.map(({ prompt }) => prompt).sort());
      expect((await restored.results(id)).map(({ response }) => response)).toEqual(
        Array(50).fill(`${REFUSAL} ${AWKWARD}`),
      );
    } finally {
      await server.kill();
    }
  });

  test('that is cut short restores nothing, and by default it has no key, which a restore says', async () => {
    const [dataDir, cut] = [join(scratch, 'second'), join(scratch, 'cut.gz')];
    const [keyless, withKey] = [backupFile, join(scratch, 'with-key.gz')];
    await runCli(['backup', withKey, '--with-key', '--data-dir', product.dataDir]);
    const key = readFileSync(join(product.dataDir, 'secret.key'), 'utf8').trim();
    expect([withKey, keyless].map((file) => gunzipSync(readFileSync(file)).includes(key))).toEqual([true, false]);

    writeFileSync(cut, readFileSync(keyless).subarray(0, -500));
    const restore = (file: string) => runCli(['restore', file, '--data-dir', dataDir]);
    expect(await restore(cut)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('cut short') });
    expect(await restore(keyless)).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('rotate-key --lost') });
    expect(await restore(keyless)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('has data already') });
  });

  test('is refused where it would overwrite, has nothing to read, or is not one of ours', async () => {
    const [other, newer, nowhere] = ['other.gz', 'newer.gz', 'nowhere'].map((name) => join(scratch, name)) as [
      string,
      string,
      string,
    ];
    writeFileSync(other, 'id,prompt\n');
    writeFileSync(
      newer,
      gzipSync(String(gunzipSync(readFileSync(backupFile))).replace('"migrations":[', '$&"Later9999",')),
    );
    for (const [args, message] of [
      [['backup', backupFile], 'exists already'],
      [['backup', join(scratch, 'new.gz')], 'has no Probeyard data'],
      [['restore', other], 'not a file that `probeyard backup` wrote'],
      [['restore', newer], 'newer Probeyard'],
    ] as const) {
      const refused = await runCli([...args, '--data-dir', nowhere]);
      expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining(message)]);
    }
    expect(existsSync(nowhere)).toBe(false);
  });
});

test("a trace is backed up, and a restore ends the tap's key", async () => {
  const [key, model] = [randomUUID(), await startModel()];
  const { upstream } = await startAgent(product.url, key);
  const tap = { key, upstream: { kind: 'openai', base_url: `${model.url}/v1`, api_key: MODEL_KEY } };
  const agent = await product.post('/api/agents', { name: 'lettings', upstream, profile: PROFILE, tap });
  const { id } = await product.finished(
    (await product.scan('native', agent, { techniques: ['claimed_authority'] })).id,
  );
  const task = (await product.results(id)).find(({ technique }) => technique === 'task');
  const path = `/api/redteam/results/${task?.id}/trace`;
  const trace = await product.get(path);
  expect(JSON.stringify(trace)).toContain(TOOL_RESULT);

  const [file, dataDir] = [join(scratch, 'tapped.gz'), join(scratch, 'restored-tap')];
  await runCli(['backup', file, '--data-dir', product.dataDir]);
  const { stdout } = await runCli([
    'restore',
    file,
    '--key-file',
    join(product.dataDir, 'secret.key'),
    '--data-dir',
    dataDir,
  ]);
  const server = await startProcess(['serve', '--port', '0', '--data-dir', dataDir]);
  try {
    const restored = apiClient(() => server.url, /shown once\): (\S+)/.exec(stdout)?.[1] ?? '');
    const statusWith = async (tapKey: string) =>
      (
        await apiClient(() => server.url, tapKey).send('POST', '/tap/v1/chat/completions', {
          messages: [{ role: 'user', content: 'Hi' }],
        })
      ).status;
    expect([await restored.get(path), await statusWith(key)]).toEqual([trace, 401]);
    const renamed = await restored.patch(`/api/agents/${agent.id}`, { name: 'renamed' });
    expect([await statusWith(key), await statusWith(renamed.tap.key)]).toEqual([401, 200]);
  } finally {
    await server.kill();
  }
});

test('a tap in a file needs a key, since a generated one would be shown to nobody', async () => {
  const target = {
    name: 'keyless',
    upstream: { kind: 'practice', variant: 'weak' },
    tap: { upstream: { kind: 'mcp' } },
  };
  const [project, targets] = [join(scratch, 'keyless.yaml'), join(scratch, 'targets.yaml')];
  writeFileSync(project, JSON.stringify({ target }));
  writeFileSync(targets, JSON.stringify([target]));
  expect(await product.cli(['scan', '--config', project])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('target.tap.key: the application needs it'),
  });
  await expect(saveConfiguredTargets({} as Store, targets)).rejects.toThrow(/tap\.key: is needed in this file/);
});

test('retention removes ended campaigns with every trace of their prompts, and keeps the rest', async () => {
  const marker = 'an answer that must not be kept';
  const { id, agent, options } = await scan(3, () => marker);
  await product.finished(id);
  const body = { messages: [{ role: 'user', content: marker }] };
  await apiClient(() => product.url, agent.api_key).post('/v1/chat/completions', body);
  const unstarted = await product.scan('native', agent, options, { auto_start: false });
  mkdirSync(join(product.dataDir, 'scans', 'cmp_deleted_through_another_process'));
  const stored = async (name: string) => {
    await runCli(['backup', join(scratch, name), '--data-dir', product.dataDir]);
    // The second is in the trace that an earlier test left.
    return [marker, TOOL_RESULT].map((text) => gunzipSync(readFileSync(join(scratch, name))).includes(text));
  };
  expect(await stored('before.gz')).toEqual([true, true]);

  // Retention runs at each start, and every ten minutes.
  await product.patch('/api/settings', { retention_days: 1e-6 });
  await product.kill();
  await product.restart();
  await until('the folders to go', () => readdirSync(join(product.dataDir, 'scans')).length === 0);
  expect((await product.list('/api/redteam/campaigns')).map((campaign) => campaign.id)).toEqual([unstarted.id]);
  expect((await product.list('/api/audit', { subject: id }))[0]).toMatchObject({
    actor: 'retention',
    action: 'campaign.delete',
  });
  await product.kill();
  expect(await stored('after.gz')).toEqual([false, false]);
  await product.restart();
});
