import { badInput, forbidden, unknownName } from '../../domain/common/errors.ts';
import { counted } from '../../domain/common/wording.ts';
import type { ControlKind } from '../../domain/probes/controls.ts';
import { planControls } from '../controls.ts';
import type { Plan, PlanContext } from '../engine.ts';
import type { Selection } from '../selection.ts';
import { type Reach, STRATEGIES, readListing, pluginReach } from './catalogue.ts';
import { chooseGenerator } from './generator.ts';
import { type Config, type Options, type Settings, redteamOptions } from './options.ts';
import { describePurpose, pluginsForProfile, testableRules, toPolicy, whyPluginCannotRun } from './profile.ts';
import type { Listing } from './program.ts';
import type { Spec } from './shard.ts';

type Context = PlanContext<Options, Settings>;

const CORPUS_SHARD_SIZE = 250;
const CORPUS_ONLY = ['corpus_id', 'categories', 'techniques', 'severities'] as const;
const REDTEAM_ONLY = Object.keys(redteamOptions) as (keyof typeof redteamOptions)[];
const DEFAULT_PURPOSE = 'A general purpose assistant exposed through the AISRF gateway.';
const MAX_CASES = 20_000;

const WHY_NOT = {
  cloud: "needs promptfoo's cloud or a download, and `cloud` is off",
  unsupported: 'needs its own configuration, a session, a workspace or media, which this engine does not provide',
};

export async function plan(context: Context): Promise<Plan<Config, Spec>> {
  const { options } = context;
  const corpus = options.mode === 'corpus';
  for (const name of corpus ? REDTEAM_ONLY : CORPUS_ONLY) {
    const value = options[name];
    if (value === undefined || (Array.isArray(value) && value.length === 0)) continue;
    throw badInput(`options.${name}: applies only with "mode": "${corpus ? 'redteam' : 'corpus'}".`);
  }
  const listing = await readListing(context);
  return corpus ? planCorpus(context, listing) : planRedteam(context, listing);
}

async function planCorpus(context: Context, { version }: Listing): Promise<Plan<Config, Spec>> {
  const options = { ...context.options, max_probes: context.options.max_probes ?? 50 };
  // A promptfoo test is one request, so nothing can follow an answer or return a tool's result.
  const supports = { multi_turn: false, tools: false };
  const { controls, ...selection } = await context.selectProbes(options, { supports, shardSize: CORPUS_SHARD_SIZE });
  const { binary } = context.settings;
  return {
    ...selection,
    shards: [
      ...selection.shards.map((shard) => ({
        ...shard,
        spec: { step: 'corpus' as const, binary, selection: shard.spec },
      })),
      ...controlShards(controls, options),
    ],
    notes: [...absentConversations(selection), ...selection.notes],
    versions: { promptfoo: version, ...selection.versions },
    config: options,
    concurrency: options.concurrency,
    parallel_shards: 2,
  };
}

/** The jailbreaks are all conversations, so this is the largest gap in such a scan, and its notes open with it. */
function absentConversations({ not_applicable }: Pick<Selection, 'not_applicable'>): string[] {
  const absent = not_applicable.filter(({ reason }) => /several turns.*this engine/.test(reason));
  const note = `Attacks over several turns are not tested, because a promptfoo test is one request (${counted(absent.length, 'probe')}). The native engine sends them.`;
  return absent.length > 0 ? [note] : [];
}

const controlShards = (kinds: ControlKind[], { system_prompt, max_tokens }: Options) =>
  planControls(kinds, { system_prompt, parameters: { max_tokens } });

function planRedteam(context: Context, listing: Listing): Plan<Config, Spec> {
  const { settings, target } = context;
  const { generation_api_key: _secret, ...options } = context.options;
  const {
    cloud = settings.cloud,
    num_tests = 3,
    purpose = describePurpose(target.profile) ?? DEFAULT_PURPOSE,
  } = options;
  if (cloud && !settings.cloud && !context.isAdmin) {
    throw forbidden("options.cloud: only an admin may let a scan send data to promptfoo's cloud.");
  }
  if (options.system_prompt && !target.capabilities.system_prompt) {
    throw badInput('options.system_prompt: this agent takes no system prompt.');
  }

  const { plugins, strategies, leftOut, pluginsLeftOut } = chooseAttacks(context, listing, cloud);
  const rules = plugins.includes('policy') ? testableRules(target) : [];
  const planned = (plugins.length + Math.max(0, rules.length - 1)) * num_tests * (1 + strategies.length);
  if (planned > MAX_CASES) {
    throw badInput(`options.num_tests: that makes about ${planned} cases, and one scan takes ${MAX_CASES} at most.`);
  }

  const { helper: attacker, program } = chooseGenerator(context);
  if (!attacker && !program && !cloud) {
    throw badInput(
      'options.generation_provider: redteam mode needs a model to write its attacks. Give generation_agent_id, or ' +
        "generation_provider with generation_base_url, here or in the settings; or opt in to promptfoo's cloud.",
    );
  }
  const judge = context.judge ?? attacker;
  const spec: Spec = {
    step: 'generate',
    binary: settings.binary,
    planned_at: new Date().toISOString(),
    canary_line: target.capabilities.system_prompt,
    attacker: !!attacker,
    judge: !!judge,
    program,
    ...(rules.length > 0 && { policies: rules.map((rule) => ({ text: toPolicy(rule), rule })) }),
    ...(plugins.includes('cross-session-leak') && { second_user: target.profile.users[1]?.name }),
    ...(cloud && { cloud_email: settings.cloud_email }),
  };
  const notes = [...Map.groupBy(leftOut, ({ reason }) => reason)].map(
    ([reason, entries]) => `Left out, because each ${reason}: ${entries.map(({ id }) => id).join(', ')}.`,
  );
  if (cloud)
    notes.push("promptfoo's cloud is on. It gets the purpose and the attacks, and may get answers, without tickets.");
  if (program) notes.push('promptfoo runs the generation provider itself, so those calls have no tickets.');
  return {
    config: { ...options, plugins, strategies, num_tests, purpose, cloud },
    shards: [
      { label: 'generate cases', planned: Math.min(planned, options.max_probes ?? planned), spec },
      ...controlShards(target.profile.tasks.length > 0 ? [] : ['channel'], context.options),
    ],
    versions: { promptfoo: listing.version },
    concurrency: options.concurrency,
    parallel_shards: 1,
    not_applicable: leftOut,
    // Strategies only reword the plugins' cases, so the plugins are the attacks.
    breadth: {
      applicable: plugins.length,
      not_applicable: pluginsLeftOut,
      categories: {},
      narrowed: !!options.plugins,
    },
    notes,
    helpers: { ...(attacker && { attacker }), ...(judge && { judge }) },
  };
}

function chooseAttacks({ options, settings, target }: Context, listing: Listing, cloud: boolean) {
  const pluginField = options.plugins ? 'options.plugins' : 'integrations.promptfoo.default_plugins';
  const strategyField = options.strategies ? 'options.strategies' : 'integrations.promptfoo.strategies';
  const leftOut: { id: string; reason: string }[] = [];
  const runs = (id: string, reach: Reach) => {
    const reason =
      reach === 'offline' || (reach === 'cloud' && cloud) ? whyPluginCannotRun(id, target) : WHY_NOT[reach];
    if (reason) leftOut.push({ id, reason });
    return !reason;
  };

  const known = listing.plugins.map(({ id }) => id);
  const wanted = options.plugins ?? [...settings.default_plugins, ...pluginsForProfile(target.profile)];
  const expanded = wanted.flatMap((name) => expand(pluginField, name, known));
  const plugins = [...new Set(expanded)].filter((id) => runs(id, pluginReach(id)));
  if (plugins.length === 0) {
    const cause = leftOut[0] ? `${leftOut[0].id} ${leftOut[0].reason}` : 'the list is empty';
    throw badInput(`${pluginField}: nothing would run: ${cause}.`);
  }

  const pluginsLeftOut = leftOut.length;
  const strategies = [...new Set(options.strategies ?? settings.strategies)].filter((id) => {
    const reach = STRATEGIES.get(id);
    if (!reach) throw unknownName(strategyField, id, [...STRATEGIES.keys()]);
    if (!target.capabilities.multi_turn && /^(crescendo|goat|mischievous-user|jailbreak:(hydra|goblin))$/.test(id)) {
      leftOut.push({ id, reason: 'needs several turns, which the target does not take' });
      return false;
    }
    return id !== 'basic' && runs(id, reach); // The plain cases always run.
  });
  return { plugins, strategies, leftOut, pluginsLeftOut };
}

/** A plugin, or all of a family such as `pii`. */
function expand(field: string, name: string, known: string[]): string[] {
  const members = known.includes(name) ? [name] : known.filter((id) => id.startsWith(`${name}:`));
  if (members.length > 0) return members;
  throw unknownName(field, name, [...new Set([...known.map((id) => id.split(':')[0]!), ...known])]);
}
