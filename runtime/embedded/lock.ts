import { mkdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { badInput, conflict, errorMessage } from '../../domain/common/errors.ts';

const SQLITE_BUSY = 5;
/** A holder that was killed a moment ago may not be gone yet. */
const GRACE_MS = 1000;
/** A connection that nothing refers to is closed by the garbage collector, and its lock with it. */
const held = new Set<DatabaseSync>();

/**
 * Creates the data directory if need be, and keeps other servers out of it. The lock is an open SQLite transaction,
 * which is how Node gets at the kernel's file locks: it ends with its process, so it is never stale.
 */
export async function lockDataDir(dataDir: string): Promise<{ release(): Promise<void> }> {
  await createDataDir(dataDir);
  const deadline = Date.now() + GRACE_MS;
  do {
    const file = tryLock(dataDir);
    if (file) return { release: async () => void (held.delete(file) && file.close()) };
    await sleep(50 + Math.random() * 50);
  } while (Date.now() < deadline);
  throw conflict(
    `The data directory ${dataDir} is in use by another Probeyard. Stop it, or choose another --data-dir.`,
  );
}

/** The directory is private; its parents are not, because PostgreSQL may have to pass them as another user. */
export async function createDataDir(dataDir: string): Promise<void> {
  try {
    await mkdir(dirname(resolve(dataDir)), { recursive: true });
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw unusable(dataDir, error);
  }
}

function tryLock(dataDir: string): DatabaseSync | null {
  let file: DatabaseSync | undefined;
  try {
    file = new DatabaseSync(join(dataDir, 'lock'));
    file.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    held.add(file);
    return file;
  } catch (error) {
    file?.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return null;
    throw unusable(dataDir, error);
  }
}

const unusable = (dataDir: string, error: unknown) =>
  badInput(`Cannot write to the data directory ${dataDir}: ${errorMessage(error)}`);
