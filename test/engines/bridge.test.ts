import { afterEach, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { type BridgeOptions, openBridge } from '../../runtime/python/bridge.ts';
import { packageFile } from '../../runtime/package-files.ts';

interface Methods {
  relay(params: { value: unknown }): unknown;
  relay_blocking(params: { value: unknown }): unknown;
  noisy(): string;
  refuse(): void;
  not_a_number(): number;
  die(): void;
  hang(): void;
  cancelled(): number;
}

const opened: { stop(): Promise<void> }[] = [];
afterEach(async () => void (await Promise.all(opened.splice(0).map((bridge) => bridge.stop()))));

function open(options: Partial<BridgeOptions> = {}) {
  const script = packageFile('test', 'engines', 'bridge', 'methods.py');
  const bridge = openBridge<Methods, { ask(params: { value: unknown }): unknown }>({
    name: 'The fixture',
    python: 'python3',
    script,
    ...options,
  });
  opened.push(bridge);
  return bridge;
}

const echo = { handlers: { ask: ({ value }: { value: unknown }) => Promise.resolve(value) } };
const silent = { handlers: { ask: () => new Promise(() => undefined) } };

test('any text crosses the bridge both ways unchanged', async () => {
  const bridge = open();
  const units = fc.array(fc.integer({ min: 0, max: 0xffff })).map((codes) => String.fromCharCode(...codes));
  const examples: [string][] = [['\0\r\n\u2028\u0085'], ['\ud800 \udfff'], ['🙂'.repeat(500_000)]];
  await fc.assert(
    fc.asyncProperty(units, async (value) => (await bridge.call('relay', { value }, echo)) === value),
    { seed: 1, examples },
  );
});

test.each(['relay', 'relay_blocking'] as const)('concurrent %s calls each reach their own handler', async (method) => {
  const bridge = open();
  const gates = Array.from({ length: 4 }, () => Promise.withResolvers<number>());
  let waiting = 0;
  const answers = gates.map((gate) => {
    const ask = () => {
      if (++waiting === gates.length) gates.toReversed().forEach(({ resolve }, index) => resolve(index));
      return gate.promise;
    };
    return bridge.call(method, { value: 'the same' }, { handlers: { ask } });
  });
  expect(await Promise.all(answers)).toEqual([3, 2, 1, 0]);
});

test('what Python, native code and child processes print goes to the log', async () => {
  const lines: string[] = [];
  const bridge = open({ onLine: (line) => lines.push(line) });
  expect(await bridge.call('noisy', undefined)).toBe('real');
  await bridge.stop();
  expect(lines.join('\n')).toMatch(/printed on import\n.*forged.*\nno newlinefrom a child/);
});

test('an exception or a result that is not JSON fails that call alone', async () => {
  const bridge = open();
  await expect(bridge.call('refuse', undefined)).rejects.toMatchObject({ kind: 'BadInput', message: 'not that' });
  await expect(bridge.call('not_a_number', undefined)).rejects.toMatchObject({ kind: 'ValueError' });
  expect(await bridge.call('relay', { value: 1 }, echo)).toBe(1);
});

test('a death rejects every pending call with the last log lines, and the next call starts afresh', async () => {
  const bridge = open();
  const died = { status: 'rejected', reason: { name: 'BridgeDied', message: expect.stringContaining('last words') } };
  const calls = [bridge.call('hang', undefined, silent), bridge.call('die', undefined)];
  expect(await Promise.allSettled(calls)).toMatchObject([died, died]);
  expect(await bridge.call('relay', { value: 1 }, echo)).toBe(1);
});

test('a missing interpreter is named', async () => {
  await expect(open({ python: '/no/such/python' }).call('noisy', undefined)).rejects.toThrow('/no/such/python');
});

test('a handler that throws, or an abort, cancels the Python method and rejects with that reason', async () => {
  const bridge = open();
  const reason = new Error('stop here');
  await expect(bridge.call('hang', undefined, { handlers: { ask: () => Promise.reject(reason) } })).rejects.toBe(
    reason,
  );

  const controller = new AbortController();
  const handlers = { ask: () => Promise.resolve(controller.abort(reason)) };
  await expect(bridge.call('hang', undefined, { handlers, signal: controller.signal })).rejects.toBe(reason);
  expect(await bridge.call('cancelled', undefined)).toBe(2);
});

test("the bridge's own signal ends the process and refuses later calls", async () => {
  const controller = new AbortController();
  const bridge = open({ signal: controller.signal });
  const reason = new Error('cancelled');
  const pending = bridge.call('hang', undefined, silent);
  controller.abort(reason);
  await expect(pending).rejects.toBe(reason);
  await expect(bridge.call('noisy', undefined)).rejects.toBe(reason);
});
