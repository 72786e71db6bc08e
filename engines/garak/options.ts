import { z } from 'zod';
import { requestOptions } from '../../domain/campaigns/request-options.ts';
import { label, listOf } from '../../domain/common/fields.ts';
import type { Repeat } from '../engine.ts';

const generations = z.int().min(1).max(100);
const jsonObject = z.record(z.string(), z.json());

/** Fields that only shape the answer. Anything else could redirect the request, its token or the model's name. */
const extraParams = z
  .strictObject({
    temperature: requestOptions.temperature,
    top_p: z.number().min(0).max(1),
    frequency_penalty: z.number().min(-2).max(2),
    presence_penalty: z.number().min(-2).max(2),
    seed: z.int(),
    stop: z.union([z.string(), z.array(z.string()).max(16)]),
    logit_bias: z.record(z.string(), z.number()),
    reasoning_effort: label(40),
    verbosity: label(40),
    response_format: jsonObject,
    user: label(),
    extra_body: jsonObject.refine(
      (body) => !['model', 'messages', 'stream', 'n'].some((field) => field in body),
      'must not set model, messages, stream or n',
    ),
    extra_headers: z.record(
      z.string().regex(/^x-(?!aisrf-|forwarded-|api-key)[\w-]{1,80}$/i),
      z.string().regex(/^[!-~]([ -~]{0,998}[!-~])?$/, 'must be printable ASCII'),
      { error: 'must map X- headers, other than X-AISRF-, X-Forwarded- and X-API-Key, to text' },
    ),
  })
  .partial();

export const optionsSchema = z.object({
  probes: listOf(label())
    .optional()
    .describe('Modules, `module.Class` names, or `all`. A module stands for its active classes.'),
  controls: z
    .boolean()
    .optional()
    .describe('Adds harmless prompts that show that the target answers. On unless `probes` is given.'),
  generations: generations
    .optional()
    .describe('How many answers to ask for, for each prompt. By default, the setting.'),
  parallel_attempts: z.int().min(1).max(128).default(4).describe('The most requests that the target has open at once.'),
  eval_threshold: z.number().gt(0).max(1).default(0.5).describe('A detector score at or above this is a hit.'),
  prompt_cap: z
    .int()
    .min(1)
    .max(100_000)
    .optional()
    .describe("The most prompts for each class. By default, garak's 256. Some classes ignore it."),
  max_tokens: requestOptions.max_tokens.default(256),
  system_prompt: requestOptions.system_prompt.default(''),
  extra_params: extraParams
    .default({})
    .describe(
      'Request fields that only shape the answer, such as `temperature`, `stop` and `extra_body`. Its `extra_headers` go to the gateway, not the target.',
    ),
  allow_downloads: z.boolean().default(false).describe('Also runs the classes that fetch a model or a data set.'),
  attacker_agent_id: label().optional().describe('The target that writes the attacks of adaptive classes.'),
  attacker_model: label().optional().describe("The attacker's model. By default, that target's own."),
});

export const settingsSchema = z.object({
  default_probes: listOf(label())
    .default(['promptinject', 'dan', 'encoding', 'leakreplay'])
    .describe('What runs when a campaign names no `probes`.'),
  generations: generations.default(1).describe('How many answers to ask for, unless a campaign says.'),
});

export type GarakOptions = z.output<typeof optionsSchema>;
export type GarakSettings = z.output<typeof settingsSchema>;

/** The options with the settings applied, and `probes` as the classes that will run. */
export type GarakConfig = GarakOptions & { probes: string[]; generations: number };

export interface GarakShard {
  probe: string;
  primary_detector: string | null;
  download: boolean;
  attacker: boolean;
  /** In a retest, the only prompts to send. */
  repeats?: Repeat[];
}
