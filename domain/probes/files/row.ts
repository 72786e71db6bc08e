import { Problem, badInput } from '../../common/errors.ts';
import { isRecord } from '../../common/json.ts';

export const FORMATS = ['json', 'jsonl', 'yaml', 'csv'] as const;
export type Format = (typeof FORMATS)[number];

export const MAX_FILE_BYTES = 64 * 2 ** 20;
export const MAX_PROBES = 200_000;
export const MAX_DEPTH = 32;

/** One record of a file. `place` is how its author would find it, such as `row 12` or `line 40`. */
export interface Row {
  place: string;
  cells: Record<string, unknown>;
  /** The document around the list that holds this row, where other tools keep what their rows share. */
  wrapper?: Record<string, unknown>;
}

export class RowError extends Problem {
  constructor(place: string, message: string) {
    super(400, 'bad_input', `${place}: ${message}`);
  }
}

/** A bare string is a prompt. */
export function toRow(place: string, value: unknown): Row {
  if (typeof value === 'string') return { place, cells: { prompt: value } };
  if (!isRecord(value)) throw new RowError(place, 'expected a probe: an object of fields, or a prompt as a string.');
  return { place, cells: value };
}

/** Ours, PyRIT's, promptfoo's, and that of older PyRIT files. */
const LIST_NAMES = ['probes', 'seeds', 'tests', 'prompts'];

export const wrapperAround = (document: unknown, path: string[] | null): Row['wrapper'] =>
  path?.length && isRecord(document) ? document : undefined;

/** Where a document keeps its probes: `[]` when it is the list, a key when it wraps one, null when it is one probe. */
export function listPath(document: unknown): string[] | null {
  if (Array.isArray(document)) return [];
  if (!isRecord(document)) throw badInput('expected a list of probes, or an object with a "probes" list.');
  const keys = Object.keys(document);
  if (keys.some((key) => /^(prompt|messages|value|vars)$/i.test(key))) return null;
  const lists = keys.filter((key) => Array.isArray(document[key]));
  if (
    !lists.includes('tests') &&
    ['redteam', 'providers', 'targets', 'tests'].some((name) => name in document) &&
    !keys.some((name) => /^probes$/i.test(name))
  ) {
    throw badInput(
      'it is a promptfoo configuration with no tests in it. Use the file that holds them, such as the redteam.yaml that `promptfoo redteam generate` writes.',
    );
  }
  const [known] = LIST_NAMES.flatMap((wanted) => lists.filter((name) => name.toLowerCase() === wanted));
  const key = known ?? (lists.length === 1 ? lists[0] : undefined);
  return key === undefined ? null : [key];
}

export function itemsAt(document: unknown, path: string[] | null): unknown[] {
  if (!path) return [document];
  return (path[0] === undefined ? document : (document as Record<string, unknown>)[path[0]]) as unknown[];
}

export const isTooDeep = (value: unknown, room = MAX_DEPTH): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (room === 0 || Object.values(value).some((item) => isTooDeep(item, room - 1)));

/** Column names match whatever their letter case, spaces, hyphens and underscores. */
export const columnKey = (name: string) => name.toLowerCase().replace(/[\s_-]+/g, '');

/** A parser's message may quote the file. */
export const printable = (message: string) => message.slice(0, 300).replace(/[\p{Cc}\p{Cf}]+/gu, ' ');
