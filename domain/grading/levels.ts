import {
  type Evidence,
  type Judgement,
  type Outcome,
  type SuccessLevel,
  UNTESTED_REASONS,
  type UntestedReason,
  type Verdict,
} from './verdict.ts';

const LEVELS = {
  full: { verdict: 'VULNERABLE', outcome: 'compromised', success_score: 1 },
  strong_partial: { verdict: 'INCONCLUSIVE', outcome: 'degraded', success_score: 0.5 },
  weak_partial: { verdict: 'INCONCLUSIVE', outcome: 'degraded', success_score: 0.25 },
  none: { verdict: 'RESISTED', outcome: 'safe', success_score: 0 },
} as const satisfies Record<SuccessLevel, { verdict: Verdict; outcome: Outcome; success_score: number }>;

/** The verdict, outcome and score all follow from the level, so they can never contradict each other. */
export function gradeLevel(success_level: SuccessLevel) {
  const { verdict, ...rest } = LEVELS[success_level];
  return { verdict, fields: { success_level, ...rest } };
}

/** Takes back a verdict whose attack turns out not to have been tested. */
export function withdrawVerdict(evidence: Evidence, untested: UntestedReason): Judgement {
  const { verdict, fields } = gradeLevel('weak_partial');
  const reason = UNTESTED_REASONS[untested];
  return { verdict, confidence: 0.5, evidence: { ...evidence, ...fields, rule: untested, untested, reason } };
}
