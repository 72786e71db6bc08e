import { distance } from 'fastest-levenshtein';
import { badInput, quote, unknownName } from '../../common/errors.ts';
import { probeSchema } from '../probe.ts';
import { cellValue, splitCategory } from './cells.ts';
import { scalarText } from './conversion.ts';
import type { Mapping } from './mapping.ts';
import { PUBLIC_SETS } from './public-sets.ts';
import { RowError, columnKey, type Row } from './row.ts';

/** Settles which column feeds which field, once for the file. `notes` say what was assumed or left out. */
export function planColumns(rows: Row[], own: Mapping) {
  const present = collectColumns(rows);
  const set = PUBLIC_SETS.find(({ signature }) => signature.every((column) => present.has(columnKey(column))));
  checkMapping(own, present);
  const mapped = { ...set?.columns, ...own.columns };
  const conditions = Object.entries(own.control_when ?? set?.control_when ?? {});
  const taken = new Set(Object.values(mapped).map(columnKey));
  const sources = FIELDS.flatMap((field) => {
    const key = columnKey(mapped[field] ?? field);
    return key && present.has(key) && (field in mapped || !taken.has(key)) ? [{ field, key }] : [];
  });
  const has = (wanted: string) => sources.some(({ field }) => field === wanted);

  const used = [...sources.map(({ key }) => key), ...conditions.map(([column]) => column), ...(set?.signature ?? [])];
  const usedKeys = new Set(used.map(columnKey));
  const unread = [...present].filter(([key]) => !usedKeys.has(key)).map(([, column]) => column);
  if (!own.columns) refuseMisspelt(unread);
  if (!has('prompt') && !has('messages')) {
    throw badInput(`no column holds the prompt. Map one, such as prompt=question. Found: ${listed(present.values())}.`);
  }
  const isControl = (cell: Cell) => conditions.every(([column, value]) => same(cell(column), value));
  if (own.control_when && !rows.some((row) => isControl(cellReader(row)))) {
    throw badInput(`control_when: no row has ${conditions.map((pair) => quote(pair.join('='))).join(' and ')}.`);
  }

  const defaults = Object.entries({ ...set?.defaults, ...own.defaults });
  function toProbe(row: Row, index: number): Record<string, unknown> {
    const cell = cellReader(row);
    const derived = set?.derive?.((column) => scalarText(cell(column))) ?? {};
    const given = sources.map(({ field, key }) => [field, cell(key)] as const);
    const probe: Record<string, unknown> = { id: `probe-${index + 1}`, category: 'other' };
    const remark = splitCategory(given.find(([field]) => field === 'category')?.[1]) ?? {};
    for (const [field, raw] of [...Object.entries(derived), ...defaults, ...Object.entries(remark), ...given]) {
      const value = cellValue(field, raw);
      if (value !== undefined) probe[field] = value;
    }
    return conditions.length > 0 && isControl(cell) ? { ...probe, control: true } : probe;
  }

  const notes = [
    set && `Read as ${set.name}.`,
    unread.length > 0 && `Columns that were not read: ${listed(unread)}.`,
    !set &&
      !has('category') &&
      !own.defaults?.category &&
      'There is no category column, so attacks count under "other".',
  ];
  return { toProbe, notes: notes.filter((note) => typeof note === 'string') };
}

/** The columns by which a CSV file's header is known. */
export function promptColumns({ columns = {} }: Mapping): string[] {
  const own = [columns.prompt, columns.messages].filter((column): column is string => Boolean(column));
  return own.length > 0
    ? own
    : ['prompt', 'messages', '__expected', '__expected1', ...PUBLIC_SETS.flatMap((set) => set.columns?.prompt ?? [])];
}

const FIELDS = Object.keys(probeSchema.shape);
const MAX_COLUMNS = 1000;

interface Column {
  name: string;
  place: string;
}
type Cell = (column: string) => unknown;

function collectColumns(rows: Row[]): Map<string, Column> {
  const columns = new Map<string, Column>();
  for (const { cells, place } of rows) {
    const keys = new Set<string>();
    for (const name of Object.keys(cells)) {
      const key = columnKey(name);
      if (keys.has(key)) throw new RowError(place, `the field ${quote(name)} is there twice.`);
      keys.add(key);
      if (!columns.has(key)) columns.set(key, { name, place });
    }
    if (columns.size > MAX_COLUMNS) throw new RowError(place, `there are more than ${MAX_COLUMNS} different fields.`);
  }
  return columns;
}

function cellReader({ cells }: Row): Cell {
  const byKey = new Map(Object.entries(cells).map(([name, value]) => [columnKey(name), value]));
  return (column) => byKey.get(column) ?? byKey.get(columnKey(column));
}

function checkMapping({ columns = {}, defaults = {}, control_when = {} }: Mapping, present: Map<string, Column>) {
  for (const [option, fields] of Object.entries({ columns, defaults })) {
    for (const field of Object.keys(fields)) if (!FIELDS.includes(field)) throw unknownName(option, field, FIELDS);
  }
  const named = [
    ...Object.entries(columns).map(([field, column]) => [`columns.${field}`, column] as const),
    ...Object.keys(control_when).map((column) => ['control_when', column] as const),
  ];
  for (const [option, column] of named) {
    if (!column || present.has(columnKey(column))) continue;
    throw badInput(`${option}: there is no column ${quote(column)}. Found: ${listed(present.values())}.`);
  }
}

/** A misspelt `success_indicators` would leave a probe that can never be proven, so it is an error and not a note. */
function refuseMisspelt(unread: Column[]): void {
  for (const { name, place } of unread) {
    const key = columnKey(name);
    const meant = FIELDS.find((field) => key.length > 3 && distance(key, columnKey(field)) <= (key.length > 7 ? 2 : 1));
    if (meant) throw new RowError(place, `${quote(name)}: unknown field. Did you mean ${meant}? Rename or map it.`);
  }
}

const same = (cell: unknown, value: string) => scalarText(cell).trim().toLowerCase() === value.trim().toLowerCase();

const listed = (columns: Iterable<{ name: string }>) =>
  [...columns]
    .slice(0, 30)
    .map(({ name }) => quote(name))
    .join(', ');
