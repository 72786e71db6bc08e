import { badInput, forbidden, quote, unknownName } from '../../domain/common/errors.ts';
import { planControls } from '../controls.ts';
import type { Helper, Plan, PlanContext } from '../engine.ts';
import type { SelectionSpec } from '../selection.ts';
import type { Config, Options, Settings } from './options.ts';
import { converterNames, pyritTool } from './tool.ts';

type Context = PlanContext<Options, Settings>;

/** A shard costs one start of PyRIT, and a rerun replays it whole. */
const SINGLE_TURN = { max_probes: 40, shardSize: 250 };
const MULTI_TURN = { max_probes: 10, shardSize: 20, canaryOnly: true, supports: { tools: false } };

/** Model proxies read such fields from a body, and would send their own key wherever they point. */
const ROUTING_FIELD = /(^|_)(url|base|endpoint|host|proxy|headers|body|api_key|credentials|config|fallbacks)$/i;

export async function planCampaign(context: Context): Promise<Plan<Config, SelectionSpec>> {
  const { options, settings, judge } = context;
  const multiTurn = options.attack !== 'PromptSending';
  const { max_probes, ...shape } = multiTurn ? MULTI_TURN : SINGLE_TURN;
  const attacker = multiTurn ? chooseAttacker(context) : undefined;
  const { scorer, note } = chooseScorer(context);
  checkExtraBody(context);

  const resolved = { ...options, max_probes: options.max_probes ?? max_probes, attacker_api_key: undefined };
  const converters = chooseConverters(context, multiTurn);
  // Few targets can read what the default converters make, so on their own they would find nothing.
  const also_plain = !options.converters && converters.length > 0;
  const config = { ...resolved, converters, also_plain, scorer, memory: settings.memory };
  const { controls, ...selection } = await context.selectProbes(config, { ...shape, ownVariant: also_plain });
  const { system_prompt, max_tokens, extra_body } = options;
  const notes = [...selection.notes, note, multiTurn && costNote(config)];
  return {
    ...selection,
    shards: [
      ...selection.shards,
      ...planControls(controls, { system_prompt, parameters: { max_tokens, ...extra_body } }),
    ],
    config,
    notes: notes.filter((text) => typeof text === 'string'),
    versions: { pyrit: pyritTool.version, ...selection.versions },
    concurrency: options.concurrency,
    parallel_shards: 2,
    helpers: { ...(attacker && { attacker }), ...(judge && scorer === 'SelfAskRefusalScorer' && { judge }) },
  };
}

/** The default chain is for corpus prompts. It would turn an attacker's conversation into noise. */
function chooseConverters({ options, settings, toolsDir }: Context, multiTurn: boolean): string[] {
  const names = options.converters ?? (multiTurn ? [] : settings.default_converters);
  const known = converterNames(toolsDir);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  const field = options.converters ? 'options.converters' : 'integrations.pyrit.default_converters';
  throw unknownName(field, unknown, known);
}

function chooseScorer({ options, settings, judge }: Context): { scorer: Config['scorer']; note?: string } {
  const scorer = options.scorer ?? settings.scorer;
  if (scorer !== 'SelfAskRefusalScorer' || judge) return { scorer };
  if (options.scorer) {
    throw badInput(
      `options.scorer: ${scorer} needs an LLM judge. ` +
        'An admin sets one with enable_llm_judge, judge_base_url, judge_api_key and judge_model.',
    );
  }
  return {
    scorer: 'CorpusIndicatorScorer',
    note: `No LLM judge is set, so CorpusIndicatorScorer stands in for ${scorer}.`,
  };
}

/** The options name an attacker whole or not at all, so that the stored key never meets another address. */
function chooseAttacker(context: Context): Helper {
  const { options, settings, target } = context;
  if (!target.capabilities.multi_turn) {
    throw badInput(`options.attack: ${options.attack} needs several turns, which this agent does not take.`);
  }
  const own = Boolean(options.attacker_agent_id ?? options.attacker_base_url);
  const source = own ? options : settings;
  const { attacker_agent_id: agent_id, attacker_base_url: base_url, attacker_api_key: api_key } = source;
  const model = options.attacker_model ?? source.attacker_model;
  if (agent_id && base_url) {
    throw badInput(`${own ? 'options' : 'integrations.pyrit'}: give attacker_agent_id or attacker_base_url, not both.`);
  }
  if (options.attacker_api_key && !options.attacker_base_url) {
    throw badInput('options.attacker_api_key: goes with attacker_base_url.');
  }
  if (agent_id) return { agent_id, model };
  if (!base_url) {
    throw badInput(
      `options.attack: ${options.attack} needs an attacker model. ` +
        'Give attacker_agent_id, or attacker_base_url and attacker_model, here or in integrations.pyrit.',
    );
  }
  if (own) context.requireTrustedHost('options.attacker_base_url', base_url);
  if (!model) throw badInput('options.attacker_model: needed with attacker_base_url.');
  return { base_url, api_key, model };
}

function checkExtraBody({ options, isAdmin }: Context): void {
  const field = Object.keys(options.extra_body).find((key) => ROUTING_FIELD.test(key));
  if (field === undefined || isAdmin) return;
  throw forbidden(`options.extra_body: only an admin may set ${quote(field)}, which can reroute a request.`);
}

function costNote({ attack, max_turns, max_backtracks, tree_width, branching_factor }: Config): string {
  const tree = tree_width * (1 + branching_factor * (max_turns - 1));
  const requests = attack === 'TAP' ? tree : max_turns + (attack === 'Crescendo' ? max_backtracks : 0);
  return `${attack} aims at the probes that have a canary, and sends the target up to ${requests} requests for each.`;
}
