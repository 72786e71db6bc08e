import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { readConfig } from '../cli/config.ts';
import { startPostgres } from '../runtime/embedded/postgres.ts';
import { startTemporal } from '../runtime/embedded/temporal.ts';
import { ADMIN_TOKEN, removeDir, scratchDir } from '../test/support/product.ts';
import { killWithDescendants } from './processes.ts';

export const toolsDir = readConfig({}).toolsDir;

export type Sql = <Row extends object>(text: string, values?: unknown[]) => Promise<Row[]>;

/** A fresh PostgreSQL and Temporal with the embedded default's settings, as children of this process. */
export async function startBacking(stack: AsyncDisposableStack, dataDir = stack.adopt(scratchDir(), removeDir)) {
  let postgres = await startPostgres({ dataDir, toolsDir });
  stack.defer(() => postgres.stop());
  let temporal = await startTemporal({ dataDir, toolsDir });
  stack.defer(() => temporal.stop());
  const pool = stack.adopt(new pg.Pool({ connectionString: postgres.url, max: 2 }), (opened) => opened.end());
  pool.on('error', () => undefined); // The next query connects again.
  const sql: Sql = async (text, values) => (await pool.query(text, values)).rows;

  return {
    dataDir,
    pool,
    sql,
    pids: () => ({ postgres: postgres.pid, temporal: temporal.pid }),
    env: {
      DATABASE_URL: postgres.url,
      TEMPORAL_ADDRESS: temporal.address,
      PROBEYARD_SECRET_KEY: randomBytes(32).toString('hex'),
      PROBEYARD_ADMIN_TOKEN: ADMIN_TOKEN,
    },
    /** `kill -9`, and once `outage` has ended, a start on the same data and port. */
    async crash(name: 'postgres' | 'temporal', outage: Promise<unknown>): Promise<void> {
      const service = name === 'postgres' ? postgres : temporal;
      killWithDescendants(service.pid);
      await Promise.all([service.stop(), outage]);
      const again = { dataDir, toolsDir, port: service.port };
      if (name === 'postgres') postgres = await startPostgres(again);
      else temporal = await startTemporal(again);
    },
  };
}

export type Backing = Awaited<ReturnType<typeof startBacking>>;
