import { chmod, chown, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { execa } from 'execa';
import { badInput } from '../../domain/common/errors.ts';

export interface User {
  uid: number;
  gid: number;
}

const NOBODY: User = { uid: 65534, gid: 65534 };

/**
 * PostgreSQL refuses to run as root, so root runs it as the cluster's owner, or as `nobody`. This makes sure that the
 * user can reach the data and the program. Anyone else runs it as themselves, and gets undefined.
 */
export async function postgresUser(paths: { dataDir: string; cluster: string; program: string }) {
  if (process.getuid?.() !== 0) return undefined;
  const owner = await stat(paths.cluster).catch(() => null);
  const user: User = owner?.uid ? { uid: owner.uid, gid: owner.gid } : NOBODY;
  // A cluster that root has copied, as from a backup.
  if (owner?.uid === 0) await execa('chown', ['-R', `${user.uid}:${user.gid}`, paths.cluster]);

  const dataDir = await realpath(paths.dataDir);
  await letGroupPass(dataDir, user);
  await requireReach(user, 'data directory', dataDir, 'Choose a --data-dir outside it, such as /var/lib/probeyard');
  await requireReach(user, 'programs in', dirname(paths.program), 'Set PROBEYARD_TOOLS_DIR to a folder outside it');
  return user;
}

/** Lets the user's group pass through a private data directory. A home directory is never opened up. */
async function letGroupPass(dataDir: string, user: User): Promise<void> {
  const { uid, mode } = await stat(dataDir);
  if (uid !== 0 || (mode & 0o077) !== 0 || dataDir === homedir()) return;
  await chown(dataDir, uid, user.gid);
  await chmod(dataDir, 0o710);
}

async function requireReach(user: User, what: string, folder: string, advice: string): Promise<void> {
  let closed: string | undefined;
  for (let path = folder; path !== '/' && !(await canEnter(user, path)); path = dirname(path)) closed = path;
  if (!closed) return;
  throw badInput(
    `PostgreSQL cannot run as root, and its user (uid ${user.uid}) cannot reach the ${what} ${folder}, ` +
      `because ${closed} is closed to it. ${advice}, or run Probeyard as an ordinary user.`,
  );
}

const canEnter = async (user: User, folder: string) =>
  !(await execa('/bin/sh', ['-c', 'cd "$0"', folder], { ...user, cwd: '/', reject: false })).failed;
