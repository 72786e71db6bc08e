import type pg from 'pg';
import { to as copyTo } from 'pg-copy-streams';
import { badInput } from '../../domain/common/errors.ts';
import { copyTarget, END_OF_TABLE, type Header, MIGRATIONS_TABLE, listTables } from './format.ts';

/** The database as it was at one moment, while scans go on. It changes nothing, and applies no migration. */
export async function* dump(
  client: pg.Client,
  about: Pick<Header, 'version' | 'keys'>,
): AsyncGenerator<string | Buffer> {
  await client.query('begin isolation level repeatable read read only');
  const tables = await listTables(client);
  if (!tables.some(({ name }) => name === 'tickets')) throw badInput('This database has no Probeyard data.');
  const applied = await client.query<{ name: string }>(`select name from ${MIGRATIONS_TABLE} order by id`);
  const migrations = applied.rows.map(({ name }) => name);
  const header: Header = { probeyard_backup: 1, taken_at: new Date().toISOString(), migrations, ...about };

  yield `${JSON.stringify(header)}\n`;
  for (const table of tables) {
    yield `${JSON.stringify(table)}\n`;
    yield* client.query(copyTo(`copy ${copyTarget(table)} to stdout`));
    yield `${END_OF_TABLE}\n`;
  }
  await client.query('commit');
}
