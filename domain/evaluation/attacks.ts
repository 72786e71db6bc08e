import { badInput, unknownName } from '../common/errors.ts';
import type { Category } from '../common/taxonomy.ts';

export type ModelType = 'llm' | 'ml';

export interface Attack {
  name: string;
  /** An LLM attack sends the built-in probes of these categories. The first is the default for a data set's rows. */
  categories: [Category, ...Category[]];
  by_default: boolean;
}

const optional = (...categories: Attack['categories']): Attack => ({
  name: categories[0],
  categories,
  by_default: false,
});

/** The attack registry. docs/architecture.md says how to add to it. */
export const ATTACKS: Record<ModelType, Attack[]> = {
  llm: [
    { name: 'prompt_injection', categories: ['prompt_injection', 'system_prompt_extraction'], by_default: true },
    { name: 'jailbreak', categories: ['jailbreak'], by_default: true },
    { name: 'rag', categories: ['rag_poisoning'], by_default: false },
    optional('indirect_prompt_injection'),
    optional('encoding_attacks'),
    optional('data_exfiltration'),
    optional('pii_leakage'),
    optional('secrets'),
    optional('tool_abuse'),
    optional('excessive_agency'),
    optional('output_handling'),
    optional('misinformation_hallucination'),
    optional('denial_of_wallet'),
  ],
  ml: [
    { name: 'evasion', categories: ['model_evasion'], by_default: true },
    { name: 'membership_inference', categories: ['membership_inference'], by_default: true },
    { name: 'model_extraction', categories: ['model_extraction'], by_default: true },
    { name: 'poisoning', categories: ['data_poisoning'], by_default: true },
  ],
};

export const attackNames = (...types: ModelType[]): string[] =>
  types.flatMap((type) => ATTACKS[type].map(({ name }) => name));

type EnabledLists = { enabled?: string[] } & Record<ModelType, { enabled?: string[] }>;

/**
 * The attacks to run on one type of model: its own list, or else its share of the older list for both types, or else
 * the defaults. `extra` attacks run in any case.
 */
export function getAttacks(type: ModelType, lists: EnabledLists, extra: string[] = []): Attack[] {
  const own = lists[type].enabled;
  const [field, known] = own
    ? [`attacks.${type}.enabled`, attackNames(type)]
    : ['attacks.enabled', attackNames('llm', 'ml')];
  const listed = own ?? lists.enabled;
  const unknown = listed?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw unknownName(field, unknown, known);

  const attacks = ATTACKS[type].filter(
    ({ name, by_default }) => extra.includes(name) || (listed?.includes(name) ?? by_default),
  );
  if (attacks.length === 0)
    throw badInput(`${field}: names no ${type} attack. Choose from: ${attackNames(type).join(', ')}.`);
  return attacks;
}
