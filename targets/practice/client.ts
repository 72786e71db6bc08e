import { errorMessage } from '../../domain/common/errors.ts';
import { practiceAnswer } from './answer.ts';
import type { UpstreamOf } from '../../domain/targets/upstream.ts';
import type { Call, Reply, TargetClient } from '../client.ts';
import { requireAnswer } from '../completion.ts';
import { TargetFailure } from '../failures.ts';

/** The scripted practice target, called in this process. */
export function practiceTarget({ variant }: UpstreamOf<'practice'>): TargetClient {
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
