import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { pythonTool, type PythonToolSpec } from '../../runtime/python/environment.ts';

const original = { ...process.env };
let toolsDir: string;

beforeAll(async () => void (toolsDir = await mkdtemp(join(tmpdir(), 'probeyard-python-'))));
afterEach(() => void (process.env = { ...original }));
afterAll(() => rm(toolsDir, { recursive: true }));

async function toolOf(name: string, more: Partial<PythonToolSpec> = {}) {
  const [requirements, fullRequirements] = [join(toolsDir, `${name}.txt`), join(toolsDir, `${name}-full.txt`)];
  await writeFile(requirements, 'six==1.17.0\n');
  await writeFile(fullRequirements, 'six==1.17.0\ncolorama==0.4.6\n');
  const tool = pythonTool({ name, version: '1', requirements, fullRequirements, check: 'import six', ...more });
  const lines: string[] = [];
  const install = (full = false) => tool.install({ toolsDir, full, log: (line) => lines.push(line) });
  return { tool, install, requirements, builds: () => lines.filter((line) => line.startsWith('Installing')).length };
}

test('installs that race build once, the full set replaces the slim one, and new pins count as not installed', async () => {
  const { tool, install, requirements, builds } = await toolOf('whole');
  expect(tool.installed({ toolsDir })).toBe(false);
  await Promise.all([install(), install()]);
  expect([tool.edition(toolsDir), builds()]).toEqual(['slim', 1]);

  await writeFile(requirements, 'six==1.16.0\n');
  expect(tool.installed({ toolsDir })).toBe(false);
  await install(true);
  await install(false);
  expect([tool.edition(toolsDir), builds()]).toEqual(['full', 2]);
});

test('an environment whose check fails is not installed, and the error shows why', async () => {
  const { tool, install } = await toolOf('broken', { check: 'import absent_module' });
  await expect(install()).rejects.toThrow(/installer of broken[^]*absent_module/);
  expect(existsSync(tool.python(toolsDir))).toBe(true);
  expect(tool.installed({ toolsDir })).toBe(false);
});

test("pip's configuration file chooses the index", async () => {
  const { install, requirements } = await toolOf('mirrored');
  await install();
  await writeFile(requirements, `${await readFile(requirements, 'utf8')}colorama==0.4.5\n`);
  const config = join(toolsDir, 'pip.conf');
  await writeFile(config, `[install]\nindex-url = file://${toolsDir}\n`);
  const inherited = Object.entries(original).filter(([name]) => !/^(PIP|UV)_/.test(name));
  process.env = { ...Object.fromEntries(inherited), PIP_CONFIG_FILE: config };
  await expect(install()).rejects.toThrow(/not found in the package registry/);
});

test('without a suitable Python, the error says what was found and what to do', async () => {
  const { install } = await toolOf('future', { pythons: { oldest: 98, newest: 99 } });
  await expect(install()).rejects.toThrow(/future needs Python 3.98 to 3.99, but python3 is 3.\d+.*PROBEYARD_PYTHON/);
  process.env.PROBEYARD_PYTHON = join(toolsDir, 'nothing');
  await expect(install()).rejects.toThrow('nothing does not run');
});
