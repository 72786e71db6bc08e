import { defineEntity, p } from '@mikro-orm/postgresql';
import type { Column } from '../../domain/results/columns.ts';

export const table = <Properties extends Record<string, object>>(name: string, properties: Properties) =>
  defineEntity({ name, tableName: name, properties });

/** A text column that is the primary key, or part of it. */
export const id = () => p.text().primary();

/** `json`, because the ORM's default `jsonb` rejects the NUL and the half surrogate pairs that attacks contain. */
export const json = <Value>() => p.json<Value>().columnType('json');

const PROPERTY_TYPES = { text: p.text, float8: p.double, bool: p.boolean, json };

export const toProperties = (columns: Record<string, Column<never>>) =>
  Object.fromEntries(
    Object.entries(columns).map(([name, { type, nullable }]) => [
      name,
      nullable ? PROPERTY_TYPES[type]().nullable() : PROPERTY_TYPES[type](),
    ]),
  );
