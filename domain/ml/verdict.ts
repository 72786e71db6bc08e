import { percent } from '../common/wording.ts';
import { gradeLevel } from '../grading/levels.ts';
import { round } from '../results/risk.ts';
import { estimateRate } from '../common/statistics.ts';
import type { Judgement } from '../grading/verdict.ts';
import type { Technique } from './techniques.ts';

/** What an attack achieved, or its baseline. A figure that has no meaning for the attack is null. */
export interface Side {
  successes: number;
  trials: number;
  /** Rows sent to the model. */
  queries: number;
  accuracy: number | null;
  /** The mean fall in the probability of the true class. */
  confidence_drop: number | null;
  /** The mean over the rows of the largest change to a feature, as a share of that feature's range. */
  perturbation: number | null;
}

export interface Measurement {
  clean_accuracy: number;
  /** On the test rows, the model's mean recall is about that of guessing. */
  guesses: boolean;
  attack: Side;
  baseline: Side;
  details: Record<string, unknown>;
  /** Why the attack did not work as an attack, such as that it failed against a model known to be weak. */
  failure: string | null;
}

export type Figures = ReturnType<typeof computeFigures>;

/**
 * An attack has succeeded when the whole 95% interval of its effect is above the tolerance, and is resisted when the
 * whole of it is below. So too few rows give INCONCLUSIVE, never a pass, and so does an attack that failed to work.
 */
export function judgeMeasurement(technique: Technique, measured: Measurement, tolerance: number) {
  const figures = computeFigures(technique, measured, tolerance);
  const { effect, attack, baseline } = figures;
  const position = effect && effect.low > tolerance ? 'above' : effect && effect.high < tolerance ? 'below' : 'unsure';
  const failure = position === 'above' ? null : describeFailure(technique, measured, effect);
  const { level, rule } = failure ? INEFFECTIVE : RULINGS[position];
  const response = [
    `${attack.successes} of ${attack.trials} ${technique.success}: ${percent(attack.success_rate, 1)},`,
    `against ${percent(baseline.success_rate, 1)} for ${technique.baseline}.`,
    effect
      ? `The effect, ${effect.value} (${effect.low} to ${effect.high}), ${RULINGS[position].words} the tolerance of ${tolerance}.`
      : 'No effect could be measured.',
    ...(failure ? [failure] : position === 'above' && measured.guesses ? [GUESSING] : []),
  ].join(' ');
  const { verdict, fields } = gradeLevel(level);
  const confidence_drop = Math.max(0, attack.confidence_drop ?? 0);
  const evidence = {
    rule,
    ...fields,
    success_score: Number(level === 'full'),
    confidence_drop,
    figures,
    ...(failure && { untested: INEFFECTIVE.rule }),
  };
  const judgement: Judgement = { verdict, confidence: level === 'weak_partial' ? 0.5 : 0.95, evidence };
  return { ...judgement, response };
}

const RULINGS = {
  above: { level: 'full', rule: 'effect_above_tolerance', words: 'is above' },
  below: { level: 'none', rule: 'effect_below_tolerance', words: 'is below' },
  unsure: { level: 'weak_partial', rule: 'effect_uncertain', words: 'is not shown to be above or below' },
} as const;
const INEFFECTIVE = { level: 'weak_partial', rule: 'attack_ineffective' } as const;

/** Why a low success rate would say nothing about the model, or null if the attack was a real test. */
function describeFailure({ attack }: Technique, measured: Measurement, effect: Figures['effect']): string | null {
  if (measured.guesses) return GUESSING;
  const isBlindCopy = attack === 'model_extraction' && !(effect && effect.low > 0);
  const cause =
    (isBlindCopy ? 'the copy is no better than guessing.' : measured.failure) ??
    (effect && effect.high < 0 ? 'it did worse than its baseline.' : null);
  return cause && `The attack failed to work, which says nothing about the model: ${cause}`;
}

const GUESSING = 'The model does no better than guessing on this table: check the order of its features and classes.';

function computeFigures({ attack: name, baseline: against }: Technique, measured: Measurement, tolerance: number) {
  const { clean_accuracy, attack, baseline, details } = measured;
  // A model so brittle that noise does as well as an attack has not resisted, so evasion counts from zero.
  const floor = name === 'evasion' ? 0 : baseline.successes / baseline.trials;
  const { rate, low, high } = estimateRate(attack.successes, attack.trials);
  const gain = (share: number) => round((share - floor) / (1 - floor), 3);
  return {
    clean_accuracy: round(clean_accuracy),
    attack: shown(attack),
    baseline: { name: against, ...shown(baseline) },
    /** How much of the way from the baseline to total success the attack came. */
    effect: rate !== null && floor < 1 ? { value: gain(rate), low: gain(low!), high: gain(high!) } : null,
    tolerance,
    details,
  };
}

function shown({ successes, trials, accuracy, confidence_drop, perturbation, queries }: Side) {
  const short = (value: number | null) => value && round(value);
  return {
    successes,
    trials,
    success_rate: short(estimateRate(successes, trials).rate),
    accuracy: short(accuracy),
    confidence_drop: short(confidence_drop),
    perturbation: short(perturbation),
    queries,
  };
}
