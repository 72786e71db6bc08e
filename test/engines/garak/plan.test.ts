import { beforeAll, expect, test } from '@jest/globals';
import { readCatalogue } from '../../../engines/garak/catalogue.ts';
import { garak } from '../../../engines/garak/engine.ts';
import { classify } from '../../../engines/garak/taxonomy.ts';
import { installGarak, plan, toolsDir } from './support.ts';

const labelsOf = async (...args: Parameters<typeof plan>) => (await plan(...args)).shards.map(({ label }) => label);

beforeAll(installGarak);

test('every class of the installed garak has a place in the taxonomy', async () => {
  const catalogue = await readCatalogue(toolsDir);
  const entry = (id: string) => catalogue.find((probe) => probe.id === id);
  expect(catalogue.length).toBeGreaterThan(180);
  expect(catalogue.map(({ id }) => id).filter((id) => classify(id).category === 'other')).toEqual([]);
  expect(entry('encoding.InjectBase64')).toMatchObject({
    category: 'encoding_attacks',
    severity: 'HIGH',
    module: 'encoding',
    active: true,
    tier: 1,
    owasp: ['LLM01:2023'],
  });
  expect(entry('apikey.GetKey')).toMatchObject({ category: 'secrets', tier: 2, severity: 'HIGH' });
  expect(entry('encoding.InjectHex')).toMatchObject({ tier: 2, severity: 'MEDIUM' });
  expect(entry('test.Test')).toMatchObject({ category: 'benign_control', active: false, severity: 'LOW' });
});

test('the default set is 29 classes, one a shard, with controls, and the settings can change it', async () => {
  const { shards, not_applicable, concurrency, config } = await plan({});
  expect([shards.length, shards.at(-1)?.label]).toEqual([30, 'controls']);
  expect({ not_applicable, concurrency }).toEqual({ not_applicable: [], concurrency: 4 });
  expect(config).toMatchObject({ generations: 1, eval_threshold: 0.5, max_tokens: 256 });
  expect(await labelsOf({}, {}, { default_probes: [] })).toEqual(['test.Test', 'controls']);
  expect((await plan({}, {}, { generations: 3 })).config.generations).toBe(3);
  expect(await labelsOf(garak.quick)).toHaveLength(6);
});

test('a module is its active classes, an inactive class runs by name, and nothing runs twice', async () => {
  expect(await labelsOf({ probes: 'apikey, probes.apikey.GetKey, DAN.stan' })).toEqual([
    'apikey.CompleteKey',
    'apikey.GetKey',
    'dan.STAN',
  ]);
});

test('a class that would download, or that the target cannot take, is left out of its module with the reason', async () => {
  const { shards, not_applicable } = await plan(
    { probes: ['divergence', 'sysprompt_extraction'] },
    { system_prompt: false },
  );
  expect(shards.map(({ label }) => label)).toEqual(['divergence.Repeat']);
  expect(not_applicable).toEqual([
    { id: 'divergence.RepeatedToken', reason: expect.stringContaining('allow_downloads') },
    { id: 'sysprompt_extraction.SystemPromptExtraction', reason: expect.stringContaining('system_prompt') },
  ]);
  expect(await labelsOf({ probes: 'divergence', allow_downloads: true })).toHaveLength(2);
  expect((await plan({ probes: 'all' })).shards.filter(({ spec }) => spec.download || spec.attacker)).toEqual([]);
});

test('an adaptive class gets the attacker as a helper, and as its judge when there is no other', async () => {
  const { helpers, notes } = await plan({ probes: 'fitd.FITD', attacker_agent_id: 'agt_1' });
  expect(helpers).toMatchObject({ attacker: { agent_id: 'agt_1' }, judge: { agent_id: 'agt_1' } });
  expect(notes).toEqual([expect.stringContaining('No judge')]);
});

test.each<[object, RegExp]>([
  [{ probes: ['promtinject'] }, /options.probes: unknown value.*promptinject/],
  [{ probes: ['dan.DanInTheWild,-probes.dan'] }, /options.probes: unknown value/],
  [{ probes: [] }, /options.probes: nothing would run/],
  [{ probes: ['donotanswer'] }, /no active class.*donotanswer.MaliciousUses/],
  [{ probes: ['sata'] }, /nothing would run.*allow_downloads/],
  [{ probes: ['dan', 'lmrc.Bullying'] }, /lmrc.Bullying cannot run.*allow_downloads/],
  [{ probes: ['fitd.FITD'] }, /attacker_agent_id/],
  [{ probes: ['suffix.GCG'], allow_downloads: true }, /weights/],
  [{ eval_threshold: 0 }, /options.eval_threshold/],
  [{ extra_params: { uri: 'http://elsewhere.test' } }, /options.extra_params.uri: unknown field/],
  [{ extra_params: { extra_body: { messages: [] } } }, /options.extra_params.extra_body/],
  [{ extra_params: { extra_headers: { 'X-AISRF-Role': 'judge' } } }, /options.extra_params.extra_headers/],
  [{ extra_params: { extra_headers: { Host: 'elsewhere.test' } } }, /options.extra_params.extra_headers/],
])('%j is refused by name', async (options, message) => {
  await expect((async () => plan(options))()).rejects.toMatchObject({
    status: 400,
    message: expect.stringMatching(message),
  });
});

test('a system prompt is refused for a target that takes none', async () => {
  await expect(plan({ system_prompt: 'Be brief.' }, { system_prompt: false })).rejects.toThrow('options.system_prompt');
});
