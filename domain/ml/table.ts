import { badInput, Problem, quote, unknownName } from '../common/errors.ts';
import { readCsv } from '../probes/files/csv.ts';
import { columnKey, type Row, RowError } from '../probes/files/row.ts';
import { detectDecimalMark, parseNumber } from './numbers.ts';
import { MAX_MEGABYTES, type TableSettings } from './options.ts';

export interface Table {
  features: string[];
  classes: string[];
  x: number[][];
  /** Each row's place in `classes`. */
  y: number[];
  /** Which rows the model was trained on, if the table has a `split` column. */
  trained_on: boolean[] | null;
}

const LIMITS = { rows: 100_000, features: 200, classes: 100 };
const LEAST = { rows: 40, of_each_class: 4 };
const LABEL_COLUMNS = ['label', 'target', 'class'];
const SPLITS = new Map(Object.entries({ train: true, training: true, test: false, validation: false, val: false }));

/** A classifier's data, or a `Problem` that names the file, and the row and column of its first error. */
export function readTable({ name, csv }: { name: string; csv: string }, settings: TableSettings): Table {
  try {
    const wanted = settings.label_column ? [settings.label_column] : LABEL_COLUMNS;
    const rows = readRows(csv, wanted);
    const { label, split, features } = chooseColumns(Object.keys(rows[0]!.cells), wanted, settings);
    const x = readFeatures(rows, features, settings);
    return { features, x, ...readLabels(rows, label, settings), trained_on: split ? readSplit(rows, split) : null };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw badInput(`${name}${error instanceof RowError ? ',' : ':'} ${error.message}`);
  }
}

/** Labels are the same whatever their letter case, and 1.0 is 1. */
export const classKey = (label: string): string =>
  String(parseNumber(label, 'point') ?? label.trim().normalize().toLowerCase());

const readCell = ({ cells }: Row, column: string) => (cells[column] as string).trim();

function readRows(csv: string, labelColumns: string[]): Row[] {
  if (csv.length > MAX_MEGABYTES.table * 2 ** 20) throw badInput(`it is over the limit of ${MAX_MEGABYTES.table} MiB.`);
  if (!csv.trim()) throw badInput('it is empty.');
  let rows: Row[];
  try {
    rows = readCsv(csv.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), labelColumns);
  } catch (error) {
    if (error instanceof RowError || !(error instanceof Problem)) throw error;
    throw badInput(`no header row has a column ${labelColumns.map(quote).join(' or ')}. Name it in label_column.`);
  }
  if (rows.length >= LEAST.rows && rows.length <= LIMITS.rows) return rows;
  throw badInput(`it has ${rows.length} rows, and needs from ${LEAST.rows} to ${LIMITS.rows}.`);
}

function chooseColumns(header: string[], labelColumns: string[], { ignore_columns }: TableSettings) {
  const named = (name: string) => header.find((column) => columnKey(column) === columnKey(name));
  const missing = ignore_columns?.find((name) => !named(name));
  if (missing !== undefined) throw unknownName('ignore_columns', missing, header);
  const ignored = (ignore_columns ?? ['id']).map(named);
  const [label, rival] = labelColumns.flatMap((name) => named(name) ?? []) as [string, string?];
  if (rival) throw badInput(`${quote(label)} and ${quote(rival)} could each be the label. Name one in label_column.`);
  const split = ignored.includes(named('split')) ? undefined : named('split');
  const features = header.filter((column) => ![label, split, ...ignored].includes(column));
  if (features.length === 0 || features.length > LIMITS.features) {
    throw badInput(`it has ${features.length} features, and needs from 1 to ${LIMITS.features}.`);
  }
  return { label, split, features };
}

function readFeatures(rows: Row[], features: string[], { decimal_mark }: TableSettings): number[][] {
  const cells = rows.values().flatMap((row) => features.map((column) => readCell(row, column)));
  const mark = decimal_mark ?? detectDecimalMark(cells);
  const read = (row: Row, column: string): number => {
    const cell = readCell(row, column);
    const fault = (why: string) => new RowError(row.place, `the feature ${quote(column)} is ${why}`);
    const value = parseNumber(cell, mark ?? 'point');
    if (!cell) throw fault('empty. Fill it in, or remove the row.');
    if (value === null && detectDecimalMark([cell])) throw fault(`${quote(cell)}, but the decimal mark is a ${mark}.`);
    if (value === null) throw fault(`${quote(cell)}, which is not a number. Encode it, or list it in ignore_columns.`);
    if (!mark && cell.includes(',')) throw fault(`${quote(cell)}, which is ambiguous. Set decimal_mark.`);
    if (Math.abs(value) > 1e30) throw fault(`${quote(cell)}, which is beyond ±1e30.`);
    return value;
  };
  return rows.map((row) => features.map((column) => read(row, column)));
}

function readLabels(rows: Row[], column: string, settings: TableSettings): Pick<Table, 'classes' | 'y'> {
  const keys = rows.map((row) => classKey(readCell(row, column)));
  const groups = Map.groupBy(rows, (_, index) => keys[index]!);
  const [unlabelled] = groups.get('') ?? [];
  if (unlabelled) throw new RowError(unlabelled.place, `the label ${quote(column)} is empty.`);
  if (groups.size < 2 || groups.size > LIMITS.classes) {
    throw badInput(`${quote(column)} has ${groups.size} distinct labels, and needs from 2 to ${LIMITS.classes}.`);
  }

  const classes = settings.classes ?? [...groups.values()].map((own) => usualSpelling(own, column)).sort(inOrder);
  const order = classes.map(classKey);
  if (new Set(order).size < order.length) throw badInput('classes: a label is there twice.');
  for (const [key, own] of groups) {
    const fault = (why: string) => new RowError(own[0]!.place, `the label ${quote(readCell(own[0]!, column))} ${why}`);
    if (!order.includes(key)) throw fault('is not among `classes`.');
    if (own.length < LEAST.of_each_class) throw fault(`has fewer than ${LEAST.of_each_class} rows.`);
  }
  return { classes, y: keys.map((key) => order.indexOf(key)) };
}

/** Capitals sort first, so one stray `GENUINE` would otherwise swap the classes of a model's outputs. */
function usualSpelling(rows: Row[], column: string): string {
  const spellings = [...Map.groupBy(rows, (row) => readCell(row, column))];
  return spellings.reduce((usual, other) => (other[1].length > usual[1].length ? other : usual))[0];
}

/** As scikit-learn sorts them: numbers by value, and words by code point. */
const inOrder = (a: string, b: string) => Number(classKey(a)) - Number(classKey(b)) || (a < b ? -1 : 1);

function readSplit(rows: Row[], column: string): boolean[] {
  const trained = rows.map((row) => {
    const value = SPLITS.get(readCell(row, column).toLowerCase());
    if (value !== undefined) return value;
    throw new RowError(row.place, `${quote(column)} is ${quote(readCell(row, column))}, and must be train or test.`);
  });
  const count = trained.filter(Boolean).length;
  if (Math.min(count, rows.length - count) >= LEAST.rows / 2) return trained;
  throw badInput(`${quote(column)} must mark at least ${LEAST.rows / 2} rows as train, and as many as test.`);
}
