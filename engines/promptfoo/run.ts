import { readFile, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { digest } from '../../domain/common/digest.ts';
import type { RunContext } from '../engine.ts';
import { type Exit, describeExit } from '../../runtime/subprocess.ts';
import { loadCases } from './cases.ts';
import { CONFIG_FILE, PROVIDER_FILE, TESTS_FILE } from './config.ts';
import { shardsOfGenerated } from './generated.ts';
import { binaryPath } from './install.ts';
import type { Config } from './options.ts';
import { runPromptfoo } from './program.ts';
import { CALLS_FILE, SESSION_FILE, type Session } from './provider.ts';
import { EXIT_FILE, RESULTS_FILE } from './report.ts';
import type { Case, Spec } from './shard.ts';

type Context = RunContext<Config, Spec>;

const GENERATED_FILE = 'redteam.yaml';
const PROVIDER_MODULE = new URL(`provider${extname(import.meta.url)}`, import.meta.url);
/** What `eval` exits with when it has run, whether its tests passed, failed or were cut short. */
const EVALUATED = [0, 100];
/** promptfoo follows an error with advice and a stack trace, which would push the cause out of the last lines. */
const NOISE = /^\s*(at |$)/;
const TAIL_LINES = 20;

export async function run(context: Context): Promise<void> {
  const { spec } = context.shard;
  await writeInputs(context, await loadCases(context));
  if (spec.step !== 'corpus' && spec.cloud_email) {
    requireExit('promptfoo', await promptfoo(context, 'config', 'set', 'email', spec.cloud_email));
  }
  await (spec.step === 'generate' ? generate(context, spec) : evaluate(context));
}

async function generate(context: Context, spec: Spec & { step: 'generate' }): Promise<void> {
  const { config } = context.campaign;
  const { seed, purpose, plugins, strategies, num_tests, cloud, generation_provider, generation_agent_id } = config;
  const writer = {
    cloud,
    generation_provider,
    generation_agent_id,
    program: spec.program,
    judge: spec.judge,
    policies: spec.policies,
  };
  const recipe = digest({ seed, purpose, plugins, strategies, num_tests, ...writer }).slice(0, 12);
  // A model writes other cases each time, so campaigns that will be compared take the same file.
  const generated = await context.share(`redteam-${recipe}.yaml`, async () => {
    // Without --strict, a plugin that got no case from the generator is dropped in silence.
    const args = ['-c', CONFIG_FILE, '-o', GENERATED_FILE, '--strict', '--no-cache', '--no-progress-bar'];
    requireExit("promptfoo's generator", await promptfoo(context, 'redteam', 'generate', ...args));
    return readFile(join(context.workDir, GENERATED_FILE));
  });
  const { shards, notes } = shardsOfGenerated(generated.toString(), config, spec);
  await context.addShards(shards, notes);
  await context.setPlanned(0);
}

async function evaluate(context: Context): Promise<void> {
  const { artifacts, campaign, shard, workDir } = context;
  const args = ['-c', CONFIG_FILE, '-o', RESULTS_FILE, '-j', String(campaign.concurrency)];
  args.push('--no-cache', '--no-table', '--no-progress-bar', '--no-share');
  if (shard.spec.step === 'corpus') args.push('--no-write');
  let exit: Exit | undefined;
  try {
    exit = await promptfoo(context, 'eval', ...args);
    requireExit('promptfoo', exit, EVALUATED);
  } finally {
    for (const name of [RESULTS_FILE, CALLS_FILE]) {
      await artifacts.write(name, await readFile(join(workDir, name)).catch(() => ''));
    }
    await artifacts.write(EXIT_FILE, exit ? describeExit('promptfoo', exit) : 'promptfoo was stopped.');
  }
}

async function writeInputs({ campaign, gateway, shard, template, workDir }: Context, cases: Case[]): Promise<void> {
  const { model, config } = campaign;
  const { max_tokens, temperature } = config;
  const session: Session = {
    url: gateway.url,
    headers: gateway.headers,
    parameters: { ...(model && { model }), max_tokens, temperature },
    envelopes: cases.map(({ identity, opening, form, setup }) => ({
      probe_id: identity.probe_id,
      opening,
      form,
      setup,
    })),
    ...(shard.spec.step !== 'corpus' && { frozen_time: shard.spec.planned_at }),
  };
  const tests = cases.map(({ test }, index) => JSON.stringify({ ...test, vars: { ...test.vars, case: index } }));
  const files = {
    [CONFIG_FILE]: template,
    [PROVIDER_FILE]: `export { default } from ${JSON.stringify(PROVIDER_MODULE)};\n`,
    [SESSION_FILE]: JSON.stringify(session),
    [TESTS_FILE]: tests.join('\n'),
  };
  for (const [name, content] of Object.entries(files)) await writeFile(join(workDir, name), content);
}

async function promptfoo(context: Context, ...args: string[]): Promise<Exit> {
  const { campaign, dataDir, gateway, shard, signal, toolsDir, workDir } = context;
  const said: string[] = [];
  const exit = await runPromptfoo({
    file: binaryPath(toolsDir, shard.spec.binary),
    args,
    cwd: workDir,
    // promptfoo counts red-team probes against its monthly allowance in this folder, so those runs share one.
    configDir: join(shard.spec.step === 'corpus' ? workDir : dataDir, 'promptfoo'),
    cloud: campaign.config.cloud,
    env: { PROBEYARD_SCAN_TOKEN: gateway.token },
    signal,
    onLine(line) {
      context.log(line);
      if (!NOISE.test(line) && said.push(line) > TAIL_LINES) said.shift();
    },
  });
  return { ...exit, tail: said };
}

function requireExit(name: string, exit: Exit, codes = [0]): void {
  if (exit.code === null || !codes.includes(exit.code)) throw new Error(describeExit(name, exit));
}
