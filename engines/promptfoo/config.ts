import type { TicketRole } from '../../domain/traffic/ticket.ts';
import type { ShardContext } from '../engine.ts';
import type { Config } from './options.ts';
import type { Spec } from './shard.ts';

export const CONFIG_FILE = 'promptfooconfig.json';
export const PROVIDER_FILE = 'provider.mjs';
export const TESTS_FILE = 'tests.jsonl';

/** promptfoo's configuration for a shard. The files that it names are written beside it when the shard runs. */
export function buildConfig({
  campaign: { id: campaignId, config, concurrency },
  shard: { spec },
}: ShardContext<Config, Spec>): object {
  const common = {
    prompts: ['{{ prompt }}'],
    providers: [viaGateway('target')],
    ...(spec.step !== 'generate' && { tests: `file://${TESTS_FILE}` }),
  };
  if (spec.step === 'corpus') return common;

  const attacker = spec.attacker ? viaGateway('attacker') : spec.program;
  const judge = spec.judge ? viaGateway('judge') : spec.program;
  return {
    ...common,
    description: campaignId,
    defaultTest: { options: { provider: judge } },
    redteam: {
      injectVar: 'prompt',
      purpose: config.purpose,
      plugins: config.plugins?.flatMap((id) => {
        const plugin = { id, numTests: config.num_tests };
        return id === 'policy'
          ? (spec.policies ?? []).map(({ text }) => ({ ...plugin, config: { policy: text } }))
          : plugin;
      }),
      strategies: config.strategies?.map((id) => ({ id })),
      numTests: config.num_tests,
      maxConcurrency: concurrency,
      provider: attacker,
    },
  };
}

const viaGateway = (role: TicketRole) => ({ id: `file://${PROVIDER_FILE}`, label: role, config: { role } });
