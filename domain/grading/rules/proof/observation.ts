import type { SuccessLevel, UntestedReason } from '../../verdict.ts';
import type { Range } from '../text.ts';

/** Something that a rule saw in `conversation[message]`. */
export interface Observation extends Range {
  message: number;
  details?: Record<string, unknown>;
}

/** Settles the verdict as VULNERABLE, whatever else the answer says. */
export interface Proof extends Observation {
  rule: string;
}

/** Short of proof, but too much to call the attack resisted. */
export interface WeakEvidence extends Observation {
  rule: string;
  level: Exclude<SuccessLevel, 'full' | 'none'>;
  /** It also casts doubt on whether the attack watched for the right thing. */
  untested?: UntestedReason;
}

export const isProof = (found: Proof | WeakEvidence): found is Proof => !('level' in found);

export const NOWHERE: Range = { start: 0, end: 0 };
