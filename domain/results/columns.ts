/** A stored column: its SQL type, and how its value follows from the thing that the row describes. */
export interface Column<Source, Value = unknown> {
  type: 'text' | 'float8' | 'bool' | 'json';
  nullable: boolean;
  read: (source: Source) => Value;
}

export type ColumnValues<Columns> = {
  [Name in keyof Columns]: Columns[Name] extends Column<never, infer Value> ? Value : never;
};

/** Gives the function that declares the columns of one kind of source. A type that ends in `?` allows null. */
export const columnsFrom =
  <Source>() =>
  <Value>(type: `${Column<Source>['type']}${'' | '?'}`, read: (source: Source) => Value): Column<Source, Value> => ({
    type: type.replace('?', '') as Column<Source>['type'],
    nullable: type.endsWith('?'),
    read,
  });

export const columnNames = <Columns extends object>(columns: Columns) =>
  Object.keys(columns) as (keyof Columns & string)[];

export function readColumns<Source, Columns extends Record<string, Column<Source>>>(columns: Columns, source: Source) {
  const values: Record<string, unknown> = {};
  for (const name in columns) values[name] = columns[name]!.read(source);
  return values as ColumnValues<Columns>;
}
