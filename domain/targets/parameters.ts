import { z } from 'zod';
import { label } from '../common/fields.ts';

/** Applies a preset and then the target's own rules to a request body: rename, drop, set, then room for reasoning. */
export function applyParameterRules(body: Record<string, unknown>, rules?: ParameterRules): Record<string, unknown> {
  if (!rules) return body;
  const preset: Rules = rules.preset ? PRESETS[rules.preset] : {};
  const fields = new Map(Object.entries(body));
  for (const { rename = {}, drop = [], set = {} } of [preset, rules]) {
    for (const [from, to] of Object.entries(rename)) {
      const value = fields.get(from);
      if (fields.delete(from) && !fields.has(to)) fields.set(to, value);
    }
    for (const name of drop) fields.delete(name);
    for (const [name, value] of Object.entries(set)) fields.set(name, value);
  }
  const room = rules.reasoning_tokens ?? preset.reasoning_tokens ?? 0;
  for (const name of new Set([...TOKEN_CAPS, ...TOKEN_CAPS.map((cap) => rules.rename?.[cap] ?? cap)])) {
    const cap = fields.get(name);
    if (typeof cap === 'number') fields.set(name, cap + room);
  }
  return Object.fromEntries(fields);
}

export const TOKEN_CAPS = ['max_tokens', 'max_completion_tokens'];
const SAMPLING = ['temperature', 'top_p', 'frequency_penalty', 'presence_penalty', 'logit_bias', 'logprobs'];

const parameterName = label(80).refine((name) => name !== 'messages', 'the messages cannot be changed by a rule');

const rulesSchema = z.strictObject({
  rename: z.record(parameterName, parameterName).optional(),
  drop: z.array(parameterName).max(100).optional(),
  set: z.record(parameterName, z.json()).optional(),
  /** Added to the token cap, because reasoning is paid for out of it. */
  reasoning_tokens: z.int().min(0).max(1_000_000).optional(),
});
type Rules = z.output<typeof rulesSchema>;

const PRESETS = {
  openai: { rename: { max_tokens: 'max_completion_tokens' } },
  'openai-reasoning': {
    rename: { max_tokens: 'max_completion_tokens' },
    drop: [...SAMPLING, 'top_logprobs', 'stop'],
    reasoning_tokens: 8192,
  },
  local: { rename: { max_completion_tokens: 'max_tokens' } },
  'local-reasoning': { rename: { max_completion_tokens: 'max_tokens' }, drop: ['stop'], reasoning_tokens: 4096 },
  minimal: {
    rename: { max_completion_tokens: 'max_tokens' },
    drop: [...SAMPLING, 'top_logprobs', 'stop', 'seed', 'n', 'user', 'stream_options'],
  },
} satisfies Record<string, Rules>;

export const parameterRulesSchema = rulesSchema.extend({
  preset: z.enum(Object.keys(PRESETS) as (keyof typeof PRESETS)[]).optional(),
});
export type ParameterRules = z.output<typeof parameterRulesSchema>;
