import type { Readable } from 'node:stream';
import { execa } from 'execa';

export interface Command {
  file: string;
  args: string[];
  cwd?: string;
  /** The whole environment, besides PATH and a UTF-8 locale. Nothing else is inherited. */
  env?: Record<string, string>;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Gets each line of stderr, and of stdout unless the caller reads that itself. */
  onLine?: (line: string) => void;
  /** What the program gets when it must stop, or when this process dies. */
  stopSignal?: 'KILL' | 'INT';
  user?: { uid: number; gid: number };
}

export interface Exit {
  /** Null when a signal ended the program. */
  code: number | null;
  timedOut: boolean;
  /** The last lines that it printed. */
  tail: string[];
}

export interface Running {
  pid: number | undefined;
  /** Never rejects. */
  exited: Promise<Exit>;
  stop(): Promise<Exit>;
}

export interface Piped extends Running {
  send(line: string): void;
  stdout: Readable;
}

const TAIL_LINES = 15;
const MAX_LINE = 4000;

/*
 * The tether is our end of the shell's stdin. When it closes, even through kill -9, the background reader signals the
 * whole process group. A piped program gets its input through `cat`, whose end is the same cue.
 */
const TETHER = 'exec 3<&0; (trap "" INT; cat >/dev/null; kill -"$0" 0) <&3 >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';
const PIPED_TETHER = 'exec 3<&0; { cat; kill -"$0" 0; } <&3 2>/dev/null | { "$@" 3<&-; kill -"$0" 0; }';

/** Runs a program to its end. It throws only when `signal` fires. */
export async function runProgram(command: Command): Promise<Exit> {
  command.signal?.throwIfAborted();
  const exit = await startProgram(command).exited;
  command.signal?.throwIfAborted();
  return exit;
}

/** Starts a program that ends, with all its descendants, no later than this process does. */
export const startProgram = (command: Command): Running => start(command, false);

/** Starts a program that takes lines on stdin and answers on stdout. Its exit code is not reported. */
export const startPiped = (command: Command): Piped => start(command, true);

export const describeExit = (name: string, { code, timedOut, tail }: Exit): string =>
  [`${name} ${timedOut ? 'timed out' : code === null ? 'was killed' : `exited with code ${code}`}.`, ...tail].join(
    '\n',
  );

export function signalGroup(pid: number | undefined, signal: 'KILL' | 'INT'): void {
  try {
    if (pid) process.kill(-pid, `SIG${signal}`);
  } catch {
    // The group is gone already.
  }
}

/** The variables of this process whose names match, to pass on to a program. */
export const inheritedEnv = (names: RegExp, env = process.env): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value !== undefined && names.test(name) ? [[name, value]] : [])),
  );

function start(command: Command, piped: boolean): Piped {
  const { file, args, cwd, env, signal, timeoutMs, onLine, stopSignal = 'KILL', user } = command;
  const tail: string[] = [];
  const lines = function* (line: unknown) {
    const text = String(line).slice(0, MAX_LINE);
    if (text.trim() && tail.push(text) > TAIL_LINES) tail.shift();
    onLine?.(text);
    yield* [];
  };
  const child = execa('/bin/sh', ['-c', piped ? PIPED_TETHER : TETHER, stopSignal, file, ...args], {
    cwd,
    ...user,
    env: { PATH: process.env.PATH, LANG: 'C.UTF-8', ...env },
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
    stdin: 'pipe',
    stdout: piped ? 'pipe' : lines,
    stderr: lines,
  });
  if (!piped) child.stdout.resume();
  child.stderr.resume();
  child.stdin.on('error', () => undefined); // A closed pipe shows in `exited`.

  let timedOut = false;
  let ended = false;
  const kill = () => signalGroup(ended ? undefined : child.pid, stopSignal);
  const timer = timeoutMs ? setTimeout(() => ((timedOut = true), kill()), timeoutMs) : undefined;
  signal?.addEventListener('abort', kill);
  if (signal?.aborted) kill();

  const exited = child.then(({ exitCode }) => {
    ended = true;
    clearTimeout(timer);
    signal?.removeEventListener('abort', kill);
    child.stdin.destroy();
    return { code: exitCode ?? null, timedOut, tail };
  });
  return {
    pid: child.pid,
    exited,
    stop: () => (kill(), exited),
    send: (line) => void child.stdin.write(`${line}\n`),
    stdout: child.stdout,
  };
}
