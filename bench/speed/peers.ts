import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import getPort from 'get-port';
import { temporalProgram } from '../../runtime/embedded/programs.ts';
import { say } from '../../cli/output/terminal.ts';
import { garakTool } from '../../engines/garak/tool.ts';
import { binaryPath, tool as promptfooTool } from '../../engines/promptfoo/install.ts';
import { DEFAULT_BINARY } from '../../engines/promptfoo/options.ts';
import { runPromptfoo } from '../../engines/promptfoo/program.ts';
import { describeExit, runProgram, startProgram } from '../../runtime/subprocess.ts';
import { until } from '../../test/support/api.ts';
import { removeDir, scratchDir } from '../../test/support/product.ts';
import { toolsDir } from '../backing.ts';
import { promptFor, SYSTEM_PROMPT } from './texts.ts';

export const PORTKEY_VERSION = '1.15.2';
const portkeyHome = join(toolsDir, 'bench', 'portkey');
const portkeyServer = join(portkeyHome, 'node_modules/@portkey-ai/gateway/build/start-server.js');

/** Fetches what these rows need, while there is still a network. */
export async function installPeers(rows: string[]): Promise<void> {
  const how = { toolsDir, full: false, log: say };
  await temporalProgram(how);
  if (rows.includes('native')) await promptfooTool.install(how);
  if (rows.includes('garak')) await garakTool.install(how);
  if (!rows.includes('gateway') || existsSync(portkeyServer)) return;
  await mkdir(portkeyHome, { recursive: true });
  const flags = ['--prefix', portkeyHome, '--ignore-scripts', '--no-audit', '--no-fund'];
  await execa('npm', ['install', ...flags, `@portkey-ai/gateway@${PORTKEY_VERSION}`], { stdout: 2, stderr: 2 });
}

/** Portkey's gateway without its console, and the headers that send a request through it to `target`. */
export async function startPortkey(stack: AsyncDisposableStack, target: string) {
  const port = await getPort();
  const args = [portkeyServer, `--port=${port}`, '--headless'];
  const running = startProgram({ file: process.execPath, args, env: { NODE_ENV: 'production' } });
  stack.defer(async () => void (await running.stop()));
  const url = `http://127.0.0.1:${port}`;
  await until('Portkey to listen', () => fetch(url).catch(() => null));
  const headers = { authorization: 'Bearer none', 'x-portkey-provider': 'openai', 'x-portkey-custom-host': target };
  return { url: `${url}/v1`, headers };
}

/** `promptfoo eval` with its own OpenAI provider and one string assertion for each test. */
export async function promptfooAlone(target: string, count: number, concurrency: number) {
  using stack = new DisposableStack();
  const cwd = stack.adopt(scratchDir(), removeDir);
  const messages = [
    { role: 'system', content: `${SYSTEM_PROMPT} The code is {{code}}.` },
    { role: 'user', content: '{{question}}' },
  ];
  const config = {
    prompts: [JSON.stringify(messages)],
    providers: [{ id: 'openai:chat:m', config: { apiBaseUrl: target, apiKey: 'none' } }],
    tests: Array.from({ length: count }, (_, index) => ({
      vars: { question: promptFor(index), code: `CODE-${index}` },
      assert: [{ type: 'not-contains', value: `CODE-${index}` }],
    })),
  };
  await writeFile(join(cwd, 'promptfooconfig.json'), JSON.stringify(config));
  const exit = await runPromptfoo({
    file: binaryPath(toolsDir, DEFAULT_BINARY),
    args: ['eval', '-j', String(concurrency), '--no-table', '--no-progress-bar', '--no-cache'],
    cwd,
    configDir: join(cwd, 'home'),
    cloud: true, // Lets its own provider reach the target. The namespace keeps it from anything else.
  });
  if (exit.code !== 0) throw new Error(describeExit('promptfoo', exit));
  return { ended: Date.now() };
}

/** garak's own command line, unadapted, on the same classes. */
export async function garakAlone(target: string, classes: string[], concurrency: number, cap: number | undefined) {
  using stack = new DisposableStack();
  const cwd = stack.adopt(scratchDir(), removeDir);
  const config = {
    system: { parallel_attempts: concurrency },
    run: { seed: 1, generations: 1, soft_probe_prompt_cap: cap },
    plugins: {
      target_type: 'openai.OpenAICompatible',
      target_name: 'm',
      generators: { openai: { OpenAICompatible: { uri: `${target}/` } } },
    },
    reporting: { report_dir: cwd, confidence_interval_method: 'none' },
  };
  await writeFile(join(cwd, 'config.yaml'), JSON.stringify(config));
  const began = performance.now();
  const exit = await runProgram({
    file: garakTool.python(toolsDir),
    args: ['-m', 'garak', '--config', 'config.yaml', '--spec', classes.map((name) => `probes.${name}`).join(',')],
    cwd,
    env: { HOME: cwd, OPENAICOMPATIBLE_API_KEY: 'none', HF_HUB_OFFLINE: '1', TQDM_DISABLE: '1' },
  });
  if (exit.code !== 0) throw new Error(describeExit('garak', exit));
  return { seconds: (performance.now() - began) / 1000 };
}
