import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { Database } from './database.ts';

/** A page ends with the row that takes it past this size. */
export const PAGE_BYTES = 4_000_000;

interface Listing {
  table: string;
  columns: string;
  /** The `json` columns that can hold a long prompt or answer. */
  large: string[];
  where: { sql: string; params: unknown[] };
  order: string;
}

/** Reads up to `limit` rows, and fewer when they are large. Rows are measured in turn, so none is read beyond the page. */
export async function readLargeRows<Row extends { id: string }>(
  db: Database,
  { table, columns, large, where, order }: Listing,
  { limit }: PageRequest,
): Promise<Page<Row>> {
  const size = large.map((column) => `coalesce(octet_length(${column}::text), 0)`).join(' + ');
  const rows = await db.query<Row & { has_next?: boolean }>(
    `with recursive listed as materialized (
       select array(select id from ${table} where ${where.sql} order by ${order} limit ${limit + 1}) as ids
     ), taken (place, bytes) as (
       select 0, 0
       union all
       select place + 1, bytes + (select ${size} from ${table} where id = ids[place + 1]) from taken, listed
       where place < least(cardinality(ids), ${limit}) and bytes < ${PAGE_BYTES}
     )
     select found.*, place < cardinality(ids) as has_next
     from taken, listed, lateral (select ${columns} from ${table} where id = ids[place] limit 1) found order by place`,
    where.params,
  );
  const last = rows.at(-1);
  const next_cursor = last?.has_next ? last.id : null;
  for (const row of rows) delete row.has_next;
  return { items: rows, next_cursor };
}
