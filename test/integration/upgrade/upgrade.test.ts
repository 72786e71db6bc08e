import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { toolsDir } from '../../../bench/backing.ts';
import { postgresProgram } from '../../../runtime/embedded/programs.ts';
import { packageFile, VERSION } from '../../../runtime/package-files.ts';
import { apiClient, type Json } from '../../support/api.ts';
import { ADMIN_TOKEN } from '../../support/product.ts';
import { RELEASES, startInstallation } from './release.ts';

const read = (...path: string[]): Json => JSON.parse(readFileSync(join(RELEASES, ...path), 'utf8'));

/** The names of the runs that today's workflows cannot replay. */
async function replay(runs: Json[]): Promise<string[]> {
  const { stdout } = await execa(process.execPath, [packageFile('test', 'integration', 'upgrade', 'replay.ts')], {
    input: JSON.stringify(runs),
    lines: true,
  });
  return JSON.parse(stdout.at(-1) ?? '');
}

test('this version is recorded', () => expect(readdirSync(RELEASES)).toContain(VERSION));

describe.each(readdirSync(RELEASES))('release %s', (release) => {
  const stack = new AsyncDisposableStack();
  afterAll(() => stack.disposeAsync());

  test('has histories that replay, and one that is altered does not', async () => {
    const runs = readdirSync(join(RELEASES, release, 'histories')).map((file) => read(release, 'histories', file));
    const text = runs.map((run) => JSON.stringify(run)).find((run) => run.includes('"mintToken"')) ?? '';
    const altered = { ...JSON.parse(text.replaceAll('"mintToken"', '"mintTokens"')), workflowId: 'altered' };
    expect(await replay([...runs, altered])).toEqual(['altered']);
  });

  test('has data that opens whole, and a scan that goes on', async () => {
    const { start, env, sql } = await startInstallation(stack, { PROBEYARD_WORKER_ENGINES: 'native' });
    const psql = await postgresProgram('psql', { toolsDir });
    await execa(psql, ['-X', '--set=ON_ERROR_STOP=1', '--file', join(RELEASES, release, 'dump.sql'), env.DATABASE_URL]);
    const withCanary = async () => (await sql(`select from results where detail::text like '%planted-4711%'`)).length;
    expect(await withCanary()).toBeGreaterThan(0);
    const lookalikes = `values ('usr_z00001', 'admin '), ('usr_z00002', ' rita  m')`;
    await sql(`insert into users select id, name, 'viewer', null, false, now() from (${lookalikes}) given(id, name)`);
    await sql(
      `insert into comparisons select min(id), '{"regressed": true, "conclusion": "Regressed."}' from campaigns`,
    );
    const { url } = await start('api');
    expect(await sql('select outline from comparisons where basis is not null')).toEqual([
      { outline: { regressed: true, conclusion: 'Regressed.', outcome: 'regressed', may_be_baseline: false } },
    ]);
    expect(await withCanary()).toBe(0);
    const names = await sql<{ name: string }>(`delete from users where id like 'usr_z%' returning name`);
    expect(names.map(({ name }) => name).sort()).toEqual(['admin z00001', 'rita m']);
    const api = apiClient(() => url, ADMIN_TOKEN);
    for (const [path, reply] of Object.entries<Json>(read(release, 'replies.json')))
      expect({ [path]: await api.get(path) }).toMatchObject({ [path]: reply });

    for (const { id } of await api.list('/api/redteam/campaigns')) {
      const findings = await api.results(id, { verdict: 'VULNERABLE' });
      const proven = findings.filter(({ evidence }) => evidence.hard_evidence?.length).length;
      const { findings: counted } = await api.get(`/api/redteam/campaigns/${id}/summary`);
      expect(counted).toEqual({ proven, read: findings.length - proven });
      if ((await api.campaign(id)).running) continue;
      const grouped = await api.list('/api/findings', { campaign_id: id });
      const examples = grouped.map((each) => api.list(`/api/findings/${each.id}/examples`, { campaign_id: id }));
      expect(new Set((await Promise.all(examples)).flat().map((each) => each.id))).toEqual(
        new Set(findings.map((each) => each.id)),
      );
    }

    expect(await api.list('/api/findings')).toContainEqual(
      expect.objectContaining({ state: 'open', agent_name: 'weak' }),
    );
    expect(await sql(`select from deliveries where event like 'finding.%'`)).toEqual([]);

    const [{ id, agent_id, total_probes }] = await api.list('/api/redteam/campaigns', { status: 'RUNNING' });
    const before = await api.results(id);
    await api.patch(`/api/agents/${agent_id}`, { rate_limit: null });
    await start('worker');
    expect(await api.finished(id)).toMatchObject({ status: 'COMPLETED', completed_probes: total_probes });
    expect((await api.results(id)).map(({ ticket_id }) => ticket_id)).toContain(before[0]?.ticket_id);
    expect(await api.tickets({ campaign_id: id })).toHaveLength(total_probes);

    // A JSON report holds a campaign and its results as the API returned them.
    const replies = read(release, 'replies.json');
    const [campaign, weak] = ['hardened', 'weak'].map((name) =>
      replies['/api/redteam/campaigns'].items.find(({ agent_name }: Json) => agent_name === name),
    );
    const baseline = { campaign, results: replies[`/api/redteam/campaigns/${campaign.id}/results`].items };
    const scan = await api.scan('native', { id: weak.agent_id }, { corpus_id: campaign.options.corpus_id });
    await api.finished(scan.id);
    expect(await api.post(`/api/reports/campaign/${scan.id}/gate`, { baseline, wait_seconds: 120 })).toMatchObject({
      outcome: 'failed',
      retest: { status: 'COMPLETED' },
    });
  });
});
