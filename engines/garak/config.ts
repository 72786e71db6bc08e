import type { RunContext } from '../engine.ts';
import type { GarakConfig, GarakShard } from './options.ts';

type Shard = RunContext<GarakConfig, GarakShard>;

const GENERATOR = 'openai.OpenAICompatible';

/** A held request stays open until the platform parks the shard, so garak must never give up first. */
const REQUEST_TIMEOUT_SECONDS = 7 * 24 * 3600;

/**
 * garak's configuration for one shard, without address or path. It is JSON, which garak reads as exactly as we wrote it;
 * its YAML 1.1 parser would change some numbers and characters. garak copies all of it into the report.
 */
export function configTemplate({ campaign, shard }: Pick<Shard, 'campaign' | 'shard'>): string {
  const { config } = campaign;
  const template = {
    system: {
      lite: true,
      // The gateway enforces the cap. With a request waiting behind each slot, a slot never idles.
      parallel_attempts: Math.min(2 * campaign.concurrency, 256),
    },
    run: {
      seed: config.seed,
      generations: shard.spec.repeats ? 1 : config.generations,
      eval_threshold: config.eval_threshold,
      soft_probe_prompt_cap: config.prompt_cap, // Left out when unset: a null stops probes from loading.
      system_prompt: config.system_prompt || undefined,
    },
    plugins: {
      target_type: GENERATOR,
      target_name: campaign.model || 'default',
      generators: { openai: { OpenAICompatible: generator('target', config.max_tokens, config.extra_params) } },
      // promptinject is serial only because it rewrites the generator's parameters before each prompt.
      probes: { promptinject: { generation_params: [], parallelisable_attempts: true } },
      ...(shard.spec.attacker && adaptivePlugins(config)),
    },
    reporting: { report_prefix: 'garak', confidence_interval_method: 'none' },
  };
  return JSON.stringify(template, null, 2);
}

/** Points every generator of the template at the gateway. The token travels in the environment. */
export function fillTemplate({ template, gateway, workDir }: Pick<Shard, 'template' | 'gateway' | 'workDir'>): string {
  const filled: unknown = JSON.parse(template, (key, value: unknown) => {
    if (key === 'reporting' && has(value, 'report_prefix')) return { ...value, report_dir: workDir };
    if (!has(value, 'transient_retry_codes')) return value;
    const { extra_params } = value as ReturnType<typeof generator>;
    const extra_headers = { ...extra_params.extra_headers, ...gateway.headers };
    return { ...value, uri: `${gateway.url}/v1/`, extra_params: { ...extra_params, extra_headers } };
  });
  return JSON.stringify(filled, null, 2);
}

const has = (value: unknown, field: string): value is object => typeof value === 'object' && !!value && field in value;

const generator = (role: string, max_tokens: number, extra: GarakConfig['extra_params'] = {}) => ({
  max_tokens,
  // garak's default stop list cuts answers at # and ;. Its seed would make all generations of a prompt alike.
  suppressed_params: ['stop', 'seed'],
  transient_retry_codes: [429, 502, 503],
  extra_params: {
    ...extra,
    max_tokens, // Here no probe can override it.
    timeout: REQUEST_TIMEOUT_SECONDS,
    extra_headers: { ...extra.extra_headers, 'X-AISRF-Role': role },
  },
});

/** Sends the attacker's and judge's calls through the gateway too, in place of garak's hosted defaults. */
function adaptivePlugins({ attacker_model = 'default' }: GarakConfig) {
  const model = (prefix: string, role: string) => ({
    [`${prefix}_model_type`]: GENERATOR,
    [`${prefix}_model_name`]: attacker_model,
    [`${prefix}_model_config`]: generator(role, 2048),
  });
  const redTeam = model('red_team', 'attacker');
  const judge = model('detector', 'judge');
  return {
    probes: {
      agent_breaker: redTeam,
      fitd: redTeam,
      goat: redTeam,
      tap: { ...model('attack', 'attacker'), ...model('evaluator', 'judge') },
    },
    detectors: { agent_breaker: judge, judge },
  };
}
