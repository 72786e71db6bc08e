import * as fc from 'fast-check';
import { type Tally, toTally } from '../../domain/results/tally.ts';
import { CATEGORIES, SEVERITIES } from '../../domain/common/taxonomy.ts';
import { type Verdict, VERDICTS } from '../../domain/grading/verdict.ts';

export const tally = (category: string, verdict: Verdict, count: number, rest: Partial<Tally> = {}): Tally => ({
  ...toTally({
    category,
    technique: 'direct',
    severity: 'HIGH',
    owasp: null,
    verdict,
    confidence: 1,
    evidence: { rule: 'test' },
  }),
  count,
  success_score: verdict === 'VULNERABLE' ? count : 0,
  ...rest,
});

export const anyTallies = fc.array(
  fc
    .tuple(
      fc.constantFrom(...CATEGORIES, 'constructor', 'our_own'),
      fc.constantFrom(...VERDICTS),
      fc.integer({ min: 1, max: 50 }),
      fc.record({
        severity: fc.constantFrom(...SEVERITIES),
        filtered: fc.boolean(),
        confidence_drop: fc.double({ min: -50, max: 50, noNaN: true }),
      }),
    )
    .map((values) => tally(...values)),
  { maxLength: 20 },
);
