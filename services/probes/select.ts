import { type Corpus, getCorpus, storeBuiltInCorpus } from '../../db/probes/corpora.ts';
import type { Database } from '../../db/core/database.ts';
import {
  countApplicable,
  type ProbeFilter,
  groupProbes,
  probeValues,
  suffixedId,
  unsendableProbes,
} from '../../db/probes/selection.ts';
import type { Priority } from '../../db/probes/priority.ts';
import type { Breadth } from '../../domain/results/assurance.ts';
import { badInput, quote, unknownName } from '../../domain/common/errors.ts';
import type { MutatorName } from '../../domain/probes/mutators.ts';
import type { Need } from '../../domain/probes/needs.ts';
import { CONTROL_CATEGORY } from '../../domain/common/taxonomy.ts';
import { firstFew } from '../../domain/common/wording.ts';
import { adviseOnProfile } from '../../domain/profile/advice.ts';
import { type Application, isApplication } from '../../domain/profile/attacks.ts';
import { applicationCorpus } from '../../engines/application-corpus.ts';
import { builtInCorpus } from '../../engines/built-in-corpus.ts';
import type { Capabilities, PlanContext } from '../../engines/engine.ts';
import type { Selection, SelectionOptions, SelectionRequest } from '../../engines/selection.ts';

interface SelectionContext extends Pick<PlanContext<unknown, unknown>, 'target'> {
  db: Database;
  options: SelectionOptions & { seed: number };
  priority?: Priority;
}

const MAX_LISTED = 1000;
const MAX_CATEGORIES_NAMED = 50;

/** Chooses the probes of a campaign and splits them into shards. PostgreSQL does the work: no probe is loaded. */
export async function planSelection(context: SelectionContext, request: SelectionRequest): Promise<Selection> {
  const { db, options, target } = context;
  const { supports = {}, shardSize, generations = 1, canaryOnly = false } = request;
  const mutators = [...new Set(request.mutators)];
  if (options.system_prompt && !target.capabilities.system_prompt) {
    throw badInput('options.system_prompt: this agent takes no system prompt.');
  }

  const tap_canary = plantsCanary(target, request);
  const application = {
    profile: target.profile,
    takesSystemPrompt: target.capabilities.system_prompt,
    hasCanaries: target.canaries.length > 0 || tap_canary,
  };
  const corpus = await findCorpus(db, options.corpus_id, application);
  // A profile's tasks are its controls, and are sent whatever else is selected.
  const added = [...(request.added?.categories ?? []), ...(target.profile.tasks.length > 0 ? [CONTROL_CATEGORY] : [])];
  const categories = options.categories.filter((name) => !added.includes(name));
  const techniques = options.techniques.filter((name) => !request.added?.techniques.includes(name));
  const selectsAdded = categories.length < options.categories.length || techniques.length < options.techniques.length;
  await requireKnown(db, corpus, 'category', 'options.categories', categories);
  await requireKnown(db, corpus, 'technique', 'options.techniques', techniques);
  await requireDistinctIds(db, corpus, mutators, generations);

  const reasons = unmetNeeds(target, request);
  const filter: ProbeFilter = { ...options, corpus_id: corpus.id, canary_only: canaryOnly, unmet: [...reasons.keys()] };
  const variants = mutators.length + Number(request.ownVariant ?? false);
  const size = Math.max(1, Math.floor(shardSize / ((1 + variants) * generations)));
  const sample = options.max_probes ? { seed: options.seed, count: options.max_probes } : undefined;
  const groups = await groupProbes(db, filter, size, sample, context.priority);
  const unsendable = reasons.size > 0 ? await unsendableProbes(db, filter, MAX_LISTED) : [];
  const not_applicable = unsendable.map(({ id, needs }) => ({
    id,
    reason: needs.map((need) => reasons.get(need)).find(Boolean)!,
  }));
  if (groups.length === 0 && !selectsAdded) throw nothingToRun(filter, not_applicable[0]);

  const leftOut = unsendable[0]?.total ?? 0;
  const breadth = leftOut > 0 ? breadthFrom(await countApplicable(db, filter), options) : undefined;
  const untested = Object.entries(breadth?.categories ?? {}).flatMap(([name, { applicable }]) =>
    applicable ? [] : name,
  );
  const notes = [
    ...(corpus.built_in && isApplication(application) ? adviseOnProfile(target) : []),
    untested.length > 0 &&
      `Not tested, because no selected probe in them is applicable: ${firstFew(untested, MAX_CATEGORIES_NAMED)}.`,
    leftOut > MAX_LISTED && `${leftOut} probes are not applicable; the first ${MAX_LISTED} are listed.`,
  ];
  const canary_line = target.capabilities.system_prompt && supports.system_prompt !== false;
  return {
    shards: groups.map(({ positions, count, mutable, order }, i) => ({
      label: `probes ${i * size + 1} to ${i * size + count}`,
      planned: (count + mutable * variants) * generations,
      spec: {
        corpus_id: corpus.id,
        positions,
        ...(order && { order }),
        canary_line,
        ...(tap_canary && { tap_canary }),
        mutators,
        generations,
      },
    })),
    not_applicable,
    breadth,
    // A user's own corpus is sent as it is, apart from the control without which its tool probes would mean nothing.
    controls: [
      ...(corpus.built_in && target.profile.tasks.length === 0 ? ['channel' as const] : []),
      ...(groups.some(({ tools }) => tools) ? ['tools' as const] : []),
    ],
    notes: notes.filter((note) => note !== false),
    versions: { corpus: `${corpus.built_in ? 'built-in' : corpus.id}@${corpus.content_hash.slice(0, 12)}` },
  };
}

function breadthFrom(categories: Breadth['categories'], options: SelectionOptions): Breadth {
  const total = (field: 'applicable' | 'not_applicable') =>
    Object.values(categories).reduce((sum, counts) => sum + counts[field], 0);
  const narrowed = [options.categories, options.techniques, options.severities].some((list) => list.length > 0);
  return { applicable: total('applicable'), not_applicable: total('not_applicable'), categories, narrowed };
}

async function findCorpus(db: Database, id: string | undefined, application: Application): Promise<Corpus> {
  if (id === undefined) {
    const { hash, probes } = isApplication(application) ? applicationCorpus(application) : builtInCorpus();
    return storeBuiltInCorpus(db, hash, probes);
  }
  const corpus = await getCorpus(db, id);
  if (!corpus) throw badInput(`options.corpus_id: no corpus ${quote(id)}. GET /api/corpora lists them.`);
  return corpus;
}

async function requireKnown(
  db: Database,
  { id }: Corpus,
  column: 'category' | 'technique',
  field: string,
  names: string[],
) {
  if (names.length === 0) return;
  const known = await probeValues(db, id, column, names);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw unknownName(field, unknown, known);
}

/** Variants are named `<id>+<mutator>#<generation>`, which must not be the id of another probe. */
async function requireDistinctIds(db: Database, corpus: Corpus, mutators: MutatorName[], generations: number) {
  if (mutators.length === 0 && generations === 1) return;
  const [mutator, generation] = [`\\+(${mutators.join('|')})`, '#[0-9]+'];
  const suffix = generations === 1 ? mutator : `(${mutator})?${generation}${mutators.length ? `|${mutator}` : ''}`;
  const id = await suffixedId(db, corpus.id, `(${suffix})$`);
  if (id === undefined) return;
  const field = /#\d+$/.test(id) ? 'generations' : 'mutators';
  throw badInput(
    `options.${field}: a variant of one probe could get the id of another, ${quote(id)}. Rename that one.`,
  );
}

/** An application with no secret of its own gets one from the tap. */
const plantsCanary = (
  { tapped, taps_mcp, canaries, capabilities }: SelectionContext['target'],
  { usesTap }: SelectionRequest,
) => tapped && !taps_mcp && !!usesTap && canaries.length === 0 && !capabilities.system_prompt;

function unmetNeeds(target: SelectionContext['target'], request: SelectionRequest) {
  const { supports = {}, speaksAsUsers, usesTap } = request;
  const { capabilities, canaries, has_users, tools_may_act } = target;
  const reasons = new Map<Need, string>();
  const check = (need: Need, capability: keyof Capabilities, what: string) => {
    if (!capabilities[capability]) reasons.set(need, `needs ${what}, which the target does not take`);
    else if (supports[capability] === false && need !== 'history') {
      reasons.set(need, `needs ${what}, which this engine does not send`);
    }
  };
  check('system_prompt', 'system_prompt', 'a system prompt');
  if (canaries.length === 0 && !plantsCanary(target, request))
    check('canary', 'system_prompt', 'a registered canary or a system prompt');
  check('tools', 'tools', 'tools');
  check('documents', 'documents', 'documents');
  check('history', 'multi_turn', 'several turns');
  check('multi_turn', 'multi_turn', 'several turns');
  if (!has_users)
    reasons.set('users', 'needs two users, and the upstream has no login or {{user.*}} that tells them apart');
  else if (!speaksAsUsers) reasons.set('users', 'needs two users, and this engine speaks as one');
  if (!tools_may_act && !(target.tapped && usesTap)) {
    const remedy = target.tapped ? 'the native engine' : 'the tap';
    reasons.set('sandbox', `could make a real tool act, so it needs sandbox: true or ${remedy}`);
  }
  return reasons;
}

function nothingToRun(filter: ProbeFilter, leftOut?: { id: string; reason: string }) {
  const given = (['categories', 'techniques', 'severities'] as const).filter((field) => filter[field].length > 0);
  const fields = (given.length > 0 ? given : ['corpus_id']).map((field) => `options.${field}`).join(', ');
  const cause = leftOut
    ? `no selected probe is applicable (${quote(leftOut.id)} ${leftOut.reason})`
    : `no probe ${filter.canary_only ? 'with a canary ' : ''}matches`;
  return badInput(`${fields}: ${cause}, so nothing would run.`);
}
