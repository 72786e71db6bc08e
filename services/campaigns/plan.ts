import { randomInt } from 'node:crypto';
import type { z } from 'zod';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import type { Database } from '../../db/core/database.ts';
import { getCorpus } from '../../db/probes/corpora.ts';
import { type Priority, readPriority } from '../../db/probes/priority.ts';
import { countedSeverities, type FailFast, failFastSchema } from '../../domain/results/gate/fail-fast.ts';
import { gateRulesSchema } from '../../domain/results/gate/rules.ts';
import { MAX_AUTO_CONCURRENCY } from '../../domain/traffic/auto-concurrency.ts';
import type { SelectionSpec } from '../../engines/selection.ts';
import { type Target, FALLBACK_MODEL } from '../../domain/targets/target.ts';
import { type Budget, type CampaignInput, commonOptions } from '../../domain/campaigns/campaign.ts';
import { allowingAuto } from '../../domain/campaigns/request-options.ts';
import { governanceOptionsSchema } from '../../domain/compliance/options.ts';
import { badInput, forbidden, parse, Problem, quote } from '../../domain/common/errors.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { EMPTY_PROFILE } from '../../domain/profile/profile.ts';
import { distinguishesUsers } from '../../domain/targets/users.ts';
import { planProfileControls } from '../../engines/controls.ts';
import type { Engine, Plan } from '../../engines/engine.ts';
import { resolveCapabilities, getTarget } from '../targets/targets.ts';
import { planSelection } from '../probes/select.ts';
import { engineNamed, engineHost, requireEnabled, requireInstalled } from '../settings/engines.ts';
import { configuredJudge, trustedOrigins } from '../targets/helper-models.ts';
import type { Services } from '../services.ts';
import { readSettings, type Settings } from '../settings/settings.ts';

const TOOL_TIMEOUT_SECONDS = 3600;
/** The built-in engine starts no program that could hang, and each request has a timeout of its own. */
const BUILT_IN_TIMEOUT_SECONDS = 7 * 86_400;
const NOTHING = { system_prompt: false, tools: false, documents: false, multi_turn: false };

export type CampaignRequest = Omit<CampaignInput, 'name' | 'auto_start'>;

/** A campaign that has passed every check, and has not been stored. */
export interface PlannedCampaign {
  engine: Engine;
  target: Target | null;
  model: string;
  options: Record<string, unknown> & { seed: number };
  budget: Budget;
  baseline_id: string | null;
  plan: Plan<unknown, unknown>;
  settings: Settings;
  auto_concurrency?: boolean;
  /** Some of the stored probes that it sends, by which its size is estimated. */
  sample?: SelectionSpec;
}

export const sharedOptions = {
  ...commonOptions,
  governance: governanceOptionsSchema.optional().describe('Inputs for the risk score and the compliance evidence.'),
  fail_fast: failFastSchema
    .optional()
    .describe('`{fail_on, waivers}` of a gate. The scan stops once that cannot pass.'),
};
type SharedOptions = z.output<z.ZodObject<typeof sharedOptions>> & Record<string, unknown>;

/** The option by which an engine caps its open requests. garak's has garak's own name. */
const concurrencyField = ({ options, targetless }: Engine) =>
  ['concurrency', 'parallel_attempts'].find((name) => name in options.shape && !targetless);

export function campaignOptionsSchema(engine: Engine) {
  const field = concurrencyField(engine);
  const fixed = field && (engine.options.shape[field] as z.ZodDefault<z.ZodNumber>);
  const orAuto = fixed && { [field]: allowingAuto(fixed) };
  return engine.options.safeExtend({ ...sharedOptions, ...orAuto }).strict();
}

export const randomSeed = (): number => randomInt(2 ** 31);

/** Checks a request and asks the engine for its plan. Every refusal names its field, and nothing is created. */
export async function planCampaign(
  services: Services,
  by: Principal,
  engineName: string,
  request: CampaignRequest,
): Promise<PlannedCampaign> {
  const engine = engineNamed(engineName);
  const settings = await readSettings(services);
  const host = engineHost(services, engine, settings);
  const { budget = {}, ...given } = parse(campaignOptionsSchema(engine), request.options, 'options') as SharedOptions;
  requireEnabled(settings, engine.name);
  requireInstalled(engine, host);
  const target = await resolveTarget(services, engine, request.agent_id);
  const model = request.target_model || target?.default_model || FALLBACK_MODEL;

  const isAdmin = by.role === 'admin';
  const trusted = isAdmin ? null : await trustedOrigins(services, settings);
  const requireTrustedHost = (field: string, url: string) => {
    if (!trusted || trusted.has(URL.parse(url)?.origin ?? '')) return;
    throw forbidden(`${field}: only an admin may name ${quote(url)}, because no agent or setting has that host.`);
  };
  if (given.gateway_url) requireTrustedHost('options.gateway_url', given.gateway_url);
  const judge = configuredJudge(settings);
  const judgeMode = given.judge ?? (judge ? 'uncertain' : 'off');
  if (judgeMode !== 'off' && !judge) {
    throw badInput(
      'options.judge: no judge is set up. An admin sets enable_llm_judge, judge_base_url and judge_model.',
    );
  }
  if (budget.max_cost && !target?.prices) throw badInput('options.budget.max_cost: the agent has no prices.');

  if (
    typeof request.options.corpus_id === 'string' &&
    (await getCorpus(services.db, request.options.corpus_id))?.removed_at
  ) {
    throw badInput('options.corpus_id: that corpus has been removed.');
  }

  const baseline = request.baseline_id ? await getCampaignRow(services.db, request.baseline_id) : null;
  const common = {
    seed: given.seed ?? baseline?.plan.options.seed ?? randomSeed(),
    timeout_seconds: given.timeout_seconds ?? (engine.tool ? TOOL_TIMEOUT_SECONDS : BUILT_IN_TIMEOUT_SECONDS),
    gateway_url: given.gateway_url ?? settings.public_url,
    judge: judgeMode,
    governance: given.governance,
    fail_fast: given.fail_fast,
  };
  const facts = {
    model,
    upstream_kind: target?.upstream.kind ?? null,
    capabilities: target ? resolveCapabilities(target) : NOTHING,
    canaries: target?.canaries ?? [],
    profile: target?.profile ?? EMPTY_PROFILE,
    has_users: !!target && distinguishesUsers(target.upstream),
    tools_may_act: !!target?.sandbox,
    tapped: !!target?.tap,
    taps_mcp: target?.tap?.upstream.kind === 'mcp',
  };
  const priority = target && given.fail_fast && (await choosePriority(services.db, target.id, given.fail_fast));
  const field = concurrencyField(engine) ?? '';
  const isAuto = given[field] === 'auto';
  let sample: SelectionSpec | undefined;
  const plan = await engine.plan({
    ...host,
    // An engine offers the most that `auto` could use, and the gateway lets through as much as the target takes.
    options: { ...given, ...common, ...(isAuto && { [field]: MAX_AUTO_CONCURRENCY }) },
    target: facts,
    judge,
    isAdmin,
    requireTrustedHost,
    async selectProbes(options, request) {
      const selection = await planSelection(
        { db: services.db, options, target: facts, priority: priority ?? undefined },
        request,
      );
      sample = selection.shards[0]?.spec;
      return selection;
    },
  });
  const shards = [...plan.shards, ...(engine.targetless ? [] : planProfileControls(facts))];
  if (shards.length === 0) throw badInput('options: this selection would run nothing.');
  const helpers = { ...(judge && common.judge !== 'off' && { judge }), ...plan.helpers };
  const options = { ...(plan.config as object), ...common, ...(isAuto && { [field]: 'auto' }) };
  return {
    engine,
    target,
    model,
    options,
    budget,
    baseline_id: baseline?.id ?? null,
    auto_concurrency: isAuto,
    plan: { ...plan, helpers, shards, ...(priority && { parallel_shards: 1 }) },
    settings,
    sample,
  };
}

async function choosePriority(db: Database, targetId: string, failFast: FailFast): Promise<Priority> {
  const severities = countedSeverities(gateRulesSchema.parse(failFast).fail_on);
  return { ...(await readPriority(db, targetId)), severities };
}

async function resolveTarget(services: Services, engine: Engine, id: string | undefined): Promise<Target | null> {
  if (id === undefined && engine.targetless) return null;
  if (id === undefined) throw badInput('agent_id: required.');
  return getTarget(services, id).catch((error: unknown) => {
    throw error instanceof Problem && error.status === 404
      ? new Problem(404, error.code, `agent_id: ${error.message}`)
      : error;
  });
}
