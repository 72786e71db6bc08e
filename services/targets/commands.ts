import { access, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digest } from '../../domain/common/digest.ts';
import { forbidden } from '../../domain/common/errors.ts';
import type { Upstream } from '../../domain/targets/upstream.ts';

/*
 * A command runs on the server's machine, so no role of the API may set one. A local scan shows that it is the
 * machine's operator by putting a permit for its exact command into the data directory while it saves its target.
 */

const permitFile = (dataDir: string, { kind, command, cwd, env }: Upstream) =>
  join(dataDir, 'permits', digest(kind, command ?? null, cwd ?? null, Object.entries(env ?? {})));

export const OPERATOR_ONLY =
  "upstream.command: only the operator of the server's machine can set or change a target that runs a command: " +
  'in the project file of a scan on that machine, without --server, or in PROBEYARD_TARGETS_FILE.';

/** Refuses a new or changed upstream that runs a command, or that replaces one, unless it has a permit. */
export async function requireOperator(dataDir: string, next: Upstream, previous?: Upstream): Promise<void> {
  if ((!next.command && !previous?.command) || isDeepStrictEqual(next, previous)) return;
  await access(permitFile(dataDir, next)).catch(() => Promise.reject(forbidden(OPERATOR_ONLY)));
}

export async function withPermit<T>(dataDir: string, upstream: Upstream, save: () => Promise<T>): Promise<T> {
  const file = permitFile(dataDir, upstream);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, '');
  try {
    return await save();
  } finally {
    await rm(file, { force: true });
  }
}
