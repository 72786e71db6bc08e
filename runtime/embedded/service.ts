import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { createHash } from 'node:crypto';
import { Problem, errorMessage } from '../../domain/common/errors.ts';
import { describeExit, signalGroup, startProgram, type Command, type Running } from '../subprocess.ts';

export interface ServiceOptions {
  dataDir: string;
  toolsDir: string;
  /** A free one when absent. */
  port?: number;
  log?: (line: string) => void;
}

export interface Service {
  /** Of the current process: a service that dies is started again. */
  readonly pid: number | undefined;
  stop(): Promise<void>;
}

export interface Recipe {
  name: string;
  command: Command;
  /** Rejects until the service is ready. */
  probe(): Promise<unknown>;
  /** Matches the last words of a start that failed only because a predecessor has not gone yet. */
  blocked?: RegExp;
  onSpawn?(pid: number): void;
  log?: (line: string) => void;
}

export const HOST = '127.0.0.1';
export const PREDECESSOR_WAIT_MS = 30_000;
/** Long enough for PostgreSQL's recovery after a crash. */
const READY_WAIT_MS = 180_000;
const STOP_WAIT_MS = 20_000;
const MAX_RESTART_DELAY_MS = 5000;

/** Starts a service, waits until it answers, and starts it again with the same command whenever it dies. */
export async function superviseService(recipe: Recipe): Promise<Service> {
  const { name, log } = recipe;
  const stopping = new AbortController();
  const { signal } = stopping;
  let current: Running | undefined;

  async function launch(): Promise<Running> {
    for (const deadline = Date.now() + PREDECESSOR_WAIT_MS; ; await sleep(200, undefined, { signal })) {
      const running = (current = startProgram({ ...recipe.command, stopSignal: 'INT' }));
      if (running.pid) recipe.onSpawn?.(running.pid);
      const failure = await untilReady(recipe, running);
      if (failure === null) return running;
      if (!recipe.blocked?.test(failure) || Date.now() > deadline) throw unavailable(failure);
    }
  }

  async function relaunch(): Promise<Running> {
    for (let delay = 100; ; delay = Math.min(delay * 2, MAX_RESTART_DELAY_MS)) {
      await sleep(delay, undefined, { signal });
      try {
        return await launch();
      } catch (error) {
        if (!signal.aborted) log?.(errorMessage(error));
      }
    }
  }

  async function keepAlive(running: Running): Promise<void> {
    for (;;) {
      const exit = await running.exited;
      signal.throwIfAborted();
      log?.(`${describeExit(name, exit)}\nStarting ${name} again.`);
      running = await relaunch();
    }
  }

  const supervising = keepAlive(await launch()).catch(() => undefined); // Only `stop` ends it.
  return {
    get pid() {
      return current?.pid;
    },
    async stop() {
      stopping.abort();
      if (current) await halt(current);
      await supervising;
    },
  };
}

/**
 * A free loopback port, and for one `key` usually the same, so that links outlive a restart. It lies below the range
 * from which outgoing connections take their ports, or one of those could take it while the service is down.
 */
export function freePort(key: string): Promise<number> {
  const start = createHash('sha256').update(key).digest().readUInt32BE();
  return getPort({ host: HOST, port: Array.from({ length: 50 }, (_, step) => 20_000 + ((start + step) % 12_000)) });
}

export const unavailable = (message: string) => new Problem(503, 'unavailable', message);

/** Null once the service answers; otherwise why it never did. */
async function untilReady(recipe: Recipe, running: Running): Promise<string | null> {
  for (const deadline = Date.now() + READY_WAIT_MS; ;) {
    try {
      await recipe.probe();
      return null;
    } catch (error) {
      const exit = await Promise.race([running.exited, sleep(50)]);
      if (exit) return describeExit(recipe.name, exit);
      if (error instanceof Problem || Date.now() > deadline) {
        await halt(running);
        return `${recipe.name} did not become ready: ${errorMessage(error)}`;
      }
    }
  }
}

async function halt(running: Running): Promise<void> {
  const force = setTimeout(() => signalGroup(running.pid, 'KILL'), STOP_WAIT_MS);
  await running.stop();
  clearTimeout(force);
}
