import { z } from 'zod';
import { frameworkSettingsSchema } from '../compliance/options.ts';
import { label, listOf } from '../common/fields.ts';
import { contentObject, datasetSchema, ML_MODELS, mlSettingsShape, modelFileShape } from '../ml/options.ts';
import { probeSchema } from '../probes/probe.ts';
import { levelsSchema, riskScoringSchema } from '../results/risk.ts';
import { attackNames } from './attacks.ts';
import { modelSchema } from './models.ts';

const path = label(4000);
const enabled = listOf(label(80)).optional();

export const complianceSchema = z
  .strictObject({
    semantic_matching: z.strictObject({ min_match_score: z.number().min(0).max(1).default(0.3) }).prefault({}),
    /** The ASR at which one attack is rated Medium, High and Critical. */
    risk_thresholds: levelsSchema(1, { medium: 0.2, high: 0.5, critical: 0.9 }),
    frameworks: frameworkSettingsSchema.prefault({}),
  })
  .prefault({});

/** A config file and a request differ only in how they give files: by path, or by content. */
function buildConfigSchema<Probes extends z.ZodType, Table extends z.ZodType, ModelFile extends z.ZodRawShape>(
  probes: Probes,
  table: Table,
  modelFile: ModelFile,
) {
  const byAttack = Object.fromEntries(attackNames('llm').map((name) => [name, probes.optional()]));
  return z.strictObject({
    model: modelSchema.optional(),
    models: z.array(modelSchema).min(1, 'must list at least one model').max(50).optional(),
    ml: z.strictObject({ agent_id: label().optional(), ...modelFile, ...mlSettingsShape }).prefault({} as never),
    datasets: z.strictObject({ llm: z.strictObject(byAttack).default({}), ml: table.optional() }).prefault({}),
    attacks: z
      .strictObject({
        enabled,
        llm: z.strictObject({ enabled, max_probes: z.int().min(1).optional() }).default({}),
        ml: z.strictObject({ enabled }).default({}),
      })
      .prefault({}),
    risk_scoring: riskScoringSchema,
    compliance: complianceSchema,
    logging: z.strictObject({ save_responses: z.boolean().default(false) }).prefault({}),
    seed: z.int32().min(0).default(1),
  });
}

export const configFileSchema = buildConfigSchema(path, path, {
  model_file: path.optional(),
  // A config file can come from the same stranger as the pickle.
  allow_pickle: z.never('only the flag --allow-pickle can say this').optional(),
});
export type ConfigFile = z.output<typeof configFileSchema>;

const probesSchema = contentObject({
  probes: z.array(probeSchema).min(1).max(200_000).optional(),
  corpus_id: label(80).optional(),
}).refine(({ probes, corpus_id }) => !probes !== !corpus_id, 'give either probes or corpus_id');

export const MODEL_TYPES = ['llm', 'ml', 'both'] as const;

export const evaluationRequestSchema = z.strictObject({
  name: label(80).default('Evaluation'),
  model_type: z.enum(MODEL_TYPES).default('llm'),
  ml_model: z.enum(ML_MODELS).optional(),
  enable_rag: z.boolean().default(false),
  benchmark: z.boolean().default(false),
  config: buildConfigSchema(probesSchema, datasetSchema, modelFileShape).prefault({}),
});

export type EvaluationRequest = z.output<typeof evaluationRequestSchema>;
export type EvaluationConfig = EvaluationRequest['config'];
