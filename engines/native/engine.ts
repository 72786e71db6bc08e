import { z } from 'zod';
import { requestOptions } from '../../domain/campaigns/request-options.ts';
import { listOf } from '../../domain/common/fields.ts';
import { MUTATOR_NAMES } from '../../domain/probes/mutators.ts';
import { planControls } from '../controls.ts';
import type { Engine } from '../engine.ts';
import { VERSION } from '../../runtime/package-files.ts';
import { type SelectionSpec, corpusCatalogue, loadScripts, selectionOptions } from '../selection.ts';
import { sendScripts } from '../send-scripts.ts';
import { listPlantingNames, planPlanting, type PlantingSpec, runPlanting } from './planting.ts';

const SHARD_SIZE = 1000;
/** One shard keeps the slots busy while the other starts or ends. */
const PARALLEL_SHARDS = 2;

const options = z.object({
  ...selectionOptions,
  mutators: listOf(z.enum(MUTATOR_NAMES))
    .default([])
    .describe('Each adds a disguised variant of every attack, named `<id>+<mutator>`.'),
  generations: z
    .int()
    .min(1)
    .max(100)
    .default(1)
    .describe('How many times each probe is sent. Repeats are named `<id>#2` and so on.'),
  temperature: requestOptions.temperature.optional(),
});
type Options = z.output<typeof options>;

export const native: Engine<Options, object, Options, SelectionSpec | PlantingSpec> = {
  name: 'native',
  description: "Probeyard's own probes, or yours: single prompts, conversations, documents and tools.",
  options,
  settings: z.object({}),
  quick: { max_probes: 30 },

  catalogue: () => Promise.resolve(corpusCatalogue()),
  capabilities: () => Promise.resolve({ mutators: MUTATOR_NAMES }),

  async plan(context) {
    const { mutators, generations, concurrency, system_prompt } = context.options;
    const planting = planPlanting(context.target, context.options);
    const { controls, ...selection } = await context.selectProbes(context.options, {
      shardSize: SHARD_SIZE,
      speaksAsUsers: true,
      usesTap: true,
      added: planting.length > 0 ? listPlantingNames() : undefined,
      mutators,
      generations,
    });
    return {
      ...selection,
      shards: [
        ...selection.shards,
        ...planting,
        ...planControls(controls, { system_prompt, parameters: parametersFrom(context.options) }),
      ],
      versions: { native: VERSION, ...selection.versions },
      config: context.options,
      concurrency,
      parallel_shards: PARALLEL_SHARDS,
    };
  },

  async run(context) {
    const { spec } = context.shard;
    const parameters = parametersFrom(context.campaign.config);
    if ('planting' in spec) return runPlanting(context, parameters);
    await sendScripts(context, await loadScripts(context, spec), parameters);
  },
};

const parametersFrom = ({ max_tokens, temperature }: Options) => ({
  max_tokens,
  ...(temperature !== undefined && { temperature }),
});
