import pg from 'pg';
import { z } from 'zod';

/*
 * A backup is lines of text: a header, then for each table a line that names it, its rows as COPY writes them, and
 * END_OF_TABLE. It needs no pg_dump, which the container image and the npm build of PostgreSQL do not have.
 */

export const headerSchema = z.object({
  probeyard_backup: z.literal(1),
  version: z.string(),
  taken_at: z.string(),
  /** The schema that the rows have. */
  migrations: z.array(z.string()),
  /** The keys to the stored secrets, where the backup was asked to carry them. */
  keys: z.array(z.string()),
});
export type Header = z.output<typeof headerSchema>;

export const tableSchema = z.object({ name: z.string(), columns: z.array(z.string()) });
export type Table = z.output<typeof tableSchema>;

/** COPY escapes every backslash, so no row can look like this. */
export const END_OF_TABLE = '\\.';
export const MIGRATIONS_TABLE = 'mikro_orm_migrations';

export const copyTarget = ({ name, columns }: Table): string =>
  `${pg.escapeIdentifier(name)} (${columns.map(pg.escapeIdentifier).join(', ')})`;

/** Every table with data, each after those that it refers to. */
export async function listTables(client: pg.Client): Promise<Table[]> {
  const { rows } = await client.query<Table & { parents: string[] }>(
    `select relname::text as name,
       array(select attname::text from pg_attribute
             where attrelid = t.oid and attnum > 0 and not attisdropped and attgenerated = '' order by attnum) as columns,
       array(select p.relname::text from pg_constraint join pg_class p on p.oid = confrelid
             where conrelid = t.oid and confrelid <> t.oid) as parents
     from pg_class t where relnamespace = current_schema()::regnamespace and relkind = 'r' and relname <> $1 order by 1`,
    [MIGRATIONS_TABLE],
  );
  const withParents = (name: string): string[] => [
    ...(rows.find((table) => table.name === name)?.parents.flatMap(withParents) ?? []),
    name,
  ];
  const order = rows.flatMap(({ name }) => withParents(name));
  return rows.map(({ parents, ...table }) => table).sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
}
