import pg from 'pg';
import { isOutage } from './outage.ts';
import { readTransports } from './tls.ts';

const NO_TLS = 'The server does not support SSL connections';

/** Opens one connection. `config` opens more in the same way. */
export async function connectClient(url: string): Promise<{ client: pg.Client; config: pg.ClientConfig }> {
  const failures: Error[] = [];
  for (const transport of readTransports(url)) {
    const config = { ...transport, connectionTimeoutMillis: 15_000, keepAlive: true };
    const client = new pg.Client(config);
    client.on('error', () => undefined); // The statement that it interrupts reports it.
    try {
      await client.connect();
      return { client, config };
    } catch (error) {
      void client.end();
      if (isOutage(error)) throw error;
      failures.push(error as Error);
    }
  }
  throw failures.find(({ message }) => message !== NO_TLS) ?? new Error(NO_TLS);
}

/**
 * Finds how to connect, and whether a pooler such as PgBouncer stands in between. A pooler shares its server connections
 * among clients, so the process id that it announces is made up.
 */
export async function inspectServer(url: string): Promise<{ config: pg.ClientConfig; pooled: boolean }> {
  const { client, config } = await connectClient(url);
  try {
    await client.query('begin'); // A pooler in statement mode refuses this, and says why.
    const { rows } = await client.query<{ pid: number }>('select pg_backend_pid() as pid');
    await client.query('commit');
    return { config, pooled: rows[0]?.pid !== (client as pg.Client & { processID: number }).processID };
  } finally {
    await client.end();
  }
}
