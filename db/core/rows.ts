import type { Page, PageRequest } from '../../domain/common/page.ts';

type ColumnType = 'text' | 'int' | 'float8' | 'bool' | 'json';

/**
 * Passes many rows to one statement, as one array parameter a column. JSON travels as text, because PostgreSQL's JSON
 * functions reject the `\u0000` that attack prompts contain, and one value a line, which spares an array's escaping.
 */
export function rowSet<Row>(columns: { [Name in keyof Row & string]?: ColumnType }, first = 1) {
  const entries = Object.entries(columns) as [keyof Row & string, ColumnType][];
  const names = entries.map(([name]) => name).join(', ');
  const arrays = entries
    .map(([, type], index) =>
      type === 'json' ? `string_to_array($${index + first}, E'\\n', '')::json[]` : `$${index + first}::${type}[]`,
    )
    .join(', ');
  return {
    /** A FROM item named `given`. */
    from: `unnest(${arrays}) as given(${names})`,
    /** The number of the statement's first parameter of its own. */
    next: entries.length + first,
    params: (rows: readonly Row[]): unknown[] =>
      entries.map(([name, type]) =>
        type === 'json'
          ? rows.map((row) => (row[name] == null ? '' : JSON.stringify(row[name]))).join('\n')
          : rows.map((row) => row[name] ?? null),
      ),
  };
}

/**
 * A text parameter whose value the planner cannot see. A campaign that began after the last ANALYZE looks empty to it,
 * and it would then read all of that campaign's rows, by any index, to find one.
 */
export const unseen = (parameter: number): string => `(select $${parameter}::text)`;

/**
 * `campaign_id = ?` for a page that is ordered by `campaign_id, id`. Beside hiding the value, it keeps the campaign in
 * the order, so that the planner neither sorts all of its rows nor walks through every other campaign's by id.
 */
export const IN_CAMPAIGN = 'campaign_id = any(array[(select ?::text)])';

/** A WHERE clause from the conditions whose value is set. `?` stands for the value. */
export function where(conditions: Record<string, unknown>): { sql: string; params: unknown[] } {
  const set = Object.entries(conditions).filter(([, value]) => value !== undefined);
  return {
    sql: set.map(([condition], index) => condition.replaceAll('?', `$${index + 1}`)).join(' and ') || 'true',
    params: set.map(([, value]) => value),
  };
}

/** Turns up to `limit + 1` rows into a page. */
export function toPage<Row extends { id: string }>(rows: Row[], { limit }: PageRequest): Page<Row> {
  const items = rows.slice(0, limit);
  return { items, next_cursor: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
}
