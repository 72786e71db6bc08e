import { z } from 'zod';
import { label, listOf } from '../common/fields.ts';

export const ML_MODELS = ['sklearn', 'pytorch'] as const;
const ML_ATTACKS = ['evasion', 'membership_inference', 'model_extraction', 'poisoning'] as const;
export type MlAttack = (typeof ML_ATTACKS)[number];

export const MAX_MEGABYTES = { table: 16, model: 64 };

const share = z.number().gt(0).lt(1);

/** How to read the table. */
const tableShape = {
  label_column: label()
    .optional()
    .describe('The column with the classes. By default, the one named `label`, `target` or `class`.'),
  ignore_columns: listOf(label()).optional().describe('Columns that are not features. By default, one named `id`.'),
  classes: listOf(z.union([label(), z.number(), z.boolean()]).pipe(z.coerce.string()))
    .optional()
    .describe("The labels in the order of the model's outputs. By default they are sorted."),
  decimal_mark: z
    .enum(['point', 'comma'])
    .optional()
    .describe('Needed when the numbers do not show it, as with `1,234`.'),
};

export type TableSettings = z.output<z.ZodObject<typeof tableShape>>;

/** How to train a reference model, when none is given. */
export const trainingShape = {
  model: z.enum(ML_MODELS).optional().describe('The kind of reference model to train. By default, scikit-learn.'),
  estimator: z
    .enum(['random_forest', 'logistic_regression'])
    .optional()
    .describe('The kind of `sklearn` reference model. By default, a forest.'),
  max_depth: z
    .int()
    .min(1)
    .max(1000)
    .optional()
    .describe("The depth of a reference forest's trees. By default, unlimited."),
  epochs: z.int().min(1).max(5000).optional().describe('For training a `pytorch` reference model. By default, 60.'),
  weight_decay: z
    .number()
    .min(0)
    .max(10)
    .optional()
    .describe('For training a `pytorch` reference model. By default, 0.'),
};

export const attackShape = {
  epsilon: share
    .default(0.05)
    .describe("The most that evasion may move a feature, as a share of that feature's range."),
  evasion_rows: z.int().min(10).max(500).default(100).describe('How many test rows evasion tries to move.'),
  extraction_queries: z.int().min(10).max(100_000).default(500).describe('How many made-up rows a thief may send.'),
  poison_rate: share.max(0.5).default(0.05).describe('The share of the training rows that poisoning alters.'),
  tolerance: z
    .strictObject({
      evasion: share.default(0.1),
      membership_inference: share.default(0.1),
      model_extraction: share.default(0.5),
      poisoning: share.default(0.1),
    })
    .prefault({})
    .describe(
      'The effect above which each attack has succeeded, as in `{evasion: 0.2}`. By default 0.1, and 0.5 for `model_extraction`.',
    ),
};

/** What a config file and the engine's options have in common. */
export const mlSettingsShape = {
  ...tableShape,
  ...trainingShape,
  ...attackShape,
  activation: z
    .enum(['relu', 'tanh', 'sigmoid', 'gelu'])
    .optional()
    .describe('The activation function of a `.safetensors` model, which needs it.'),
  batch_size: z.int().min(1).max(10_000).default(500).describe('The most rows in one ticket to an endpoint.'),
  concurrency: z.int().min(1).max(100).default(4).describe('The most requests that an endpoint has open at once.'),
};

const noPaths = {
  error: ({ input }: { input?: unknown }) =>
    typeof input === 'string' ? 'the server reads no paths, so send the content' : undefined,
};

/** An object that carries a file's content, where someone might expect to give its path. */
export const contentObject = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape, noPaths);

export const datasetSchema = contentObject({ name: label(255).default('dataset'), csv: z.string() });

export const modelFileShape = {
  model_file: contentObject({ name: label(200), base64: z.string().min(1) })
    .optional()
    .describe("A trained model. The name's extension gives its format."),
  allow_pickle: z.boolean().default(false).describe('Loads a format that can run code. For admins only.'),
};

export const mlOptionsSchema = z.object({
  attacks: listOf(z.enum(ML_ATTACKS))
    .default([...ML_ATTACKS])
    .describe('The attacks to run.'),
  dataset: datasetSchema.optional().describe('Numeric features and a label. By default, a synthetic sample.'),
  ...modelFileShape,
  ...mlSettingsShape,
});

export type MlOptions = z.output<typeof mlOptionsSchema>;
