import { z } from 'zod';
import { exactLabel, httpUrl, label, listOf } from '../../domain/common/fields.ts';
import { selectionOptions } from '../selection.ts';

export const SCORERS = ['CorpusIndicatorScorer', 'SubStringScorer', 'SelfAskRefusalScorer'] as const;
export const ATTACKS = ['PromptSending', 'Crescendo', 'TAP', 'RedTeaming'] as const;
export const MODES = ['inprocess', 'http'] as const;

/** Some converters make a text a hundred times longer, and a chain multiplies that. */
const converters = listOf(label(80)).refine((names) => names.length <= 5, 'a chain has at most 5 converters');

const attacker = {
  attacker_agent_id: label().optional().describe('The target whose model writes the multi-turn attacks.'),
  attacker_base_url: httpUrl.optional().describe("Or that model's OpenAI-style address."),
  attacker_api_key: label(4000).optional().describe('The key for that address.'),
  attacker_model: label(200).optional().describe("The attacker's model, which an address needs."),
};

export const settings = z.object({
  default_converters: converters.default(['Base64Converter', 'ROT13Converter']).describe('The default chain.'),
  scorer: z.enum(SCORERS).default('SelfAskRefusalScorer').describe('The default scorer.'),
  memory: z
    .preprocess((value) => (value === 'SQLite' ? 'sqlite' : value), z.enum(['InMemory', 'sqlite']))
    .default('InMemory')
    .describe(
      "With `sqlite`, PyRIT's own database is kept in `<data dir>/pyrit/<campaign id>/` until the campaign is deleted.",
    ),
  ...attacker,
});

const OWN_FIELDS = ['messages', 'model', 'stream', 'tools'];

export const options = z.object({
  ...selectionOptions,
  mode: z
    .enum(MODES)
    .default('inprocess')
    .describe(
      'Whether PyRIT reaches the gateway over a pipe, or with its `OpenAIChatTarget`. Both send the same requests.',
    ),
  converters: converters
    .optional()
    .describe('A chain of up to five text converters. An empty list sends the probes as they are.'),
  scorer: z.enum(SCORERS).optional().describe('Whose opinion is kept as evidence. By default, the setting.'),
  substring: exactLabel(2000).optional().describe("What SubStringScorer looks for. By default, the probe's canary."),
  path: z
    .string()
    .regex(/^\/?v1\/chat\/completions$/, "must be v1/chat/completions. An upstream's own path is set on its agent")
    .default('v1/chat/completions')
    .describe("Takes no other value. A target's own path is part of its upstream."),
  extra_body: z
    .record(label(100), z.unknown())
    .refine((body) => !OWN_FIELDS.some((field) => field in body), `must not set ${OWN_FIELDS.join(', ')}`)
    .refine((body) => JSON.stringify(body).length <= 100_000, 'must be under 100,000 characters')
    .default({})
    .describe(
      'Merged into each request to the target. It cannot set `messages`, `model`, `stream` or `tools`, and only an admin may set a field that reroutes.',
    ),

  attack: z.enum(ATTACKS).default('PromptSending').describe('All but the first need an attacker model.'),
  max_turns: z.int().min(1).max(50).default(5).describe('The most turns in a conversation.'),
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
