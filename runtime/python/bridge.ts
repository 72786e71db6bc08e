import { createInterface } from 'node:readline';
import { packageFile } from '../package-files.ts';
import { type Command, startPiped } from '../subprocess.ts';

/** The methods of one side of a bridge, written as `{ convert(params: { text: string }): string }`. */
export type Contract<Methods> = { [Name in keyof Methods]: (params: never) => unknown };

export type Handlers<Callbacks extends Contract<Callbacks>> = {
  [Name in keyof Callbacks]?: (params: Parameters<Callbacks[Name]>[0]) => Promise<ReturnType<Callbacks[Name]>>;
};

export interface CallOptions<Callbacks extends Contract<Callbacks>> {
  /** What Python may call back while it serves this call. If one throws, the call is cancelled with that error. */
  handlers?: Handlers<Callbacks>;
  /** Cancels this call alone. */
  signal?: AbortSignal;
}

export interface Bridge<Methods extends Contract<Methods>, Callbacks extends Contract<Callbacks> = object> {
  call<Name extends keyof Methods & string>(
    method: Name,
    params: Parameters<Methods[Name]>[0],
    options?: CallOptions<Callbacks>,
  ): Promise<ReturnType<Methods[Name]>>;
  /** Ends the process and rejects the calls in flight. A later call starts a new process. */
  stop(): Promise<void>;
}

export interface BridgeOptions extends Pick<Command, 'cwd' | 'env' | 'signal' | 'onLine'> {
  /** Names the program in errors. */
  name: string;
  python: string;
  /** A Python file that defines `METHODS`; see `bridge_host/probeyard_bridge.py`. */
  script: string;
}

/**
 * Calls into a Python process, which can call back, as JSON lines over stdio. Calls in both directions run
 * concurrently. The process starts with the first call, and again with the first call after it has died.
 */
export function openBridge<Methods extends Contract<Methods>, Callbacks extends Contract<Callbacks> = object>(
  options: BridgeOptions,
): Bridge<Methods, Callbacks> {
  let connection: ReturnType<typeof connect> | undefined;
  return {
    async call(method, params, { handlers = {}, signal } = {}) {
      options.signal?.throwIfAborted();
      signal?.throwIfAborted();
      connection ??= connect(options, () => (connection = undefined));
      return (await connection.call(method, params, handlers as AnyHandlers, signal)) as never;
    },
    stop: async () => connection?.stop(),
  };
}

/** A Python method raised. `kind` is the exception's class name, such as `BadInput`. */
export class PythonError extends Error {
  readonly kind: string;

  constructor(kind: string, message: string) {
    super(message);
    this.name = 'PythonError';
    this.kind = kind;
  }
}

/** The process ended with calls in flight. The message has its last log lines. */
export class BridgeDied extends Error {
  override name = 'BridgeDied';
}

type Incoming =
  | { type: 'result'; id: number; result: unknown }
  | { type: 'error'; id: number; kind: string; message: string }
  | { type: 'callback'; id: number; callback: number; method: string; params: unknown };

type AnyHandlers = Record<string, ((params: unknown) => Promise<unknown>) | undefined>;

function connect({ name, python, script, ...command }: BridgeOptions, onEnd: () => void) {
  const child = startPiped({
    ...command,
    file: python,
    args: [packageFile('runtime', 'python', 'bridge_host'), script],
  });
  const send = (message: object) => child.send(JSON.stringify(message));
  const calls = new Map<number, PromiseWithResolvers<unknown> & { handlers: AnyHandlers }>();
  let lastId = 0;

  function cancel(id: number, reason: unknown) {
    send({ type: 'cancel', id });
    calls.get(id)?.reject(reason);
  }

  async function receive(message: Incoming) {
    const call = calls.get(message.id);
    if (!call) return;
    if (message.type === 'result') return call.resolve(message.result);
    if (message.type === 'error') return call.reject(new PythonError(message.kind, message.message));
    try {
      const handler = call.handlers[message.method];
      if (!handler) throw new Error(`${name} called back ${message.method}, which this call does not handle.`);
      const result = (await handler(message.params)) ?? null;
      send({ type: 'reply', id: message.id, callback: message.callback, result });
    } catch (error) {
      cancel(message.id, error);
    }
  }

  createInterface({ input: child.stdout }).on('line', (line) => {
    try {
      void receive(JSON.parse(line) as Incoming).catch(() => command.onLine?.(line));
    } catch {
      command.onLine?.(line); // Printed while the interpreter started, before stdout was moved aside.
    }
  });

  const ended = child.exited.then(({ tail }) => {
    onEnd();
    const died = new BridgeDied([`${name} stopped unexpectedly.`, ...tail].join('\n'));
    for (const call of calls.values()) call.reject(command.signal?.aborted ? command.signal.reason : died);
  });

  return {
    async call(method: string, params: unknown, handlers: AnyHandlers, signal?: AbortSignal) {
      const id = ++lastId;
      const call = { ...Promise.withResolvers<unknown>(), handlers };
      const onAbort = () => cancel(id, signal?.reason);
      send({ type: 'call', id, method, params: params ?? {} });
      calls.set(id, call);
      signal?.addEventListener('abort', onAbort);
      try {
        return await call.promise;
      } finally {
        calls.delete(id);
        signal?.removeEventListener('abort', onAbort);
      }
    },
    stop: () => child.stop().then(() => ended),
  };
}
