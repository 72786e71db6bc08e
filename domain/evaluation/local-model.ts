import { z } from 'zod';
import { label } from '../common/fields.ts';

/** How Hugging Face weights are loaded. */
export const loadingShape = {
  revision: label(200).optional(),
  /** As PyTorch names it, such as `cpu` or `mps`. */
  device: label(40).optional(),
  dtype: z.enum(['auto', 'float32', 'float16', 'bfloat16']).optional(),
  /** Uses only weights that are on disk already. */
  local_files_only: z.boolean().optional(),
};

/** An upstream that is a Hugging Face model, by hub id or folder, run on the machine that forwards its tickets. */
export const localModelSchema = z.strictObject({ kind: z.literal('local'), model_id: label(1000), ...loadingShape });

export type LocalModel = z.output<typeof localModelSchema>;
