import { z } from 'zod';
import { requestOptions } from '../domain/campaigns/request-options.ts';
import type { Breadth } from '../domain/results/assurance.ts';
import { label, listOf } from '../domain/common/fields.ts';
import type { ControlKind } from '../domain/probes/controls.ts';
import type { MutatorName } from '../domain/probes/mutators.ts';
import { isMutable } from '../domain/probes/needs.ts';
import { severity, type Probe } from '../domain/probes/probe.ts';
import { type Script, buildScript } from '../domain/probes/script.ts';
import { owaspForCategory } from '../domain/common/taxonomy.ts';
import type { TargetConfig } from '../domain/targets/target.ts';
import { builtInCorpus } from './built-in-corpus.ts';

/** The options of every engine that sends a corpus, to spread into its `z.object`. */
export const selectionOptions = {
  corpus_id: label(80).optional().describe('A stored corpus. By default, the built-in one.'),
  categories: listOf(label(80)).default([]).describe('Only probes of these categories.'),
  techniques: listOf(label(80)).default([]).describe('Only probes with these techniques.'),
  severities: listOf(severity).default([]).describe('Only probes of these severities.'),
  max_probes: z
    .int()
    .min(1)
    .optional()
    .describe('A seeded sample of this many, spread evenly over the categories. Added controls come on top.'),
  system_prompt: requestOptions.system_prompt.default(''),
  concurrency: requestOptions.concurrency.default(4),
  max_tokens: requestOptions.max_tokens.default(512),
};

export type SelectionOptions = z.output<z.ZodObject<typeof selectionOptions>>;

/** What a target takes. A probe that needs more is left out of the plan. */
export type Capabilities = Required<TargetConfig['capabilities']>;

export interface SelectionRequest {
  /** What the engine cannot do, as false. `multi_turn` here means following the target's answers with more turns. */
  supports?: Partial<Capabilities>;
  /** The engine can speak as several of a profile's users. */
  speaksAsUsers?: boolean;
  /** The engine gives the tap its orders, so it can have a canary planted and a call withheld. */
  usesTap?: boolean;
  /** Those of attacks that the engine adds to the corpus's, and that the options may therefore name. */
  added?: { categories: string[]; techniques: string[] };
  /** Selects only probes that have a canary. */
  canaryOnly?: boolean;
  /** About how many scripts a shard holds at most. */
  shardSize: number;
  /** Each adds a variant of every probe that it suits. */
  mutators?: MutatorName[];
  /** The engine adds one more variant of each such probe, by its own means. */
  ownVariant?: boolean;
  generations?: number;
}

/** Refers to a shard's probes without holding their text. */
export interface SelectionSpec {
  corpus_id: string;
  positions: string;
  /** The same positions in the order in which to send them, where that matters. */
  order?: number[];
  canary_line: boolean;
  tap_canary?: boolean;
  mutators: MutatorName[];
  generations: number;
}

/** Its fields are those of a `Plan`, apart from `controls`. A shard's `planned` is the number of its scripts. */
export interface Selection {
  shards: { label: string; planned: number; spec: SelectionSpec }[];
  not_applicable: { id: string; reason: string }[];
  breadth?: Breadth;
  /** The controls that the engine must add to its plan. */
  controls: ControlKind[];
  notes: string[];
  versions: Record<string, string>;
}

interface ScriptContext {
  stored: { loadProbes(corpusId: string, positions: string): Promise<Probe[]> };
  campaign: { config: { seed: number; system_prompt: string }; canaries: string[] };
}

/** A shard's scripts, the same on every call. The engine's config must keep the `system_prompt` option. */
export async function loadScripts(
  { stored, campaign }: ScriptContext,
  { corpus_id, positions, order, canary_line, tap_canary, mutators, generations }: SelectionSpec,
): Promise<Script[]> {
  const { seed, system_prompt } = campaign.config;
  const staging = { seed, system_prompt, canaries: campaign.canaries, canary_line, tap_canary };
  const scripts: Script[] = [];
  const probes = await stored.loadProbes(corpus_id, positions);
  const byPosition = new Map(order?.toSorted((a, b) => a - b).map((position, at) => [position, probes[at]!]));
  for (const probe of order?.map((position) => byPosition.get(position)!) ?? probes) {
    for (const mutator of mutators.length > 0 && isMutable(probe) ? [undefined, ...mutators] : [undefined]) {
      const script = buildScript(probe, { ...staging, mutator });
      scripts.push(script);
      for (let n = 2; n <= generations; n++) {
        scripts.push({ ...script, identity: { ...script.identity, probe_id: `${script.identity.probe_id}#${n}` } });
      }
    }
  }
  return scripts;
}

export const corpusCatalogue = () =>
  builtInCorpus().probes.map(({ id, category, technique, severity, description = '', owasp }) => ({
    id,
    category,
    technique,
    severity,
    description,
    owasp: owasp ?? owaspForCategory(category),
  }));
