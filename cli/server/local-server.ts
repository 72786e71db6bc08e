import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

const addressFile = (dataDir: string) => join(dataDir, 'server.json');

export interface LocalServer {
  url: string;
  token: string;
  /** It runs inside a command, and ends with it. */
  temporary: boolean;
}

/** Tells other commands on this data directory where its server is. Whoever can read the directory is an admin. */
export function advertise(dataDir: string, server: LocalServer, stack: AsyncDisposableStack): void {
  const draft = `${addressFile(dataDir)}.new`;
  writeFileSync(draft, JSON.stringify(server), { mode: 0o600 });
  renameSync(draft, addressFile(dataDir));
  stack.defer(() => rmSync(addressFile(dataDir), { force: true }));
}

/** The server that last ran on this data directory, unless it stopped cleanly. */
export const advertised = (dataDir: string): Promise<LocalServer | null> =>
  readFile(addressFile(dataDir), 'utf8').then(
    (text) => JSON.parse(text) as LocalServer,
    () => null,
  );
