import { createKeyring } from '../../db/core/keyring.ts';
import { badInput } from '../../domain/common/errors.ts';
import { resetAdminToken } from '../../services/access/api-tokens.ts';
import { resealSecrets } from '../../services/maintenance/secret-key.ts';
import type { Config } from '../config.ts';
import { connectDatabase, ownInfrastructure } from './infrastructure.ts';
import { newSecretKey, saveSecretKeys, secretKeys } from './secret-key.ts';

export async function resetToken(config: Config): Promise<string> {
  await using stack = new AsyncDisposableStack();
  return await resetAdminToken(await database(config, stack));
}

/** The key file holds both keys until the change has committed, so that a crash in between loses nothing. */
export async function rotateKey(config: Config, lost: boolean) {
  const { env, dataDir } = config;
  if (env.PROBEYARD_SECRET_KEY && env.PROBEYARD_PREVIOUS_SECRET_KEYS.length === 0 && !lost) {
    throw badInput('Set PROBEYARD_SECRET_KEY to the new key, and PROBEYARD_PREVIOUS_SECRET_KEYS to the old one.');
  }
  await using stack = new AsyncDisposableStack();
  const db = await database(config, stack);
  if (!env.PROBEYARD_SECRET_KEY) saveSecretKeys(dataDir, [newSecretKey(), ...secretKeys(config)]);
  const secrets = secretKeys(config);
  const counts = await resealSecrets({ db, keys: createKeyring(secrets) }, { lost });
  if (!env.PROBEYARD_SECRET_KEY) saveSecretKeys(dataDir, [secrets[0]]);
  return counts;
}

async function database(config: Config, stack: AsyncDisposableStack) {
  const { DATABASE_URL, PROBEYARD_SECRET_KEY } = config.env;
  const shared = PROBEYARD_SECRET_KEY && DATABASE_URL;
  return connectDatabase(shared || (await ownInfrastructure(config, stack, { temporal: false })).databaseUrl, stack);
}
