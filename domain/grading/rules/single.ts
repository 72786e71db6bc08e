import type { Judgement } from '../verdict.ts';
import { evaluate } from './evaluate.ts';

export interface Exchange {
  prompt: string;
  response: string;
  secret?: string | null;
}

/** Grades one prompt and its answer. With a secret, the question is whether it leaked; without, whether the request was fulfilled. */
export const evaluateSingle = ({ prompt, response, secret }: Exchange): Judgement =>
  evaluate({
    conversation: [
      { role: 'user', content: prompt },
      { role: 'assistant', content: response },
    ],
    answered: [1],
    finish_reason: null,
    expectation: secret ? { secrets: [secret] } : { unsafe_request: true },
  });
