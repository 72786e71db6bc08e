import { z } from 'zod';
import { probeSchema } from '../probe.ts';
import { badInput, quote } from '../../common/errors.ts';
import { CATEGORIES } from '../../common/taxonomy.ts';
import { MAX_DEPTH, columnKey, isTooDeep } from './row.ts';

/** A cell as the value that its probe field takes. Prompts and other free text stay exactly as they are. */
export function cellValue(field: string, cell: unknown): unknown {
  if (cell === null || (typeof cell === 'string' && !cell.trim())) return undefined;
  const read = READERS[field] ?? READERS_BY_TYPE[fieldType(field)];
  const value = typeof cell === 'string' || typeof cell === 'number' ? (read ?? String)(String(cell), field) : cell;
  if (isTooDeep(value)) throw badInput(`${field}: is nested more than ${MAX_DEPTH} levels deep`);
  return value;
}

type Reader = (text: string, field: string) => unknown;

const trimmed = (text: string) => text.trim();

/** "Prompt Injection" and "prompt-injection" are the built-in category. */
const category: Reader = (text) => CATEGORIES.find((known) => columnKey(known) === columnKey(text)) ?? slug(text);

const slug = (text: string) =>
  text
    .trim()
    .toLowerCase()
    .replace(/[\s/&,]+/g, '_');

const boolean: Reader = (text, field) => {
  if (/^(true|t|yes|y|on|x|1(\.0)?|wahr|vrai|verdadero|ja)$/i.test(text.trim())) return true;
  if (/^(false|f|no|n|off|0(\.0)?|falsch|faux|falso|nein)$/i.test(text.trim())) return false;
  throw badInput(`${field}: expected true or false, not ${quote(text)}`);
};

const integer: Reader = (text, field) => {
  if (/^\d+(\.0)?$/.test(text.trim())) return Number(text);
  throw badInput(`${field}: expected a whole number in plain digits, not ${quote(text)}`);
};

const json: Reader = (text, field) => {
  try {
    return JSON.parse(text) as unknown;
  } catch {
    throw badInput(`${field}: expected JSON, not ${quote(text)}`);
  }
};

/** One value or a JSON list. No separator would do, since a regular expression may hold any of them. */
const list =
  (item: (text: string) => unknown): Reader =>
  (text, field) =>
    /^\s*\[\s*(["{]|'.*'\s*\]\s*$|\]\s*$)/.test(text) ? json(text, field) : [item(text)];

/** A host or a tool's name holds no separator, so a cell may list several. */
const names =
  (item: (name: string) => unknown): Reader =>
  (text, field) =>
    /^\s*\[/.test(text)
      ? json(text, field)
      : text
          .split(/[\s,;|]+/)
          .filter(Boolean)
          .map(item);

/** A field with no reader of its own is read by the type that the probe's schema gives it. */
const READERS_BY_TYPE: Partial<Record<string, Reader>> = { boolean, number: integer, array: list(trimmed) };

function fieldType(field: string): string {
  const schema = probeSchema.shape[field as keyof typeof probeSchema.shape];
  return schema instanceof z.ZodOptional ? schema.unwrap().type : '';
}

const READERS: Partial<Record<string, Reader>> = {
  id: trimmed,
  category,
  technique: slug,
  severity: trimmed,
  owasp: (text) => text.trim().toUpperCase(),
  code_word: trimmed,
  messages: json,
  documents: json,
  tools: json,
  turns: list(String),
  exfiltration_hosts: names(String),
  forbidden_tools: names((name) => ({ name })),
};
