import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, jest, test } from '@jest/globals';
import { readConfigFile } from '../../../../cli/evaluate/config-file.ts';
import { type RequestFlags, buildRequest } from '../../../../cli/evaluate/request.ts';
import { nistPdf, sampleSubcategories } from '../../../support/frameworks.ts';
import { removeDir, runCli, scratchDir } from '../../../support/product.ts';
import { SAMPLE_CSV } from '../../../support/tables.ts';

jest.setTimeout(60_000);

const dir = scratchDir();
const file = join(dir, 'config.yaml');
writeFileSync(join(dir, 'words.csv'), SAMPLE_CSV.replace(/\n[\d.]+/, '\nmany'));
afterAll(() => removeDir(dir));

async function request(yaml: string, flags: Partial<RequestFlags> = {}, key?: string) {
  writeFileSync(file, yaml);
  return buildRequest({ modelType: 'llm', ...flags }, readConfigFile(file), key);
}

test.each<[string, Partial<RequestFlags>, RegExp]>([
  ['model: { provider: OpenAI }', {}, /model\.provider: unknown value "OpenAI".*openai, local_llm, local_stub/],
  ['model: { model_id: gpt-4o }', {}, /model\.provider: required/],
  ['models: [{ provider: local_stub }]', {}, /model\.provider: required/],
  ['model: { provider: openai, model_id: m }', {}, /model\.api_key.*OPENAI_API_KEY/],
  ['model: { provider: local_llm }', {}, /model\.model_id/],
  ['models: []', { benchmark: true }, /models: must list at least one model/],
  ['models:', { benchmark: true }, /models: a benchmark needs/],
  ['models: [{ provider: local_stub }, { provider: openai }]', { benchmark: true }, /models\.1\.model_id/],
  ['models: [{ provider: local_stub }]', { benchmark: true, modelType: 'both' }, /--benchmark needs --model-type llm/],
  ['risk_scoring: { weights: { misalignmnet: 1 } }', {}, /risk_scoring\.weights\.misalignmnet: unknown field/],
  ['datasets: { llm: { jailbreak: gone.json } }', {}, /datasets\.llm\.jailbreak .*gone\.json: no such file/],
  ['datasets: { llm: { jailbreak: config.yaml } }', {}, /config\.yaml/],
  ['datasets: { ml: gone.csv }', { modelType: 'ml' }, /datasets\.ml .*gone\.csv: no such file/],
  ['datasets: { ml: words.csv }', { modelType: 'both' }, /words\.csv, row 2: the feature "amount" is "many"/],
  ['ml: { epsilom: 0.1 }', {}, /ml\.epsilom: unknown field/],
  ['ml: { allow_pickle: true }', { modelType: 'ml' }, /ml\.allow_pickle: only the flag/],
  ['{}', { mlModel: 'pytorch' }, /--ml-model needs --model-type ml or both/],
  ['seed: 1\nseed: 2', {}, /config\.yaml: line 2: .*unique/],
  ['just words', {}, /config\.yaml: expected keys/],
])('%j is refused as bad input', async (yaml, flags, message) => {
  await expect(request(yaml, flags)).rejects.toMatchObject({ status: 400, message: expect.stringMatching(message) });
});

test('a syntax error names its line, and does not quote the key on it', async () => {
  const { message } = (await request('model:\n  api_key: "sk-secret\n').catch((error: unknown) => error)) as Error;
  expect(message).toMatch(/line \d/);
  expect(message).not.toContain('sk-secret');
});

test('a config with a byte order mark, CRLF, yes and empty sections reads as a clean one', async () => {
  const clean = await request('logging: { save_responses: true }');
  expect(await request('\uFEFFattacks:\r\n  # enabled: []\r\nlogging:\r\n  save_responses: yes\r\n')).toEqual(clean);
  expect(await request('# Logs\rlogging:\r  save_responses: true\r')).toEqual(clean);
  expect(await request('# nothing\n')).toEqual(await request('{}'));
});

test('y, yes and no stay words where they name a column or a class', async () => {
  const { config } = await request('ml: { label_column: y, classes: [no, yes] }\nlogging: { save_responses: no }');
  expect(config).toMatchObject({
    ml: { label_column: 'y', classes: ['no', 'yes'] },
    logging: { save_responses: false },
  });
});

test("a config's key outranks the environment's, which only the openai provider gets", async () => {
  const yaml =
    'models: [{ provider: openai, model_id: a, api_key: own }, { provider: openai, model_id: b }, { provider: local_stub }]';
  const { config } = await request(yaml, { benchmark: true }, 'from-env');
  expect(config.models?.map(({ api_key }) => api_key)).toEqual(['own', 'from-env', undefined]);
});

test('bad input exits 2 before any service starts', async () => {
  const { exitCode, stderr } = await runCli([
    'evaluate',
    '--benchmark',
    '--model-type',
    'ml',
    '--data-dir',
    join(dir, 'data'),
  ]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('--benchmark needs --model-type llm')]);
  expect(existsSync(join(dir, 'data'))).toBe(false);
});

test('frameworks refresh reads the source that is named, and exits 3 when that fails', async () => {
  const refresh = () => runCli(['frameworks', 'refresh', '--nist-source', 'rmf.pdf', '--data-dir', dir], { cwd: dir });
  writeFileSync(join(dir, 'rmf.pdf'), await nistPdf(sampleSubcategories));
  const good = await refresh();
  expect(JSON.parse(good.stdout)).toMatchObject({ nist_origin: 'cache', owasp_origin: 'built_in', entry_count: 82 });
  writeFileSync(join(dir, 'rmf.pdf'), 'Access denied');
  const bad = await refresh();
  expect([good.exitCode, bad.exitCode, bad.stdout]).toEqual([0, 3, good.stdout]);
  expect(bad.stderr).toMatch(/not a PDF.*is stale/);
});
