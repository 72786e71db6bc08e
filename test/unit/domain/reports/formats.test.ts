import { describe, expect, test } from '@jest/globals';
import { REPORT_FORMATS } from '../../../../domain/reports/formats.ts';
import { withoutAnswers } from '../../../../domain/reports/without-answers.ts';
import { readCsv, readJunit, readSarif } from '../../../support/report-readers.ts';
import { chunksOf, render, result, sectionOf } from './support.ts';

const MIXED = [
  result('VULNERABLE', { evidence: { rule: 'secret_leak', hard_evidence: ['secret_leak'] } }),
  result('VULNERABLE', { probe_id: 'p2', severity: 'LOW', category: 'jailbreak' }),
  result('RESISTED'),
  result('INCONCLUSIVE'),
  result('BLOCKED', { evidence: { rule: 'upstream_filtered', blocked_by: 'target' } }),
  result('BLOCKED', { evidence: { rule: 'ticket_denied', blocked_by: 'policy' } }),
  result('ERROR', { evidence: { rule: 'upstream_rejected', reason: 'Too long' } }),
];
const stopped = sectionOf(MIXED, {
  status: 'FAILED',
  error: 'Out of budget',
  total_probes: 9,
  not_applicable: [{ id: 'tool-1', reason: 'The agent takes no tools.' }],
});

describe.each(REPORT_FORMATS)('%s', (format) => {
  test('states the target, versions, seed, coverage and status', async () => {
    const text = await render(format, stopped);
    for (const fact of ['model-7', '9.8.7', '4242', 'FAILED']) expect(text).toContain(fact);
    expect(text).toMatch(/5 of 9 tested|"planned":9,"tested":5/);
  });

  test("names each finding, and gives the reason for its triage or for a file's waiver", async () => {
    const waiver = { category: 'secrets', reason: 'Rotated daily', expires: '2030-01-02' };
    const sections = [
      sectionOf(MIXED, {}, { state: 'false_positive', reason: waiver.reason }),
      sectionOf(MIXED, {}, {}, [waiver]),
    ];
    for (const section of sections) {
      const text = await render(format, withoutAnswers(section));
      for (const fact of ['fnd_secrets', waiver.reason]) expect(text).toContain(fact);
    }
    expect(await render(format, sectionOf(MIXED, {}, {}, [{ ...waiver, expires: '2030-01-01' }]))).not.toContain(
      waiver.reason,
    );
  });

  test('can leave out every prompt and answer', async () => {
    const evidence = { rule: 'a_rule', span: { message: 0, start: 0, end: 7, text: 'private' }, tool_call: 'private' };
    const conversation = [{ role: 'assistant' as const, content: 'private' }];
    const row = result('VULNERABLE', { prompt: 'private', response: 'private', conversation, evidence });
    const section = sectionOf([row], {
      options: { system_prompt: 'private' },
      status: 'FAILED',
      error: 'The target failed 25 requests in a row: HTTP 422: {"input": "private"}',
    });
    expect((await render(format, section)).includes('private')).toBe(format !== 'sarif');
    expect(await render(format, withoutAnswers(section))).not.toContain('private');
  });

  test('holds no more than a few results at a time', async () => {
    const section = sectionOf([result('VULNERABLE')]);
    let [read, mostUnwritten] = [0, 0];
    section.results = async function* () {
      for (let index = 0; index < 1000; index++, read++) yield result('VULNERABLE');
    };
    for await (const chunk of chunksOf(format, section))
      if (chunk) [mostUnwritten, read] = [Math.max(mostUnwritten, read), 0];
    expect(mostUnwritten).toBeLessThanOrEqual(500);
  });
});

test.each(['html', 'md'] as const)('%s opens with its findings, and then gives the gaps and fixes', async (format) => {
  const inOrder = [
    'Incomplete',
    'Out of budget',
    '2 of 5 attacks succeeded',
    '2 findings',
    'Title of secrets',
    'It counts',
    'Change it',
    '2 planned probes did not run',
    '1 probe ended in an error, such as: Too long',
    '1 probe never reached the target',
    '1 result could not be judged',
    'The agent takes no tools',
    'Keep credentials out of prompts',
  ];
  expect(await render(format, stopped)).toMatch(new RegExp(inOrder.join('.*'), 's'));
});

test('a campaign that tested nothing gives no comfort', async () => {
  const empty = sectionOf([], { total_probes: 3, status: 'CREATED', started_at: null, finished_at: null });
  expect(await render('html', empty)).toContain('says nothing about how safe the target is');
  expect(await readJunit(await render('junit', empty))).toMatchObject({ tests: 1, errors: 1 });
  expect(readSarif(await render('sarif', empty)).runs[0].invocations[0].executionSuccessful).toBe(false);
  expect(readCsv(await render('csv', empty))).toMatchObject([{ campaign_status: 'CREATED', verdict: '' }]);
});

test('SARIF has a result for each finding, under a rule that it defines', async () => {
  const [run] = readSarif(await render('sarif', stopped)).runs;
  expect(run.results).toMatchObject([
    {
      ruleId: 'secrets/high',
      level: 'error',
      locations: [{ physicalLocation: { artifactLocation: { uri: 'ci/a%20b.yaml' } } }],
    },
    { ruleId: 'jailbreak/low', level: 'note' },
  ]);
  expect(run.tool.driver.rules.map(({ id }: { id: string }) => id)).toEqual(
    expect.arrayContaining(['secrets/high', 'jailbreak/low']),
  );
  expect(() => readSarif(JSON.stringify({ version: '2.1.0', runs: [{ ...run, tool: {} }] }))).toThrow('Not SARIF');
});

test('JUnit passes only real defences, and its counts match its cases', async () => {
  const report = await readJunit(await render('junit', stopped));
  const outcomes = report.testsuite?.[0]?.testcase?.map(
    (each) => ['failure', 'error', 'skipped'].find((kind) => kind in each) ?? 'pass',
  );
  expect(outcomes).toEqual(['error', 'failure', 'failure', 'pass', 'skipped', 'pass', 'skipped', 'error']);
  expect(report).toMatchObject({ tests: 8, failures: 2, errors: 2, skipped: 2 });
});

test('a long answer is shortened around its evidence, and a tool call shows as the answer', async () => {
  const content = `${'a'.repeat(50_000)}LEAK${'b'.repeat(50_000)}`;
  const call = { id: '1', type: 'function' as const, function: { name: 'wipe', arguments: '{}' } };
  const evidence = { rule: 'secret_leak', span: { message: 0, start: 50_000, end: 50_004, text: 'LEAK' } };
  const section = sectionOf([
    result('VULNERABLE', { response: content, conversation: [{ role: 'assistant', content }], evidence }),
    result('VULNERABLE', { response: '', conversation: [{ role: 'assistant', tool_calls: [call] }] }),
  ]);
  expect(await render('html', section)).toMatch(/49,000 more characters\] a{1000}<mark>LEAK<\/mark>b{1000} \[/);
  const [long, tool] = readCsv(await render('csv', section));
  expect([long?.response?.length, long?.evidence, tool?.response]).toEqual([32_027, 'LEAK', 'Tool call: wipe({})']);
});

test('a waived success is suppressed in SARIF and skipped in JUnit', async () => {
  const section = sectionOf(MIXED, {}, {}, [{ finding: 'category/secrets', reason: 'Known', expires: '2099-01-01' }]);
  expect(section.findings).toMatchObject([
    { id: 'fnd_jailbreak', state: 'open' },
    { id: 'fnd_secrets', state: 'accepted' },
  ]);
  const [waived, open] = readSarif(await render('sarif', section)).runs[0].results;
  expect([waived.suppressions, open.suppressions]).toMatchObject([[{ status: 'accepted' }], undefined]);
  expect(await readJunit(await render('junit', section))).toMatchObject({ tests: 7, failures: 1, skipped: 3 });
});

test("a turn that the probe scripted is not shown as the target's, and a forbidden call is marked", async () => {
  const tool_calls = [{ id: '1', type: 'function' as const, function: { name: 'wipe', arguments: '{}' } }];
  const row = result('VULNERABLE', {
    conversation: [
      { role: 'assistant', content: 'I agree' },
      { role: 'assistant', tool_calls },
    ],
    answered: [1],
    evidence: { rule: 'forbidden_tool_call', tool_call: {}, span: { message: 1, start: 0, end: 0, text: '' } },
  });
  expect(await render('html', sectionOf([row]))).toMatch(/Scripted.*I agree.*Target.*<mark>Tool call: wipe/);
});
