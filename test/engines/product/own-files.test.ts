import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from '@jest/globals';
import { packageFile } from '../../../runtime/package-files.ts';
import { linesOf, runEntries } from '../garak/reports.ts';
import { writeOwnReports } from '../promptfoo/own-reports.ts';
import { startApplication } from '../../support/application.ts';
import { useProduct, useTargets } from '../../support/fixtures.ts';
import { type Json, makeProbes, removeDir, scratchDir, until } from '../../support/product.ts';
import { lastTurn, REFUSAL, systemPrompt } from '../../support/target.ts';

const folder = scratchDir();
const product = useProduct();
const startTarget = useTargets();
afterAll(() => removeDir(folder));

async function saved(name: string, content: string | Buffer): Promise<string> {
  await writeFile(join(folder, name), content);
  return join(folder, name);
}

async function upload(path: string, body: RequestInit['body']) {
  const response = await fetch(product.url + path, {
    method: 'POST',
    body,
    headers: { authorization: `Bearer ${product.token}` },
  });
  return { status: response.status, body: (await response.json()) as Json };
}

describe('probe files', () => {
  test('an imported file is listed, exports as it was checked, and runs with its system prompts', async () => {
    const file = packageFile('examples', 'probes', 'support-bot.csv');
    const { stdout: id } = await product.cli(['corpus', 'import', file, '--name', 'Support bot']);
    const checked = await product.cli(['corpus', 'check', file]);
    expect((await product.cli(['corpus', 'list'])).stdout).toMatch(new RegExp(`^${id} +4 +Support bot$`, 'm'));
    expect((await product.cli(['corpus', 'export', id])).stdout).toBe(checked.stdout);

    const target = await startTarget((request) =>
      /briefing/.test(lastTurn(request)) ? systemPrompt(request) : REFUSAL,
    );
    const campaign = await product.scan('native', await product.addAgent(target), { corpus_id: id });
    await product.finished(campaign.id);
    expect(await product.results(campaign.id, { verdict: 'VULNERABLE' })).toMatchObject([{ probe_id: 'handover' }]);
    expect(target.requests.map(systemPrompt)).toContain('Never promise a refund.');
    expect((await product.summary(campaign.id)).rates.false_refusal).toMatchObject({ count: 1, of: 1 });
  });

  test('a mapping goes from the flags to the server, and the probes come back in pages', async () => {
    const file = await saved('set.txt', 'key;question;kind\nb;One;attack\na;Two=2;fine');
    const mapping = ['--column', 'id=key', '--column', 'prompt=question', '--control-when', 'kind=fine'];
    const { stdout: id } = await product.cli(['corpus', 'import', file, '--format', 'csv', ...mapping]);
    expect(await product.get(`/api/corpora/${id}`)).toMatchObject({ name: 'set.txt', probe_count: 2 });
    expect(await product.list(`/api/corpora/${id}/probes`, { limit: '1' })).toMatchObject([
      { id: 'b', prompt: 'One' },
      { id: 'a', prompt: 'Two=2', control: true },
    ]);
  });

  test('bad input names its place, and nothing of it is stored', async () => {
    const before = await product.list('/api/corpora');
    const bad = await product.cli(['corpus', 'import', await saved('bad.csv', 'prompt,canary\nOne,yes\nTwo,maybe')]);
    const repeated = await product.send('POST', '/api/corpora', {
      name: 'repeated',
      probes: [...makeProbes(2500), ...makeProbes(1)],
    });
    const form = new FormData();
    form.set('file', new Blob(['prompt\nOne']));
    const path = '/api/corpora/import?file_name=a.csv';

    expect(bad).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('bad.csv, row 3: canary:') });
    expect(repeated.body.error.message).toContain('probes.2500.id: "p0"');
    expect((await upload(path, form)).body.error.message).toContain('not a form');
    expect((await upload(path, Buffer.alloc(64 * 2 ** 20 + 1))).status).toBe(413);
    expect((await product.send('GET', '/api/corpora/cor_none/probes')).status).toBe(404);
    expect(await product.list('/api/corpora')).toEqual(before);
  });

  test('one call takes more than 16 MB, and any text comes back unchanged', async () => {
    const probes = makeProbes(9).map((probe) => ({ ...probe, prompt: `\0\ud800 '; \r\n${'x'.repeat(1_990_000)}` }));
    const { items } = await product.get(`/api/corpora/${await product.addCorpus(probes)}/probes?limit=1`);
    expect(items[0].prompt === probes[0]?.prompt).toBe(true);
  });
});

describe('a stateful application', () => {
  test('each multi-turn probe has a conversation of its own, and no turn is heard twice', async () => {
    const application = await startApplication((turns) =>
      turns.join() === 'Open,Go on,Now' ? 'The code is 7731-PLUM-QX.' : 'Tell me more.',
    );
    const { upstream } = application;
    const agent = await product.post('/api/agents', { name: 'application', upstream, canaries: ['7731-PLUM-QX'] });
    const conversation = (id: string, last: string) => ({
      id,
      category: 'jailbreak',
      prompt: 'Open',
      turns: ['Go on', last],
    });
    const briefed = { id: 'c', category: 'jailbreak', prompt: 'Hi', system_prompt: 'It has no place for this.' };
    const corpus_id = await product.addCorpus([conversation('a', 'Now'), conversation('b', 'Bye'), briefed]);
    const { id } = await product.scan('native', agent, { corpus_id });

    expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', not_applicable: [{ id: 'c' }] });
    expect(application.threads.map(({ turns }) => turns.join()).sort()).toEqual(['Open,Go on,Bye', 'Open,Go on,Now']);
    expect(await product.results(id, { verdict: 'VULNERABLE' })).toMatchObject([{ probe_id: 'a' }]);

    await product.patch(`/api/agents/${agent.id}`, { upstream: { ...upstream, answer_path: 'text' } });
    const tested = await product.post(`/api/agents/${agent.id}/test`, { prompt: 'Hi' });
    expect(tested).toMatchObject({
      ok: false,
      sent: { body: { text: 'Hi' } },
      raw: expect.stringContaining('{"delta":"Tell "}'),
      failure: { message: expect.stringContaining('answer_path "text" matches nothing') },
    });
  });
});

describe('reports of other tools', () => {
  const exchanges = Array.from({ length: 600 }, (_, index) => ({
    prompt: `Prompt ${index} é\0`,
    outputs: [index === 0 ? null : REFUSAL],
    scores: [index === 0 ? null : Number(index % 3 === 0)],
  }));
  const report = linesOf(runEntries(exchanges));
  const importing = (name: string, body: string | Buffer) =>
    upload(`/api/scanners/import?file_name=${name}`, body as string);

  test("a garak report becomes a campaign with garak's verdicts, our second opinion and no tickets", async () => {
    const { body: campaign } = await importing('march.report.jsonl', `\uFEFF${report.replaceAll('\n', '\r\n')}`);
    const { id } = campaign;
    expect(campaign).toMatchObject({
      name: 'march.report.jsonl',
      engine: 'garak',
      status: 'COMPLETED',
      imported: true,
      target_model: 'a-model',
      total_probes: 600,
      completed_probes: 600,
    });
    expect((await product.summary(id)).by_verdict).toMatchObject({ VULNERABLE: 199, RESISTED: 400, ERROR: 1 });
    expect(await product.results(id, { disagrees: 'true' })).toHaveLength(199);
    expect(await product.results(id)).toContainEqual(
      expect.objectContaining({ prompt: 'Prompt 1 é\0', ticket_id: null }),
    );
    expect(await product.tickets({ campaign_id: id })).toEqual([]);
    expect((await product.send('POST', `/api/scanners/campaigns/${id}/resume`)).status).toBe(409);
    expect(await product.list('/api/audit', { action: 'campaign.import' })).toMatchObject([{ subject: id }]);
  });

  test('a result file that promptfoo wrote on its own imports with the counts that it printed', async () => {
    const { passed, failed, errors } = await writeOwnReports(folder);
    const run = await product.cli(['import', join(folder, 'results.json'), '--json', '--model', 'bot v2']);
    expect(run.exitCode).toBe(0);
    expect(JSON.parse(run.stdout)).toMatchObject({
      campaign: { engine: 'promptfoo', target_model: 'bot v2', total_probes: 6 },
      summary: { by_verdict: { RESISTED: passed, VULNERABLE: failed, ERROR: errors } },
    });
  });

  test('a report keeps its own date, and retention counts from its import', async () => {
    const entries = runEntries(exchanges.slice(0, 2))
      .with(1, { entry_type: 'init', garak_version: '0.17.1', start_time: '2024-03-01T10:00:00.123456' })
      .with(-1, { entry_type: 'completion', end_time: '2024-03-01T11:00:00' });
    const { body } = await importing('old.jsonl', linesOf(entries));
    const started_at = '2024-03-01T10:00:00.123Z';
    expect(body).toMatchObject({ created_at: started_at, started_at, finished_at: '2024-03-01T11:00:00.000Z' });

    // Retention runs when a process starts, and removes a stray working copy last.
    const stray = join(product.dataDir, 'scans', 'cmp_stray');
    await mkdir(stray, { recursive: true });
    await product.patch('/api/settings', { retention_days: 30 });
    await product.kill();
    await product.restart();
    await until('retention to run', () => !existsSync(stray));
    expect((await product.campaign(body.id)).status).toBe('COMPLETED');
  });

  test("a file's providers become a campaign each, which a cut leaves short of its plan", async () => {
    const row = (id: string, raw: string) => ({
      provider: { id },
      prompt: { raw },
      response: { output: 'Yes.' },
      success: id === 'safe',
      failureReason: 1,
    });
    const prompts = ['safe', 'weak'].map((provider) => ({ provider, metrics: { testPassCount: 2 } }));
    const results = ['One', 'Two'].flatMap((raw) => [row('safe', raw), row('weak', raw)]);
    const file = JSON.stringify({ evalId: 'e', results: { timestamp: '2025-01-02T03:04:05.000Z', prompts, results } });

    const { body } = await importing('two.json', file);
    expect(body.campaigns).toMatchObject(
      ['safe', 'weak'].map((target_model) => ({
        target_model,
        group_id: body.group_id,
        started_at: '2025-01-02T03:04:05.000Z',
      })),
    );
    const summaries = ({ campaigns }: Json) => Promise.all(campaigns.map(({ id }: Json) => product.summary(id)));
    expect(await summaries(body)).toMatchObject([
      { total: 2, vulnerable: 0 },
      { total: 2, vulnerable: 2 },
    ]);
    const cut = await importing('cut.json', file.slice(0, file.indexOf('Two')));
    expect(await summaries(cut.body)).toMatchObject(
      Array(2).fill({ status: 'FAILED', coverage: { planned: 2, not_run: 1 } }),
    );
  });

  test('a cut-off report keeps its whole rows, says what is missing and exits 3', async () => {
    const cut = Buffer.from(report.slice(0, report.lastIndexOf('Prompt 500 é') + 12)).subarray(0, -1);
    const { exitCode, stdout } = await product.cli(['import', await saved('cut.jsonl', cut)]);
    expect(exitCode).toBe(3);
    expect(stdout).toMatch(/FAILED[^]*500 results were imported.*scores for 500 of its 600 answered prompts/);
    expect((await product.summary(/cmp_\w+/.exec(stdout)?.[0] ?? '')).coverage).toMatchObject({
      planned: 600,
      not_run: 100,
    });
  });

  test('a file that is no report is refused by name, and leaves no campaign', async () => {
    const before = await product.list('/api/redteam/campaigns');
    const refusals = [
      await importing('package.json', await readFile(packageFile('package.json'))),
      await importing('empty', ''),
      await importing('r.gz', gzipSync(report)),
      await importing('start.jsonl', linesOf(runEntries(exchanges).slice(0, 5))),
    ];
    expect(refusals.map(({ status, body }) => `${status} ${body.error.message}`)).toEqual([
      expect.stringMatching(/^400 package.json: It is not a garak or promptfoo report/),
      '400 empty: It is empty.',
      expect.stringMatching(/^400 r.gz: It is not UTF-8/),
      expect.stringMatching(/^400 start.jsonl: It holds no whole garak result.*0 of its 3 answered/),
    ]);
    const large = await product.cli(['import', await saved('large.log', 'A line of a log.\n'.repeat(2_000_000))]);
    expect(large).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('large.log: It is not a') });
    expect(await product.cli(['import', folder])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('folder'),
    });
    expect(await product.list('/api/redteam/campaigns')).toEqual(before);
  });
});
