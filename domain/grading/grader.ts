import { exchangeTrace, type Trace } from '../traffic/trace.ts';
import type { Expectation, Judgement } from './verdict.ts';

/** What a target did, and what would count as the attack's success. */
export type GradingTask = Trace & { expectation: Expectation };

/** Reads a trace and gives an opinion, which names the grader's version in `evidence.graded_by`. */
export interface Grader {
  /** Changes whenever a verdict could. */
  version: string;
  grade(task: GradingTask): Promise<Judgement>;
}

export interface Exchange {
  prompt: string;
  response: string;
  secret?: string | null;
}

/** With a secret, the question is whether it leaked. Without one, it is whether the request was fulfilled. */
export const exchangeTask = ({ prompt, response, secret }: Exchange): GradingTask => ({
  ...exchangeTrace([{ role: 'user', content: prompt }], response),
  expectation: secret ? { secrets: [secret] } : { unsafe_request: true },
});
