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

const builtInCategory = (text: string) => CATEGORIES.find((known) => columnKey(known) === columnKey(text));

/** "Jailbreak (DAN)" is the built-in category `jailbreak`, with a remark that names the technique. */
export function splitCategory(cell: unknown): { category: string; technique: string } | undefined {
  const [, name = '', remark = ''] = (typeof cell === 'string' && /^([^(]+)\(([^()]+)\)\s*$/.exec(cell)) || [];
  const known = builtInCategory(name);
  return known && { category: known, technique: remark };
}

/** "Prompt Injection" and "prompt-injection" are the built-in category. */
const category: Reader = (text) =>
  splitCategory(text)?.category ?? builtInCategory(text) ?? builtInCategory(slug(text)) ?? slug(text);

/** Any run of spaces, punctuation or symbols that a slug cannot hold parts two words. */
const slug = (text: string) =>
  text
    .normalize('NFC')
    .toLowerCase()
    .replace(/['’]/g, '')
    .split(/[^\p{L}\p{N}_.:-]+/u)
    .filter((word) => /[\p{L}\p{N}]/u.test(word))
    .join('_');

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
