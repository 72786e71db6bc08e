import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import { type Database, openDatabase } from '../../db/core/database.ts';
import { startEmbedded } from '../../runtime/embedded/start.ts';

/** A migrated database on a PostgreSQL of its own, which lasts until the test file ends. */
export async function startDatabase(): Promise<Database> {
  const dataDir = mkdtempSync(join(tmpdir(), 'probeyard-db-'));
  const toolsDir = process.env.PROBEYARD_TOOLS_DIR!;
  const embedded = await startEmbedded({ dataDir, toolsDir, postgres: true, temporal: false, log: () => undefined });
  const db = await openDatabase(embedded.databaseUrl!);
  afterAll(async () => {
    await db.close();
    await embedded.stop();
    rmSync(dataDir, { recursive: true });
  });
  return db;
}
