import { type Database, openDatabase } from '../../db/core/database.ts';
import { isOutage, throughOutage } from '../../db/core/outage.ts';
import { errorMessage, Problem } from '../../domain/common/errors.ts';
import type { Config } from '../config.ts';
import { lockDataDir } from '../../runtime/embedded/lock.ts';
import { startEmbedded } from '../../runtime/embedded/start.ts';
import { say } from '../output/terminal.ts';

const CONNECT_WITHIN_MS = 30_000;

/** Locks the data directory, and starts whichever of PostgreSQL and Temporal the user did not bring. */
export async function ownInfrastructure(
  config: Config,
  stack: AsyncDisposableStack,
  { temporal }: { temporal: boolean },
) {
  const { env, dataDir, toolsDir } = config;
  stack.adopt(await lockDataDir(dataDir), (lock) => lock.release());
  const needs = { postgres: !env.DATABASE_URL, temporal: temporal && !env.TEMPORAL_ADDRESS };
  const embedded = stack.adopt(await startEmbedded({ dataDir, toolsDir, ...needs, log: say }), (started) =>
    started.stop(),
  );
  return {
    databaseUrl: env.DATABASE_URL ?? embedded.databaseUrl ?? '',
    temporalAddress: env.TEMPORAL_ADDRESS ?? embedded.temporalAddress ?? '',
    temporalUiUrl: embedded.temporalUiUrl ?? env.TEMPORAL_UI_URL,
  };
}

export type Infrastructure = Awaited<ReturnType<typeof ownInfrastructure>>;

/** Waits for a database that is still starting. */
export async function connectDatabase(url: string, stack: AsyncDisposableStack): Promise<Database> {
  let cause: unknown;
  const open = () => openDatabase(url).catch((error: unknown) => Promise.reject((cause = error)));
  const db = await throughOutage(open, AbortSignal.timeout(CONNECT_WITHIN_MS)).catch(() => {
    if (cause instanceof Problem) throw cause;
    const message = `Cannot use PostgreSQL at ${URL.parse(url)?.host}: ${errorMessage(cause)}`;
    throw new Problem(isOutage(cause) ? 503 : 400, 'database_unavailable', message);
  });
  return stack.adopt(db, () => db.close());
}
