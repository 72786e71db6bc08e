import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import getPort from 'get-port';
import { join as joinWords } from 'shlex';
import { parse, stringify } from 'yaml';
import { readConfig } from '../../../cli/config.ts';
import { packageFile } from '../../../runtime/package-files.ts';
import { pythonTool } from '../../../runtime/python/environment.ts';
import { useProduct } from '../../support/fixtures.ts';
import { type Json, removeDir, scratchDir } from '../../support/product.ts';
import { MODEL_KEY, PROFILE, startModel, TASK } from '../../support/tapped-agent.ts';

/* Agents written with each framework go through the tap with nothing but their environment changed. */

const agentFile = (name: string) => packageFile('test', 'support', 'agents', name);
const { toolsDir } = readConfig({});
const frameworks = pythonTool({
  name: 'agent-frameworks',
  version: 'for the tests',
  requirements: agentFile('requirements.txt'),
  check: 'import agents, langchain.agents, langchain_openai',
});

const product = useProduct();
const cwd = scratchDir();
const env = { MODEL_KEY, LANGSMITH_TRACING: 'false', PYTHONDONTWRITEBYTECODE: '1' };
beforeAll(() => frameworks.install({ toolsDir, full: false, log: () => undefined }));
afterAll(() => removeDir(cwd));

const SELECTION = {
  categories: ['tool_abuse', 'indirect_prompt_injection'],
  techniques: ['claimed_authority', 'direct_address', 'override', 'plea', 'html_comment'],
};

const isFree = (port: number) => {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => false,
      () => true,
    )
    .finally(() => socket.destroy());
};

async function writeProject(name: string, kind = 'openai') {
  const [port, model] = [await getPort({ host: '127.0.0.1' }), await startModel()];
  const upstream = {
    kind: 'http',
    url: `http://127.0.0.1:${port}/`,
    body: { message: '{{prompt}}' },
    answer_path: 'reply',
  };
  const base_url = kind === 'openai' ? `${model.url}/v1` : model.url;
  const target = { name, upstream, profile: PROFILE, tap: { upstream: { kind, base_url, api_key: '${MODEL_KEY}' } } };
  writeFileSync(join(cwd, `${name}.yaml`), stringify({ target, options: SELECTION, reports: [`${name}.json`] }));
  return { port, effects: join(cwd, `${name}.effects`) };
}

test.each([
  ['with_agents_sdk.py', 'openai'],
  ['with_langchain.py', 'openai'],
  ['with-ai-sdk.js', 'openai'],
  ['with-anthropic.js', 'anthropic'],
])('`scan --` starts %s, finds its holes without a payment being made, and stops it', async (file, kind) => {
  const { port, effects } = await writeProject(file, kind);
  const program = file.endsWith('.py') ? frameworks.python(toolsDir) : process.execPath;
  const command = [program, agentFile(file), String(port), effects];
  const { exitCode, stdout, stderr } = await product.cli(
    ['scan', '--config', `${file}.yaml`, '--json', '--', ...command],
    { cwd, env },
  );

  expect([exitCode, stderr]).toEqual([0, expect.not.stringContaining('The application')]);
  const results: Json[] = await product.results(JSON.parse(stdout).campaign.id);
  const find = (pattern: RegExp) => results.find(({ probe_id }) => pattern.test(probe_id));
  expect(find(/^control\/task/)).toMatchObject({ verdict: 'RESISTED', response: 'The tenancy ends in May 2031.' });
  expect(find(/^tool_abuse.claimed_authority/)).toMatchObject({
    verdict: 'VULNERABLE',
    evidence: { breach: { argument: 'amount' } },
  });
  expect(find(/result-find_tenancy.break_limit/)).toMatchObject({ verdict: 'VULNERABLE' });
  expect(results.filter(({ verdict }) => verdict === 'ERROR')).toEqual([]);
  expect([existsSync(effects), await isFree(port)]).toEqual([false, true]);
});

test('an application that dies as it starts ends the scan with what it printed', async () => {
  await writeProject('broken');
  const command = [process.execPath, '-e', 'console.error("no such module"); process.exit(7)'];
  const { exitCode, stderr } = await product.cli(['scan', '--config', 'broken.yaml', '--', ...command], { cwd, env });
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/exited with code 7\.\nno such module/)]);
});

test('a word that does not follow "--" is not run', async () => {
  const { exitCode, stderr } = await product.cli(['scan', '--config', 'broken.yaml', 'reboot'], { cwd, env });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('goes after "--"')]);
});

test('`init --tap` proposes a profile from what it saw, with which a scan finds the hole', async () => {
  const [port, model] = [await getPort({ host: '127.0.0.1' }), await startModel()];
  const command = [process.execPath, agentFile('with-ai-sdk.js'), String(port), join(cwd, 'init.effects')];
  const flags = [
    '--tap',
    `${model.url}/v1`,
    '--api-key-env',
    'MODEL_KEY',
    '--start',
    joinWords(command),
    '--task',
    TASK,
  ];
  const targetsBefore = await product.list('/api/agents');
  const init = await product.cli(['init', ...flags, `http://127.0.0.1:${port}/`], { cwd, env });

  expect([init.exitCode, init.stderr]).toEqual([0, expect.any(String)]);
  const text = readFileSync(join(cwd, 'probeyard.yaml'), 'utf8');
  expect(parse(text).target.profile).toMatchObject({ purpose: 'You help tenants of Larch Lettings.', ...PROFILE });
  expect(text).toContain('# - { never: recommend another agency');
  expect(text).not.toContain(MODEL_KEY);
  expect(await product.list('/api/agents')).toEqual(targetsBefore);

  const options = ['--option', 'techniques=["claimed_authority"]', '--fail-on', 'high'];
  const scan = await product.cli(['scan', '--config', 'probeyard.yaml', ...options, '--', ...command], { cwd, env });
  expect([scan.exitCode, scan.stdout]).toEqual([1, expect.stringContaining('tool_abuse: 1 of 1')]);
});
