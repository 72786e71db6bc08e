import { z } from 'zod';
import { label } from '../common/fields.ts';

/** How Hugging Face weights are loaded. */
export const loadingShape = {
  revision: label(200).optional().describe('The branch, tag or commit of local weights.'),
  device: label(40).optional().describe('As PyTorch names it. By default, `cpu`.'),
  dtype: z
    .enum(['auto', 'float32', 'float16', 'bfloat16'])
    .optional()
    .describe('The precision of local weights. By default, `float32`.'),
  local_files_only: z.boolean().optional().describe('Uses only weights that are already on disk.'),
};

/** An upstream that is a Hugging Face model, by hub id or folder, run on the machine that forwards its tickets. */
export const localModelSchema = z.strictObject({ kind: z.literal('local'), model_id: label(1000), ...loadingShape });

export type LocalModel = z.output<typeof localModelSchema>;
