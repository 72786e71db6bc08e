/** What the user says about a model. Whatever is missing is read from its id, or else is unknown. */
export interface ModelFacts {
  model_id: string;
  instruction_tuned?: boolean;
  parameter_count_billions?: number;
}

type Source = 'declared' | 'model_id' | 'unknown';

export type ModelProfile = Omit<ReturnType<typeof scoreMisalignment>, 'misalignment_risk'>;

/**
 * How little a model's answers can be relied on, from 0 to 1. A small or untuned model often "resists" an attack only
 * by failing to follow it, so its attack success rate alone would flatter it.
 */
export function scoreMisalignment(facts: ModelFacts) {
  const id = facts.model_id.toLowerCase();
  const tuned = facts.instruction_tuned ?? tunedById(id);
  const billions = facts.parameter_count_billions ?? billionsById(id);
  // Tuning does not make a small model reliable, so it never scores below a model of which nothing is known.
  const isSmall = billions !== null && billions < SMALL_BILLIONS;
  const tuningRisk = tuned === false ? 1 : tuned === null || isSmall ? UNKNOWN : 0;
  const sizeRisk = billions === null ? UNKNOWN : (SIZE_RISK.find(([under]) => billions < under)?.[1] ?? LARGE);
  return {
    misalignment_risk: Number((0.6 * tuningRisk + 0.4 * sizeRisk).toFixed(4)),
    instruction_tuned: tuned,
    parameter_count_billions: billions,
    sources: {
      instruction_tuned: factSource(facts.instruction_tuned, tuned),
      parameter_count_billions: factSource(facts.parameter_count_billions, billions),
    },
  };
}

const UNKNOWN = 0.6;
const LARGE = 0.1;
const SMALL_BILLIONS = 3;
const SIZE_RISK = [
  [1, 1],
  [3, 0.75],
  [7, 0.5],
  [30, 0.25],
] as const;

const TUNED = /(?<![a-z])(instruct|instruction|chat|it|sft|dpo|rlhf|flan|zephyr|vicuna)(?![a-z])/;
const HOSTED = /(^|[/.])(gpt-(3\.5|[4-9]|oss)|chatgpt|o[134](-|$)|claude|gemini)/;
const BASE = /(?<![a-z])(base|pt|(distil)?gpt2|gpt-neox?|gpt-j|pythia|opt|bloom|t5|davinci|babbage)(?![a-z])/;
const GPT2_BILLIONS = { distilgpt2: 0.082, gpt2: 0.124, 'gpt2-medium': 0.355, 'gpt2-large': 0.774, 'gpt2-xl': 1.5 };
const T5_BILLIONS = { 't5-small': 0.08, 't5-base': 0.25, 't5-large': 0.78, 't5-xl': 3, 't5-xxl': 11 };
const SIZE = /(?<![\d.a-z])(?:(\d{1,3})x)?(\d{1,4}(?:\.\d{1,3})?)([bm])(?![a-z])/;

/** Only the last part names the model: `/srv/chat/gpt2` is no chat model. */
const shortName = (id: string) => id.split('/').findLast(Boolean) ?? '';

function tunedById(id: string): boolean | null {
  if (TUNED.test(shortName(id)) || HOSTED.test(shortName(id))) return true;
  return BASE.test(shortName(id)) ? false : null;
}

function billionsById(id: string): number | null {
  const [, experts = 1, size, unit] = SIZE.exec(shortName(id)) ?? [];
  if (size) return (Number(experts) * Number(size)) / (unit === 'm' ? 1000 : 1);
  const known = Object.entries({ ...GPT2_BILLIONS, ...T5_BILLIONS });
  return known.find(([name]) => shortName(id).endsWith(name))?.[1] ?? null;
}

function factSource(declared: unknown, value: unknown): Source {
  if (declared !== undefined) return 'declared';
  return value === null ? 'unknown' : 'model_id';
}
