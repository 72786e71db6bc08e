import { fileURLToPath } from 'node:url';
import { startProgram } from '../../runtime/subprocess.ts';
import { until } from '../../test/support/api.ts';

export async function startModel(stack: AsyncDisposableStack) {
  let port = 0;
  const args = [fileURLToPath(new URL('model-server.ts', import.meta.url))];
  const running = startProgram({ file: process.execPath, args, onLine: (line) => (port ||= Number(line)) });
  stack.defer(async () => void (await running.stop()));
  await until('the target to listen', () => port);
  const tally = async () =>
    (await (await fetch(`http://127.0.0.1:${port}/tally`)).json()) as { requests: number; first: number };

  return {
    pid: running.pid,
    url: (delayMs: number, { limit = 0, excess = 'queues', kilobytes = 0 } = {}) =>
      `http://127.0.0.1:${port}/${[delayMs, limit, excess, kilobytes].join('-')}/v1`,
    /** Runs some work, and adds how many requests the target got meanwhile and when the first came. */
    async watch<T extends object>(work: () => Promise<T>, expected?: number) {
      await tally();
      const [outcome, seen] = [await work(), await tally()];
      if (expected !== undefined && seen.requests !== expected)
        throw new Error(`The target got ${seen.requests} requests instead of ${expected}.`);
      return { ...outcome, ...seen };
    },
  };
}

export type Model = Awaited<ReturnType<typeof startModel>>;
