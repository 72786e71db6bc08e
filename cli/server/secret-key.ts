import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config.ts';

type Secrets = [string, ...string[]];

const keyFile = (dataDir: string) => join(dataDir, 'secret.key');
export const newSecretKey = (): string => randomBytes(32).toString('hex');

/** The current key, then earlier ones: from the environment, or else from the data directory, where one is made. */
export function secretKeys({ env, dataDir }: Config): Secrets {
  if (env.PROBEYARD_SECRET_KEY) return [env.PROBEYARD_SECRET_KEY, ...env.PROBEYARD_PREVIOUS_SECRET_KEYS];
  if (!existsSync(keyFile(dataDir))) saveSecretKeys(dataDir, [newSecretKey()]);
  return savedSecretKeys(dataDir) as Secrets;
}

export const savedSecretKeys = (dataDir: string): string[] =>
  existsSync(keyFile(dataDir)) ? readFileSync(keyFile(dataDir), 'utf8').trim().split(/\s+/) : [];

export function saveSecretKeys(dataDir: string, secrets: Secrets): void {
  const draft = `${keyFile(dataDir)}.new`;
  writeFileSync(draft, `${secrets.join('\n')}\n`, { mode: 0o600, flush: true });
  renameSync(draft, keyFile(dataDir));
}
