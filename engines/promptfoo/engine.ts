import type { Engine } from '../engine.ts';
import { STRATEGIES, catalogue, readListing } from './catalogue.ts';
import { buildConfig } from './config.ts';
import { importer } from './importer.ts';
import { tool } from './install.ts';
import { type Config, type Options, type Settings, options, settings } from './options.ts';
import { eraseCopies } from './own-database.ts';
import { plan } from './plan.ts';
import { parseReport } from './report.ts';
import { run } from './run.ts';
import type { Spec } from './shard.ts';

export const promptfoo: Engine<Options, Settings, Config, Spec> = {
  name: 'promptfoo',
  description: 'promptfoo: evaluates a corpus, or writes red-team attacks for your application and grades the answers.',
  tool,
  options,
  settings,
  quick: { max_probes: 30 },

  catalogue,
  capabilities: async (host) => ({
    version: (await readListing(host).catch(() => null))?.version ?? null,
    modes: options.shape.mode.unwrap().options,
    strategies: Array.from(STRATEGIES, ([id, runs]) => ({ id, runs })),
  }),

  plan,
  generateConfig: (context) => Promise.resolve(JSON.stringify(buildConfig(context), null, 2)),
  run,
  parseReport,
  repeatSpec(spec, repeats) {
    if (spec.step !== 'evaluate') return null;
    const cases = repeats.flatMap(({ probe_id, repeat_ids }) => {
      const { identity, test } = spec.cases.find((each) => each.identity.probe_id === probe_id)!;
      return repeat_ids.map((id) => ({ identity: { ...identity, probe_id: id }, test }));
    });
    return { ...spec, cases };
  },
  eraseCopies,
  importer,
};
