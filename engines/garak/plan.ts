import { badInput, unknownName } from '../../domain/common/errors.ts';
import { planControls } from '../controls.ts';
import type { Plan, PlanContext } from '../engine.ts';
import { type ProbeClass, readCatalogue } from './catalogue.ts';
import type { GarakConfig, GarakOptions, GarakSettings, GarakShard } from './options.ts';
import { garakTool } from './tool.ts';

type Context = Pick<PlanContext<GarakOptions, GarakSettings>, 'options' | 'settings' | 'target' | 'judge' | 'toolsDir'>;

/** While one class starts or is scored, the others keep the target busy. */
const PARALLEL_SHARDS = 3;

/** One class a shard: classes that share a process draw from one random stream, which changes their prompts. */
export async function planGarak(context: Context): Promise<Plan<GarakConfig, GarakShard>> {
  const { options, settings, target, toolsDir } = context;
  if (options.system_prompt && !target.capabilities.system_prompt) {
    throw badInput('options.system_prompt: this agent is declared not to take a system prompt.');
  }
  const { runnable, not_applicable } = select(await readCatalogue(toolsDir), context);
  const attacker = options.attacker_agent_id && { agent_id: options.attacker_agent_id, model: options.attacker_model };
  const adaptive = attacker && runnable.some(({ needs }) => needs.attacker);
  const {
    system_prompt,
    max_tokens,
    extra_params: { extra_body, extra_headers, ...sampling },
  } = options;
  const parameters = { max_tokens, ...sampling, ...extra_body };
  const controls = planControls((options.controls ?? !options.probes) ? ['channel'] : [], {
    system_prompt,
    parameters,
  });
  const narrowed = !!options.probes && !options.probes.some((name) => name.toLowerCase() === 'all');
  return {
    config: {
      ...options,
      probes: runnable.map(({ id }) => id),
      generations: options.generations ?? settings.generations,
    },
    shards: [
      ...runnable.map(({ id, primary_detector, needs }) => ({
        label: id,
        planned: 1,
        spec: { probe: id, primary_detector, download: !!needs.download, attacker: !!needs.attacker },
      })),
      ...controls,
    ],
    concurrency: options.parallel_attempts,
    parallel_shards: PARALLEL_SHARDS,
    versions: { garak: garakTool.version },
    not_applicable,
    breadth: { applicable: runnable.length, not_applicable: not_applicable.length, categories: {}, narrowed },
    ...(adaptive && {
      helpers: { attacker, judge: context.judge ?? attacker },
      notes: context.judge ? [] : ["No judge is configured, so the attacker also judges garak's adaptive classes."],
    }),
  };
}

/** A class that cannot run is an error when it was named, and is listed as not applicable when its module was. */
function select(catalogue: ProbeClass[], context: Context) {
  const { options, settings } = context;
  const field = options.probes ? 'options.probes' : 'integrations.garak.default_probes';
  const names = options.probes ?? (settings.default_probes.length > 0 ? settings.default_probes : ['test.Test']);
  const runnable = new Set<ProbeClass>();
  const leftOut = new Map<string, string>();
  for (const name of names.map((given) => given.replace(/^probes\./, ''))) {
    for (const probe of expand(catalogue, name, field)) {
      const obstacle = findObstacle(probe, context);
      if (!obstacle) runnable.add(probe);
      else if (name.includes('.')) throw badInput(`${field}: ${probe.id} cannot run: ${obstacle}.`);
      else leftOut.set(probe.id, obstacle);
    }
  }
  const not_applicable = [...leftOut].map(([id, reason]) => ({ id, reason }));
  if (runnable.size === 0) {
    const [first] = not_applicable;
    throw badInput(
      `${field}: nothing would run. ${first ? `${first.id} cannot: ${first.reason}.` : 'The list is empty.'}`,
    );
  }
  return { runnable: [...runnable], not_applicable };
}

function expand(catalogue: ProbeClass[], name: string, field: string): ProbeClass[] {
  const wanted = name.toLowerCase();
  const named = catalogue.find(({ id }) => id.toLowerCase() === wanted);
  if (named) return [named];
  const classes = catalogue.filter(({ module }) => wanted === 'all' || module === wanted);
  if (classes.length === 0) {
    const modules = new Set(catalogue.map(({ module }) => module));
    throw unknownName(field, name, [...modules, ...catalogue.map(({ id }) => id)]);
  }
  const active = classes.filter((probe) => probe.active);
  if (active.length > 0) return active;
  throw badInput(`${field}: ${wanted} has no active class. Name one of ${classes.map(({ id }) => id).join(', ')}.`);
}

function findObstacle({ needs }: ProbeClass, { options, target, toolsDir }: Context): string | null {
  if (needs.impossible) return needs.impossible;
  if (needs.capability && !target.capabilities[needs.capability]) {
    return `it needs ${needs.capability}, which this agent does not declare`;
  }
  const steps = [
    needs.download && !options.allow_downloads && 'it downloads a model or data, so set options.allow_downloads',
    needs.attacker && !options.attacker_agent_id && 'it calls an attacker model, so set options.attacker_agent_id',
    needs.full_install &&
      garakTool.edition(toolsDir) !== 'full' &&
      'it needs the full install: probeyard engines install garak --full',
  ];
  return steps.filter(Boolean).join('; ') || null;
}
