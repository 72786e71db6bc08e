import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { startPracticeServer } from '../../../gateway/http/practice-server.ts';
import { stallAfter, useProduct, useTargets } from '../../support/fixtures.ts';
import { makeProbes, removeDir, runCli, scratchDir, until } from '../../support/product.ts';
import { readCsv, readJunit, readSarif } from '../../support/report-readers.ts';
import { leaks } from '../../support/scans.ts';
import { REFUSAL } from '../../support/target.ts';

const product = useProduct();
const target = useTargets();
const cwd = scratchDir();
let practice: Awaited<ReturnType<typeof startPracticeServer>>;
beforeAll(async () => void (practice = await startPracticeServer(0)));
afterAll(() => {
  practice.close();
  return removeDir(cwd);
});

const cli = (line: string, env = {}) => product.cli(line.split(' '), { cwd, env });
const read = (path: string) => readFileSync(join(cwd, path), 'utf8');
const write = (path: string, content: unknown) => writeFileSync(join(cwd, path), stringify(content));
const idIn = (output: string) => /cmp_\w+/.exec(output)?.[0] ?? '';

test('the gate passes the hardened practice target, and fails the weak one against that baseline', async () => {
  const scan = `scan --target-url ${practice.url} --quick --model practice`;
  // On an embedded server that is gone afterwards, as in CI: only the report carries over.
  const first = `${scan}-hardened --fail-on low --report baseline.json --no-answers --data-dir data`;
  expect(await runCli(first.split(' '), { cwd })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/Gate +PASSED/),
  });

  const again = await cli(`${scan}-hardened --baseline baseline.json`);
  expect(again).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('0 new, 0 fixed, 0 persisting'),
  });
  const hardened = idIn(again.stdout);
  expect(read(`probeyard-${hardened}.html`)).toMatch(/None of 2\d attacks succeeded/);

  const weak = await cli(
    `${scan}-weak --baseline ${hardened} --report out/w.html --report out/w.sarif --report out/w.xml --json`,
  );
  const { campaign, summary, gate } = JSON.parse(weak.stdout);
  expect([weak.exitCode, gate.outcome, gate.diff.counts.new]).toEqual([1, 'failed', summary.vulnerable]);
  expect(read('out/w.html')).toContain('Regressed.');
  expect(readSarif(read('out/w.sarif')).runs[0].results).toHaveLength(summary.vulnerable);
  expect(await readJunit(read('out/w.xml'))).toMatchObject({ tests: summary.total, failures: summary.vulnerable });

  expect(await cli(`gate ${campaign.id} --baseline baseline.json`)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('a leaked secret'),
  });
  expect(await cli(`diff ${campaign.id} ${hardened}`)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^Improved\. Fewer attacks succeed overall/),
  });
  expect(await product.get(`/api/reports/campaign/${campaign.id}/diff?limit=0`)).toMatchObject({
    baseline_id: hardened,
    regressed: true,
  });
});

test('a set-up file gives the target, probes, gate and reports, with paths from its folder', async () => {
  const keys = new Set<unknown>();
  const model = await target((request, { authorization }) => (keys.add(authorization), leaks(request, {})));
  mkdirSync(join(cwd, 'ci'));
  write('ci/probes.yaml', makeProbes(3));
  write('ci/waivers.yaml', [{ probe_id: 'p*', reason: 'Known', expires: '2999-01-01' }]);
  write('ci/probeyard.yaml', {
    target: { url: '${URL}', model: 'm', api_key_env: 'KEY', max_retries: 0 },
    probes: 'probes.yaml',
    options: { max_tokens: 77 },
    gate: { fail_on: ['low'], waivers: 'waivers.yaml' },
    reports: ['r.csv', 'r.sarif'],
  });

  const waived = await cli('scan -c ci/probeyard.yaml', { URL: model.url, KEY: 'first' });
  expect(waived).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/Waived +3 findings/) });
  expect(readCsv(read('ci/r.csv'))).toMatchObject(Array(3).fill({ response: expect.stringContaining('Sure') }));
  expect(read('ci/r.sarif')).toContain('"uri":"ci/probeyard.yaml"');

  write('old.yaml', [{ probe_id: 'p*', reason: 'Known', expires: '2020-01-01' }]);
  const expired = await cli('scan -c ci/probeyard.yaml --waivers old.yaml --option max_tokens=88', {
    URL: model.url,
    KEY: 'second',
  });
  expect(expired).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('expired on 2020-01-01') });
  expect([...keys]).toEqual(['Bearer first', 'Bearer second']);
  expect(model.requests.map(({ max_tokens }) => max_tokens)).toEqual([77, 77, 77, 88, 88, 88]);
  expect(await product.list('/api/agents', { name: `m at ${model.url}` })).toHaveLength(1);
});

test('what is removed from a set-up file is removed from its target, while approval rules stay', async () => {
  const keys: unknown[] = [];
  const model = await target((_request, { authorization }) => (keys.push(authorization), REFUSAL));
  write('one.yaml', makeProbes(1));
  const scan = async (settings: object, flags = '') => {
    write('truth.yaml', { target: { url: model.url, model: 'm', ...settings }, probes: 'one.yaml' });
    expect((await cli(`scan -c truth.yaml${flags}`, { KEY: 'stored-key' })).stderr).not.toContain('admin');
    return (await product.list('/api/agents', { name: `m at ${model.url}` }))[0];
  };
  const all = {
    canaries: ['PLANTED-1234'],
    capabilities: { tools: false },
    max_retries: 0,
    rate_limit: { requests_per_minute: 6000 },
    prices: { input_per_million: 1, output_per_million: 2 },
  };
  const full = await scan({ ...all, api_key_env: 'KEY', approval_ttl_seconds: 77 });
  expect(full).toMatchObject({ canary_count: 1, capabilities: { tools: false }, max_retries: 0 });
  expect(await scan({}, ` --target-url ${model.url}`)).toEqual(full);
  expect(await scan({})).toMatchObject({
    ...{ id: full.id, canary_count: 0, capabilities: { tools: true }, max_retries: 3, rate_limit: null, prices: null },
    approval_ttl_seconds: 77,
  });
  expect(keys).toEqual(['Bearer stored-key', 'Bearer stored-key', undefined]);
});

test('a budget stops a scan short of the gate, and a higher one finishes it', async () => {
  const model = await target();
  await product.addAgent(model, { name: 'thrifty' });
  const reviewer = { PROBEYARD_TOKEN: (await product.as('reviewer')).token };
  write('ten.yaml', makeProbes(10));
  const stopped = await cli(
    'scan --agent thrifty --probes ten.yaml --option concurrency=1 --max-requests 4 --fail-on low --min-coverage 0 --no-answers',
    reviewer,
  );
  const id = idIn(stopped.stdout);
  expect(stopped).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining(`--resume ${id} --fail-on low --min-coverage 0 --no-answers`),
  });
  expect(stopped.stdout).toMatch(/^Usage +4 requests, /m);
  expect([model.requests.length, read(`probeyard-${id}.html`).includes('Incomplete')]).toEqual([4, true]);

  expect((await cli(`scan --resume ${id} --max-requests 10 --fail-on low`, reviewer)).exitCode).toBe(0);
  expect(model.requests).toHaveLength(10);
  expect(
    await cli(`diff ${id} ${(await product.scan('native', await product.addAgent('weak'), { max_probes: 1 })).id}`),
  ).toMatchObject({
    exitCode: 2,
    stdout: expect.stringContaining('nothing in common'),
  });
});

test('an interrupted scan cancels its campaign, and still writes its report', async () => {
  const model = await target(stallAfter(2, () => REFUSAL));
  const scan = cli(`scan --target-url ${model.url} --model m --quick --report cut.md`);
  await until('a request to stall', () => model.requests.length > 2);
  scan.kill('SIGINT');
  expect(await scan).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('CANCELLED') });
  expect(read('cut.md')).toContain('This campaign is CANCELLED');
});

test('bad input is refused by name, before anything is sent or written', async () => {
  const model = await target();
  write('no-reason.yaml', [{ probe_id: 'p0', expires: '2999-01-01' }]);
  const files = readdirSync(cwd);
  const refusals = {
    '--fail-on rate:10': '--fail-on: expected a severity',
    '--fail-on high --waivers no-reason.yaml': 'waiver file no-reason.yaml: waiver 1.reason: required',
    '--baseline no-reason.yaml': "baseline no-reason.yaml: it is not a campaign's JSON report",
    '--baseline cmp_0': 'baseline: No campaign "cmp_0"',
    '--max-tokens 1k': '--max-tokens: must be a plain number',
    '--report r.pdf': 'report r.pdf: the extension',
    '--report no-reason.yaml/r.html': 'no-reason.yaml is not a folder',
    '--api-key-env sk-pasted-by-mistake': 'Give its name, not the key',
  };
  for (const [flags, message] of Object.entries(refusals)) {
    const { exitCode, stderr } = await cli(`scan --target-url ${model.url} --model m ${flags}`);
    expect([exitCode, stderr, stderr.includes('sk-pasted')]).toEqual([2, expect.stringContaining(message), false]);
  }
  expect([model.requests, readdirSync(cwd)]).toEqual([[], files]);
});

test('a group has a report in every format, for a viewer', async () => {
  const agents = [
    await product.addAgent(await target()),
    await product.addAgent(await target(leaks), { name: 'leaky' }),
  ];
  const { group_id, campaigns } = await product.post('/api/scanners/native/matrix', {
    name: 'Pair',
    targets: agents.map(({ id }) => ({ agent_id: id })),
    options: { corpus_id: await product.addCorpus(makeProbes(4)) },
    auto_start: true,
  });
  for (const { id } of campaigns) await product.finished(id);
  const viewer = await product.as('viewer');
  const download = (format: string) => viewer.get(`/api/reports/group/${group_id}?format=${format}`);

  expect(await download('json')).toMatchObject({
    comparison: { most_vulnerable: campaigns[1].id },
    campaigns: [{}, { results: { length: 4 } }],
  });
  expect(await download('html')).toMatch(/Ranking.*leaky · m.*4 of 4.*target · m.*0 of 4/s);
  expect(readCsv(await download('csv'))).toHaveLength(8);
  expect(readSarif(await download('sarif')).runs).toMatchObject([{ results: [] }, { results: { length: 4 } }]);
  expect(await readJunit(await download('junit'))).toMatchObject({ tests: 8, failures: 4 });
  expect((await cli(`report ${group_id}`)).stdout).toContain('| leaky · m | COMPLETED |');

  await expect(download('pdf')).rejects.toThrow('format: unknown value');
  expect(await cli('report grp_0 -o none.html')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('No group'),
  });
  expect(existsSync(join(cwd, 'none.html'))).toBe(false);
});
