import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { badInput, conflict, Problem } from '../../domain/common/errors.ts';
import { Tap0011 } from '../migrations/0011-tap.ts';
import { MIGRATIONS } from '../migrations/index.ts';
import { copyTarget, END_OF_TABLE, type Header, headerSchema, tableSchema, listTables } from './format.ts';

type Lines = AsyncIterator<string, void>;

export interface Backup {
  header: Header;
  /** The migrations that make the schema which the rows have. */
  migrations: typeof MIGRATIONS;
  lines: Lines;
}

/** Reads as far as the header, so that the wrong file is refused before anything is started. */
export async function openBackup(text: AsyncIterable<string>): Promise<Backup> {
  const lines = readLines(text);
  const header = await lines
    .next()
    .then(({ value }) => headerSchema.parse(JSON.parse(value ?? '')))
    .catch(() => Promise.reject(badInput('This is not a file that `probeyard backup` wrote.')));
  const migrations = MIGRATIONS.filter(({ name }) => header.migrations.includes(name));
  if (migrations.length < header.migrations.length) {
    throw new Problem(409, 'newer_schema', 'The backup was taken by a newer Probeyard. Upgrade Probeyard.');
  }
  return { header, migrations, lines };
}

export async function requireEmpty(client: pg.Client): Promise<void> {
  for (const { name } of await listTables(client)) {
    if ((await client.query(`select from ${pg.escapeIdentifier(name)} limit 1`)).rowCount === 0) continue;
    throw conflict('This database has data already. Restore into an empty --data-dir, or an empty database.');
  }
}

/** A backup cannot know which of its tokens and keys were revoked after it was taken. */
const END_ALL_TOKENS = `
  delete from api_tokens;
  update scan_tokens set revoked_at = now() where hash is not null and revoked_at is null;
  update agents set key_hash = null`;
/** An older backup's schema has no such column. */
const END_TAP_KEYS = 'update agents set tap_key_hash = null';

/** Loads every row, or none. The database must have the backup's schema. */
export async function load(
  client: pg.Client,
  { lines, migrations }: Backup,
  { keepTokens }: { keepTokens: boolean },
): Promise<void> {
  const tables = (await listTables(client)).map(({ name }) => pg.escapeIdentifier(name));
  await client.query('begin');
  // Triggers would announce every campaign a second time.
  for (const table of tables) await client.query(`alter table ${table} disable trigger user`);
  let loaded = 0;
  for (let line; !(line = await lines.next()).done; loaded += 1) {
    const table = tableSchema.parse(JSON.parse(line.value));
    await pipeline(readRows(lines), client.query(copyFrom(`copy ${copyTarget(table)} from stdin`)));
  }
  if (loaded < tables.length) throw damaged('tables are missing');
  for (const table of tables) await client.query(`alter table ${table} enable trigger user`);
  await continueSequences(client);
  if (!keepTokens) await client.query(END_ALL_TOKENS);
  if (!keepTokens && migrations.some((migration) => migration.name === Tap0011.name)) await client.query(END_TAP_KEYS);
  await client.query('commit; analyze');
}

async function continueSequences(client: pg.Client): Promise<void> {
  const { rows } = await client.query<{ statement: string }>(
    `select format('select setval(pg_get_serial_sequence(%L, %L), max(%I)) from %I',
       table_name, column_name, column_name, table_name) as statement
     from information_schema.columns where table_schema = current_schema() and is_identity = 'YES'`,
  );
  for (const { statement } of rows) await client.query(statement);
}

async function* readRows(lines: Lines): AsyncGenerator<string> {
  for (let line; (line = await lines.next()).value !== END_OF_TABLE;) {
    if (line.done) throw damaged('it ends inside a table');
    yield `${line.value}\n`;
  }
}

/** `readline` would also break a line at U+2028, which a prompt can hold. */
async function* readLines(text: AsyncIterable<string>): AsyncGenerator<string, void> {
  let open = '';
  try {
    for await (const chunk of text) {
      const [first = '', ...rest] = chunk.split('\n');
      const lines = [open + first, ...rest];
      open = lines.pop() ?? '';
      yield* lines;
    }
  } catch (error) {
    throw damaged((error as Error).message);
  }
}

const damaged = (how: string) => badInput(`The backup is damaged or cut short (${how}). Nothing was restored.`);
