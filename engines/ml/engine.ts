import { z } from 'zod';
import { type MlOptions, mlOptionsSchema } from '../../domain/ml/options.ts';
import { TECHNIQUES } from '../../domain/ml/techniques.ts';
import type { Engine } from '../engine.ts';
import { torchTool } from '../../runtime/torch/environment.ts';
import { type MlConfig, type MlSpec, planMl } from './plan.ts';
import { runMl } from './run.ts';

export const ml: Engine<MlOptions, object, MlConfig, MlSpec> = {
  name: 'ml',
  description: 'Evasion, membership inference, extraction and poisoning of classifiers on tables, with ART.',
  tool: torchTool,
  options: mlOptionsSchema,
  settings: z.object({}),
  quick: { evasion_rows: 40 },
  targetless: true,
  catalogue: () =>
    Promise.resolve(
      TECHNIQUES.map(({ attack, technique, category, severity, description }) => {
        return { id: `${attack}.${technique}`, attack, technique, category, severity, description };
      }),
    ),
  plan: planMl,
  run: runMl,
};
