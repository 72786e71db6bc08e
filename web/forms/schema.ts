import { isRecord, parseJson } from '../../domain/common/json.ts';

/** The part of JSON Schema that the server's option and settings schemas use. */
export interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: (string | number)[];
  maxLength?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}

export type Values = Record<string, unknown>;

/** A field that may also be null is edited as the field itself. */
export function withoutNull(schema: Schema): Schema {
  const { anyOf, ...rest } = schema;
  const [only, ...others] = anyOf?.filter(({ type }) => type !== 'null') ?? [];
  return only && others.length === 0 ? { ...only, ...rest } : schema;
}

/** Reads a field of several types. A plain word needs no quotes, unless it is JSON, as `8` and `true` are. */
export const readWordOrJson = (text: string): unknown =>
  /^\s*[\w-]+\s*$/.test(text) ? (parseJson(text) ?? text.trim()) : JSON.parse(text);

/** Sets one field. `undefined` removes it, so that the server's default applies. */
export const withField = (values: Values, name: string, value: unknown): Values =>
  Object.fromEntries(Object.entries({ ...values, [name]: value }).filter(([, kept]) => kept !== undefined));

export const changedFields = (before: Values, after: Values): string[] =>
  Object.keys({ ...before, ...after }).filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));

/** The JSON merge patch (RFC 7396) that turns `before` into `after`. */
export const mergePatch = (before: Values, after: Values): Values =>
  Object.fromEntries(
    changedFields(before, after).map((name) => {
      const [old, next] = [before[name], after[name]];
      return [name, isRecord(old) && isRecord(next) ? mergePatch(old, next) : (next ?? null)];
    }),
  );
