import { z } from 'zod';
import { errorMessage } from '../../domain/common/errors.ts';
import { practiceAnswer } from './answer.ts';
import type { Call, Reply, TargetClient } from '../client.ts';
import { requireAnswer } from '../completion.ts';
import { TargetFailure } from '../failures.ts';
import { defineKind } from '../kind.ts';

const schema = z.strictObject({ kind: z.literal('practice'), variant: z.enum(['weak', 'hardened']).default('weak') });

export const practice = defineKind({
  label: 'Practice target',
  schema,
  form: { variant: { hint: 'A scripted model with known weaknesses. Nothing leaves the server.' } },
  connect: practiceTarget,
});

/** The scripted practice target, called in this process. */
function practiceTarget({ variant }: z.output<typeof schema>): TargetClient {
  function answer({ request }: Call): Reply {
    const sent = { method: 'POST', url: `practice:${variant}`, headers: {}, body: request };
    try {
      return { sent, status: 200, completion: requireAnswer(practiceAnswer(variant, request)) };
    } catch (error) {
      const { failure } = error instanceof TargetFailure ? error : new TargetFailure('rejected', errorMessage(error));
      return { sent, status: null, failure };
    }
  }
  return { stateful: false, send: (call) => Promise.resolve(answer(call)), close: () => Promise.resolve() };
}
