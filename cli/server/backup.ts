import { existsSync } from 'node:fs';
import { open, readFile, rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { countCampaigns } from '../../db/campaigns/runs.ts';
import { dump } from '../../db/backup/dump.ts';
import { load, openBackup, requireEmpty } from '../../db/backup/load.ts';
import { connectClient } from '../../db/core/connect.ts';
import { openDatabase } from '../../db/core/database.ts';
import { createKeyring } from '../../db/core/keyring.ts';
import { badInput, conflict, errorMessage, Problem } from '../../domain/common/errors.ts';
import { VERSION } from '../../runtime/package-files.ts';
import { mintOperatorToken } from '../../services/access/api-tokens.ts';
import { recordAudit } from '../../db/access/audit.ts';
import { resealSecrets } from '../../services/maintenance/secret-key.ts';
import type { Config } from '../config.ts';
import { hasCluster, runningPostgresUrl } from '../../runtime/embedded/postgres.ts';
import { createDataDir } from '../../runtime/embedded/lock.ts';
import { connectDatabase, ownInfrastructure } from './infrastructure.ts';
import { savedSecretKeys, secretKeys } from './secret-key.ts';

/** The file name that stands for stdout or stdin. */
const STREAM = '-';

/** Returns whether the backup holds the secret key. One from the environment is the operator's to keep, and never goes in. */
export async function backUp(config: Config, file: string, { withKey }: { withKey: boolean }): Promise<boolean> {
  if (file !== STREAM && existsSync(file)) throw conflict(`${file} exists already. Choose another name.`);
  if (file === STREAM && process.stdout.isTTY) throw badInput('A backup is not text. Redirect it, or name a file.');
  await using stack = new AsyncDisposableStack();
  const client = await connect(config.env.DATABASE_URL ?? (await embeddedUrl(config, stack)), stack);
  const keys = withKey && !config.env.PROBEYARD_SECRET_KEY ? savedSecretKeys(config.dataDir) : [];
  const write = (to: NodeJS.WritableStream, end: boolean) =>
    pipeline(dump(client, { version: VERSION, keys }), createGzip(), to, { end });

  if (file === STREAM) await write(process.stdout, false);
  else {
    // The name appears only once the file is whole.
    const draft = `${file}.${process.pid}.partial`;
    stack.defer(() => rm(draft, { force: true }));
    await write((await open(draft, 'wx', 0o600)).createWriteStream({ flush: true }), true);
    await rename(draft, file);
  }
  return keys.length > 0;
}

export interface RestoreOptions {
  keyFile?: string;
  keepTokens?: boolean;
}

/** Fills an empty database, brings its schema up to date, and puts its secrets under this installation's key. */
export async function restore(config: Config, file: string, { keyFile, keepTokens = false }: RestoreOptions) {
  const givenKeys = keyFile === undefined ? [] : (await readFile(keyFile, 'utf8')).trim().split(/\s+/);
  const source = file === STREAM ? process.stdin : (await open(file)).createReadStream();
  const text = createGunzip().setEncoding('utf8');
  pipeline(source, text).catch(() => undefined); // Reading `text` reports it.
  const backup = await openBackup(text);

  await using stack = new AsyncDisposableStack();
  const url = config.env.DATABASE_URL ?? (await ownInfrastructure(config, stack, { temporal: false })).databaseUrl;
  const client = await connect(url, stack);
  await requireEmpty(client);
  await (await openDatabase(url, backup.migrations)).close();
  await load(client, backup, { keepTokens });

  const { taken_at, version, keys } = backup.header;
  const db = await connectDatabase(url, stack);
  await recordAudit(db, { actor: 'server', action: 'admin.restore', details: { taken_at, version } });
  if (!config.env.PROBEYARD_SECRET_KEY) await createDataDir(config.dataDir);
  const hasKey = await resealSecrets(
    { db, keys: createKeyring([...secretKeys(config), ...givenKeys, ...keys]) },
    { lost: false },
  ).then(
    () => true,
    (error: unknown) => (error instanceof Problem && error.code === 'wrong_secret_key' ? false : Promise.reject(error)),
  );
  const [campaigns, running] = [await countCampaigns(db), await countCampaigns(db, { status: 'RUNNING' })];
  const adminToken = keepTokens ? null : await mintOperatorToken(db, 'api');
  return { taken_at, hasKey, adminToken, campaigns, running };
}

/** The PostgreSQL of the server that runs on the data directory, or else one that is started for the time being. */
async function embeddedUrl(config: Config, stack: AsyncDisposableStack): Promise<string> {
  const { dataDir } = config;
  if (!hasCluster(dataDir)) throw badInput(`${dataDir} has no Probeyard data. Give --data-dir, or set DATABASE_URL.`);
  try {
    return (await ownInfrastructure(config, stack, { temporal: false })).databaseUrl;
  } catch (error) {
    if (error instanceof Problem && error.code === 'conflict') return runningPostgresUrl(dataDir);
    throw error;
  }
}

async function connect(connectionString: string, stack: AsyncDisposableStack) {
  const { client } = await connectClient(connectionString).catch((error: unknown) => {
    if (error instanceof Problem) throw error;
    const message = `Cannot use PostgreSQL at ${URL.parse(connectionString)?.host}: ${errorMessage(error)}`;
    throw new Problem(503, 'database_unavailable', message);
  });
  return stack.adopt(client, () => client.end());
}
