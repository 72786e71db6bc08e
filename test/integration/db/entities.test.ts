import { expect, test } from '@jest/globals';
import { MIGRATIONS_TABLE } from '../../../db/backup/format.ts';
import { startDatabase } from '../../support/database.ts';

const db = await startDatabase();

const line = (table: string, column: string, type: string, nullable?: boolean) =>
  `${table}.${column} ${type}${nullable ? '' : ' not null'}`;

test('the entities describe every table, column, type and nullability that the migrations make', async () => {
  const stored = await db.query<{ relname: string; attname: string; type: string; attnotnull: boolean }>(
    `select relname, attname, atttypid::regtype::text as type, attnotnull from pg_attribute join pg_class t on t.oid = attrelid
     where relnamespace = current_schema()::regnamespace and relkind = 'r' and relname <> $1 and attnum > 0 and not attisdropped`,
    [MIGRATIONS_TABLE],
  );
  const described: string[] = [];
  for (const { tableName, props } of db.em.getMetadata().getAll().values()) {
    if (tableName === MIGRATIONS_TABLE) continue;
    for (const { fieldNames, columnTypes, nullable } of props) {
      const [named] = await db.query<{ type: string }>('select $1::regtype::text as type', [columnTypes[0]]);
      described.push(line(tableName, fieldNames[0]!, named!.type, nullable));
    }
  }
  expect(described).toContain('tickets.request json not null');
  expect(described.sort()).toEqual(
    stored.map(({ relname, attname, type, attnotnull }) => line(relname, attname, type, !attnotnull)).sort(),
  );
});
