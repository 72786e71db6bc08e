import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { signalGroup } from './subprocess.ts';

interface Filter {
  command: string[];
  cwd?: string;
  /** The whole environment, besides a UTF-8 locale. */
  env: Record<string, string>;
  input: string;
  /** The most bytes that it may write, on both outputs together. */
  limit: number;
  signal: AbortSignal;
}

/*
 * Descriptor 3 is a tether: when our end closes, even through kill -9, the background reader kills the whole process
 * group. The shell runs only this text, and passes the command on as arguments without reading them.
 */
const TETHER = '(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Gives a program its input, and collects its output. Nothing that it started outlives it, a flood or `signal`. */
export async function filterThrough({ command, cwd, env, input, limit, signal }: Filter) {
  const child = spawn('/bin/sh', ['-c', TETHER, 'sh', ...command], {
    cwd,
    env: { LANG: 'C.UTF-8', ...env },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  const stop = () => {
    if (child.exitCode === null && child.signalCode === null) signalGroup(child.pid, 'KILL');
    // A descendant that left the group could hold the pipes open for ever.
    for (const pipe of child.stdio) pipe?.destroy();
  };
  let size = 0;
  const [stdout, stderr] = [child.stdout, child.stderr].map((output) => {
    const pieces: Buffer[] = [];
    output.on('data', (bytes: Buffer) => ((size += bytes.length) > limit ? stop() : pieces.push(bytes)));
    return () => Buffer.concat(pieces).toString();
  }) as [() => string, () => string];
  child.stdin.on('error', () => undefined).end(input); // A program need not read its input.
  child.once('exit', () => child.stdio[3]?.destroy());
  signal.addEventListener('abort', stop);
  try {
    const [code] = (await once(child, 'close')) as [number | null];
    return { code, stdout: stdout(), stderr: stderr(), flooded: size > limit };
  } finally {
    signal.removeEventListener('abort', stop);
  }
}
