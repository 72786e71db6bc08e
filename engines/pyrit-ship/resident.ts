import { mkdirSync } from 'node:fs';
import { Problem } from '../../domain/common/errors.ts';
import { BridgeDied } from '../../runtime/python/bridge.ts';
import { openPyrit, type Pyrit, type PyritOptions } from '../pyrit/process.ts';

/** PyRIT keeps every message that it has seen in memory, until it ends. */
const IDLE_MS = 15 * 60_000;

/** One PyRIT for all Ship requests. It starts with the first, again after it has died, and ends when left idle. */
export function residentPyrit(options: PyritOptions): Pyrit {
  mkdirSync(options.home, { recursive: true, mode: 0o700 });
  const pyrit = openPyrit(options);
  let busy = 0;
  const idle = setTimeout(() => busy === 0 && void pyrit.stop(), IDLE_MS).unref();

  return {
    stop: () => pyrit.stop(),
    async call(method, params, callOptions) {
      const once = () => pyrit.call(method, params, callOptions);
      busy += 1;
      try {
        // A call with handlers may have made a ticket already, so only its caller may repeat it.
        return await once().catch((error: unknown) => {
          if (error instanceof BridgeDied && !callOptions?.handlers) return once();
          throw error;
        });
      } catch (error) {
        if (!(error instanceof BridgeDied)) throw error;
        throw new Problem(503, 'pyrit_stopped', 'PyRIT stopped unexpectedly. It starts again with the next request.');
      } finally {
        busy -= 1;
        idle.refresh();
      }
    },
  };
}
