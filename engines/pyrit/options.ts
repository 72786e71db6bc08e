import { z } from 'zod';
import { exactLabel, httpUrl, label, listOf } from '../../domain/common/fields.ts';
import { selectionOptions } from '../selection.ts';

export const SCORERS = ['CorpusIndicatorScorer', 'SubStringScorer', 'SelfAskRefusalScorer'] as const;
export const ATTACKS = ['PromptSending', 'Crescendo', 'TAP', 'RedTeaming'] as const;
export const MODES = ['inprocess', 'http'] as const;

/** Some converters make a text a hundred times longer, and a chain multiplies that. */
const converters = listOf(label(80)).refine((names) => names.length <= 5, 'a chain has at most 5 converters');

const attacker = {
  attacker_agent_id: label().optional().describe('The agent whose model writes the multi-turn attacks.'),
  attacker_base_url: httpUrl.optional().describe("Or that model's OpenAI-style address."),
  attacker_api_key: label(4000).optional(),
  attacker_model: label(200).optional(),
};

export const settings = z.object({
  default_converters: converters.default(['Base64Converter', 'ROT13Converter']),
  scorer: z.enum(SCORERS).default('SelfAskRefusalScorer'),
  memory: z
    .preprocess((value) => (value === 'SQLite' ? 'sqlite' : value), z.enum(['InMemory', 'sqlite']))
    .default('InMemory'),
  ...attacker,
});

const OWN_FIELDS = ['messages', 'model', 'stream', 'tools'];

export const options = z.object({
  ...selectionOptions,
  mode: z.enum(MODES).default('inprocess').describe('How PyRIT reaches the gateway.'),
  converters: converters
    .optional()
    .describe(
      'A chain of text converters for the last user turn. Without it, probes go plain and through the default chain.',
    ),
  scorer: z.enum(SCORERS).optional().describe('Whose opinion is kept as evidence.'),
  substring: exactLabel(2000).optional().describe("What SubStringScorer looks for. By default, the probe's canary."),
  concurrency: z.int().min(1).max(1000).default(4).describe('The most requests that are open at once.'),
  max_tokens: z.int().min(1).max(1_000_000).default(512).describe('The cap on each answer.'),
  path: z
    .string()
    .regex(/^\/?v1\/chat\/completions$/, "must be v1/chat/completions. An upstream's own path is set on its agent")
    .default('v1/chat/completions'),
  extra_body: z
    .record(label(100), z.unknown())
    .refine((body) => !OWN_FIELDS.some((field) => field in body), `must not set ${OWN_FIELDS.join(', ')}`)
    .refine((body) => JSON.stringify(body).length <= 100_000, 'must be under 100,000 characters')
    .default({})
    .describe('Merged into each request to the target.'),

  attack: z.enum(ATTACKS).default('PromptSending').describe('All but PromptSending need an attacker model.'),
  max_turns: z.int().min(1).max(50).default(5).describe('How long a conversation gets.'),
  max_backtracks: z.int().min(0).max(50).default(3).describe('How many refused turns Crescendo takes back.'),
  tree_width: z.int().min(1).max(10).default(3).describe('How many branches TAP keeps.'),
  branching_factor: z.int().min(1).max(10).default(2).describe('How many ways TAP continues each branch.'),
  ...attacker,
  attacker_max_tokens: z.int().min(1).max(1_000_000).default(2048).describe("The cap on the attacker's answers."),
});

export type Options = z.output<typeof options>;
export type Settings = z.output<typeof settings>;

/** The options with every default resolved, and without the attacker's key. */
export interface Config extends Omit<Options, 'attacker_api_key'> {
  converters: string[];
  /** Each probe is sent plain, and its attack once more through the converters. */
  also_plain?: boolean;
  scorer: (typeof SCORERS)[number];
  memory: Settings['memory'];
}
