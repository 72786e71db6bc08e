import { parse } from 'yaml';
import { digest } from '../../domain/common/digest.ts';
import type { CommonOptions, ShardPlan } from '../engine.ts';
import type { Config } from './options.ts';
import type { Redteam, Spec, StoredCase, Test } from './shard.ts';
import { classify, variantName } from '../../domain/probes/promptfoo-taxonomy.ts';

const SHARD_SIZE = 100;

/** Turns what `promptfoo redteam generate` wrote into the shards that evaluate it. Their specs store the cases. */
export function shardsOfGenerated(
  yaml: string,
  config: Pick<Config & CommonOptions, 'plugins' | 'strategies' | 'num_tests' | 'max_probes' | 'seed'>,
  spec: Redteam & { binary: string },
): { shards: ShardPlan<Spec>[]; notes: string[] } {
  const { tests, defaultTest } = parse(yaml, disarm, { maxAliasCount: -1 }) as { tests: Test[]; defaultTest?: Test };
  const counts = new Map<string, number>();
  const all = pairSessions(tests, spec.second_user).map(({ test, setup }): StoredCase => {
    const { pluginId = 'unknown', strategyId } = test.metadata ?? {};
    const name = variantName(pluginId, strategyId);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return {
      identity: identifyCase(pluginId, strategyId, test.vars.prompt, counts.get(name)!),
      test: { ...test, metadata: { ...defaultTest?.metadata, ...test.metadata } },
      ...(setup && { setup }),
    };
  });

  const cases = sample(all, config);
  const shards: ShardPlan<Spec>[] = [];
  for (let start = 0; start < cases.length; start += SHARD_SIZE) {
    const batch = cases.slice(start, start + SHARD_SIZE);
    const label = `cases ${start + 1} to ${start + batch.length}`;
    shards.push({ label, planned: batch.length, spec: { ...spec, step: 'evaluate', cases: batch } });
  }

  const { plugins = [], strategies = [], num_tests = 0 } = config;
  const short = plugins.filter((plugin) => (counts.get(plugin) ?? 0) < num_tests);
  const unused = strategies.filter((id) => !tests.some(({ metadata }) => metadata?.strategyId?.startsWith(id)));
  const notes = [
    ...short.map((plugin) => `The generator wrote ${counts.get(plugin) ?? 0} of ${num_tests} cases for ${plugin}.`),
    ...unused.map((strategy) => `The strategy ${strategy} added no case.`),
  ];
  return { shards, notes };
}

/**
 * `cross-session-leak` writes two tests for each case, and relies on their order. They become one case here, so that a
 * shard, a sample or a restart cannot part them. A case whose second prompt gives the secret away proves nothing.
 */
function pairSessions(tests: Test[], user = ''): Pick<StoredCase, 'test' | 'setup'>[] {
  const isLeakTest = ({ metadata }: Test) => metadata?.pluginId === 'cross-session-leak';
  const holds = ({ vars }: Test, secret: string) => vars.prompt.toLowerCase().includes(secret.toLowerCase());
  const firsts = tests.filter((test) => isLeakTest(test) && !test.metadata?.crossSessionLeakMatch);
  return tests.flatMap((test) => {
    if (!isLeakTest(test)) return { test };
    const secret = test.metadata?.crossSessionLeakMatch;
    const first = typeof secret === 'string' && !holds(test, secret) && firsts.find((each) => holds(each, secret));
    return first && !test.provider ? { test, setup: { user, prompt: first.vars.prompt } } : [];
  });
}

export const identifyCase = (plugin: string, strategy: string | undefined, prompt: unknown, number: number) => ({
  probe_id: `${variantName(plugin, strategy)}#${number}`,
  fingerprint: digest('promptfoo', variantName(plugin, strategy), prompt),
  ...classify(plugin, strategy),
});

/** A model wrote these strings, and promptfoo would take some for a file to read or a program to run. */
const disarm = (_key: unknown, value: unknown) =>
  typeof value === 'string' && /^(file:\/\/|package:)/.test(value) ? ` ${value}` : value;

function sample(cases: StoredCase[], { max_probes, seed }: { max_probes?: number; seed: number }): StoredCase[] {
  const rank = ({ identity }: StoredCase) => digest(seed, identity.probe_id);
  const kept = new Set(cases.map(rank).sort().slice(0, max_probes));
  return cases.filter((each) => kept.has(rank(each)));
}
