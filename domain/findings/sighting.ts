import type { ResultDraft } from '../results/result.ts';
import type { Description } from './finding.ts';

export interface Weakness extends Description {
  /** Set when one particular secret leaked. It then identifies the weakness in place of `key`, and is stored encrypted. */
  secret?: string;
  /** Nothing narrower than the attack's category is known, so its examples may have different causes. */
  broad?: true;
}

/** A weakness before its advice is added. `evidence` is the part of the result's evidence that the advice may use. */
export type Sighting = Pick<Weakness, 'key' | 'title' | 'why' | 'secret' | 'broad'> & {
  category?: string;
  evidence?: object;
};

export const hasProof = ({ evidence }: ResultDraft, kind: string) => !!evidence.hard_evidence?.includes(kind);
