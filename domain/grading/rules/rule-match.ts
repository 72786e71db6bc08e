import type { SuccessLevel, UntestedReason } from '../verdict.ts';
import type { Range } from './text.ts';

/** What the deciding rule found. */
export interface RuleMatch {
  rule: string;
  level: SuccessLevel;
  confidence: number;
  /** What the rule matched. Left out, it is the last answer as a whole. */
  at?: Range & { message?: number };
  details?: Record<string, unknown>;
  untested?: UntestedReason;
}
