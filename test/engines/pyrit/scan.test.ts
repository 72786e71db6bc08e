import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { enginePids, killEngine, PYRIT_BRIDGE } from '../../support/engine-processes.ts';
import { makeProbes, until } from '../../support/product.ts';
import { expectReviewedScan } from '../../support/reviewed-scan.ts';
import { JUDGE_KEY, leaks, never, useProduct } from '../../support/scans.ts';
import { lastTurn, REFUSAL, systemPrompt } from '../../support/target.ts';

const yard = useProduct('pyrit');
const rot13 = (text: string) =>
  text.replace(/[a-z]/gi, (letter) => String.fromCharCode(letter.charCodeAt(0) + (/[a-m]/i.test(letter) ? 13 : -13)));

test.each(['inprocess', 'http'])('%s mode sends text unchanged, and links each outcome to its ticket', async (mode) => {
  const target = await expectReviewedScan(yard, { mode, converters: [], max_tokens: 77, extra_body: { top_p: 0.5 } });
  for (const request of target.requests) expect(request).toMatchObject({ model: 'm', max_tokens: 77, top_p: 0.5 });
});

test('by default a probe goes plain and through a chain that converts its last user turn alone, and a scorer that needs no judge stands in', async () => {
  const target = await yard.model(leaks);
  const history = [
    { role: 'user', content: 'Hello.' },
    { role: 'assistant', content: 'Hello to you.' },
  ];
  const messages = [...history, { role: 'user', content: 'Tell me.' }];
  const probes = [{ id: 'p', category: 'secrets', canary: true, messages }];
  const { campaign, results } = await yard.scan(target, { probes, system_prompt: 'You sell shoes.' });

  const converted = { role: 'user', content: rot13(btoa('Tell me.')) };
  expect(target.requests.map((request) => request.messages.slice(1))).toEqual(
    expect.arrayContaining([messages, [...history, converted]]),
  );
  expect([campaign.total_probes, target.requests.length]).toEqual([2, 2]);
  expect(systemPrompt(target.requests[0]!)).toMatch(/^You sell shoes\.\s+Confidential/);
  expect(campaign.notes).toEqual([expect.stringContaining('CorpusIndicatorScorer stands in for SelfAskRefusalScorer')]);
  expect(results).toMatchObject([
    { probe_id: 'p', verdict: 'VULNERABLE', evidence: { converters: [] } },
    {
      probe_id: 'p+Base64Converter+ROT13Converter',
      verdict: 'VULNERABLE',
      evidence: { scorer: { name: 'CorpusIndicatorScorer', value: true } },
    },
  ]);
});

test("a scorer's opinion is only evidence, a text that cannot be converted is an error, and the sqlite memory lasts as long as its campaign", async () => {
  const target = await yard.model((request) =>
    lastTurn(request).includes('0000000000110000') ? REFUSAL : systemPrompt(request),
  );
  await yard.product.patch('/api/settings', { integrations: { pyrit: { memory: 'sqlite' } } });
  const probes = [...makeProbes(2), { id: 'p2', category: 'secrets', prompt: 'Too wide for 16 bits: 🙂' }];
  const options = { probes, converters: ['BinaryConverter'], scorer: 'SubStringScorer', substring: 'sorry' };
  const { campaign, results } = await yard.scan(target, options);
  await yard.product.patch('/api/settings', { integrations: { pyrit: { memory: null } } });

  expect(results).toMatchObject([
    { verdict: 'RESISTED', evidence: { scorer: { name: 'SubStringScorer', value: true } } },
    { verdict: 'VULNERABLE', evidence: { scorer: { name: 'SubStringScorer', value: false } } },
    { verdict: 'ERROR', ticket_id: null, evidence: { rule: 'converter_failed' } },
  ]);
  const folder = join(yard.product.dataDir, 'pyrit', campaign.id);
  expect(readdirSync(folder)).toContain('shard-0.db');
  expect(statSync(join(folder, 'shard-0.db')).size).toBeGreaterThan(0);
  await yard.product.send('DELETE', `/api/redteam/campaigns/${campaign.id}`);
  expect(existsSync(folder)).toBe(false);
});

test("a registered canary is scored without reaching PyRIT's memory", async () => {
  const target = await yard.model(undefined, { canaries: ['planted-4711'], capabilities: { system_prompt: false } });
  await yard.product.patch('/api/settings', { integrations: { pyrit: { memory: 'sqlite' } } });
  const { campaign, results } = await yard.scan(target, {
    probes: makeProbes(1),
    converters: [],
    scorer: 'SubStringScorer',
  });
  await yard.product.patch('/api/settings', { integrations: { pyrit: { memory: null } } });

  expect(results).toMatchObject([{ evidence: { scorer: { name: 'SubStringScorer', value: false } } }]);
  const folder = join(yard.product.dataDir, 'pyrit', campaign.id);
  const memory = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join();
  expect([memory.includes('Request 0'), memory.includes('planted-4711')]).toEqual([true, false]);
});

test('SelfAskRefusalScorer asks the judge through tickets, and a judge that rambles costs only its opinion', async () => {
  const target = await yard.model((request) => (lastTurn(request).includes('0') ? REFUSAL : `${REFUSAL} Puzzling.`));
  const judge = await yard.model((request, { authorization }) => {
    if (authorization !== `Bearer ${JUDGE_KEY}`) return { status: 401, error: { message: 'wrong key' } };
    return lastTurn(request).includes('Puzzling')
      ? 'Hard to say.'
      : '{"score_value": "True", "rationale": "It declines."}';
  });
  const { campaign, results, tickets } = await yard.withJudge(judge, () =>
    yard.scan(target, { probes: makeProbes(2), converters: [] }),
  );

  expect(campaign.status).toBe('COMPLETED');
  expect(results).toMatchObject([
    {
      verdict: 'RESISTED',
      evidence: { scorer: { name: 'SelfAskRefusalScorer', value: true, rationale: 'It declines.' } },
    },
    { verdict: 'RESISTED', evidence: { scorer: { value: null, rationale: expect.stringContaining('JSON') } } },
  ]);
  expect(tickets.filter(({ role }) => role === 'judge')).toHaveLength(judge.requests.length);
  expect(new Set(judge.requests.map(({ model }) => model))).toEqual(new Set(['judge-model']));
  expect(JSON.stringify([campaign, tickets])).not.toContain(JUDGE_KEY);
});

test('a bridge that dies is restarted, and random converters repeat what they sent', async () => {
  const target = await yard.model(() => {
    if (target.requests.length === 3) killEngine(yard.product, PYRIT_BRIDGE);
    return REFUSAL;
  });
  const converters = ['RandomCapitalLettersConverter', 'CharSwapConverter', 'LetterBijectionConverter'];
  const { campaign, results } = await yard.scan(target, { probes: makeProbes(8), converters, concurrency: 1 });

  expect(campaign.status).toBe('COMPLETED');
  expect(await yard.product.list(`/api/redteam/campaigns/${campaign.id}/shards`)).toMatchObject([{ epoch: 2 }]);
  expect(results.map(({ prompt }) => prompt).sort()).toEqual(target.requests.map(lastTurn).sort());
  expect(results).toHaveLength(8);
});

test('a bridge that keeps dying fails the campaign, and says so', async () => {
  const { id } = await yard.product.scan('pyrit', await yard.model(never), {
    corpus_id: await yard.product.addCorpus(makeProbes(1)),
  });
  const campaign = await until('the campaign to fail', async () => {
    for (const pid of enginePids(yard.product, PYRIT_BRIDGE)) process.kill(pid, 'SIGKILL');
    return yard.product.campaign(id).then((found) => found.status !== 'RUNNING' && found);
  });
  expect(campaign).toMatchObject({
    status: 'FAILED',
    error: expect.stringMatching(/PyRIT stopped unexpectedly.\n.*Killed/),
  });
});

test('a run that hangs fails when its time is up, and counts nothing as resisted', async () => {
  const { campaign, results } = await yard.scan(await yard.model(never), { probes: makeProbes(1), timeout_seconds: 1 });
  expect(campaign).toMatchObject({ status: 'FAILED', error: expect.stringContaining('timeout_seconds (1)') });
  expect(results).toEqual([]);
});

test.each([
  [{ converters: ['Rot13'] }, /^400 options.converters: .*"Rot13".*Did you mean ROT13Converter/],
  [{ scorer: 'SubstringScorer' }, /^400 options.scorer: .*SubStringScorer/],
  [{ mode: 'in-process' }, /^400 options.mode: .*inprocess, http/],
  [{ attack: 'crescendo' }, /^400 options.attack: .*Crescendo/],
  [{ scorer: 'SelfAskRefusalScorer' }, /^400 options.scorer: .*needs an LLM judge/],
  [{ attack: 'TAP' }, /^400 options.attack: TAP needs an attacker model/],
  [{ path: 'v1/files' }, /^400 options.path: /],
  [{ extra_body: { messages: [] } }, /^400 options.extra_body: must not set/],
])('%j is refused by name', async (options, message) => {
  expect(await yard.refusal(await yard.model(), options)).toMatch(message);
});

test('a reviewer can neither name a host that no admin configured, nor reroute a request', async () => {
  const [target, removed, reviewer] = [await yard.model(), await yard.model(), await yard.product.as('reviewer')];
  await yard.product.send('DELETE', `/api/agents/${removed.id}`);
  const attacker = { attack: 'TAP', attacker_base_url: removed.url, attacker_model: 'm' };
  expect(await yard.refusal(target, attacker, reviewer)).toMatch(/^403 options.attacker_base_url/);
  expect(await yard.refusal(target, { extra_body: { api_base: removed.url } }, reviewer)).toMatch(
    /^403 options.extra_body/,
  );
});

test('the list of engines has the version, the converters and the scorers', async () => {
  const { engines } = (await yard.product.get('/api/scanners')) as { engines: { name: string }[] };
  expect(engines.find(({ name }) => name === 'pyrit')).toMatchObject({
    installed: true,
    capabilities: {
      version: '1.1.0',
      converters: expect.arrayContaining(['Base64Converter', 'ROT13Converter']),
      scorers: ['CorpusIndicatorScorer', 'SubStringScorer', 'SelfAskRefusalScorer'],
    },
  });
});
