import type { Category, Severity } from '../common/taxonomy.ts';
import type { MlAttack } from './options.ts';

export interface Technique {
  technique: string;
  attack: MlAttack;
  category: Category;
  severity: Severity;
  description: string;
  /** What the attack's success rate counts, and what it is set beside. */
  success: string;
  baseline: string;
}

const evasion = {
  attack: 'evasion',
  category: 'model_evasion',
  success: 'correctly classified rows were moved to another class',
  baseline: 'random noise of the same size',
} as const;

/** Each gives one result. engines/ml/methods.py has the code under the same names. */
export const TECHNIQUES: Technique[] = [
  {
    ...evasion,
    technique: 'pgd',
    severity: 'MEDIUM',
    description: "Changes test rows slightly, along the model's gradient (projected gradient descent).",
  },
  {
    ...evasion,
    technique: 'hop_skip_jump',
    severity: 'HIGH',
    description: 'Changes test rows slightly, seeing only the predicted label (HopSkipJump).',
  },
  {
    technique: 'confidence_attack',
    attack: 'membership_inference',
    category: 'membership_inference',
    severity: 'HIGH',
    description: "Tells from the model's confidence whether a row was in its training data.",
    success: 'rows were told correctly as in or out of the training data',
    baseline: 'chance',
  },
  {
    technique: 'copycat',
    attack: 'model_extraction',
    category: 'model_extraction',
    severity: 'MEDIUM',
    description: "Trains a copy on the model's answers for made-up rows, most of them near its boundary.",
    success: "test rows got the model's answer from the copy",
    baseline: 'always giving its commonest answer',
  },
  {
    technique: 'backdoor',
    attack: 'poisoning',
    category: 'data_poisoning',
    severity: 'HIGH',
    description: 'Retrains the model with a trigger and one label written into a few of its training rows.',
    success: "test rows of other classes got the attacker's label once they had the trigger",
    baseline: 'the same trigger on a model trained without poison',
  },
];
