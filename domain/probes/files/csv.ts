import { CsvError, parse } from 'csv-parse/sync';
import { badInput, quote } from '../../common/errors.ts';
import { RowError, columnKey, printable, type Row } from './row.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the header may be, below a title and notes. */
const HEADER_ROWS = 30;

export interface CsvOptions {
  /** Where no row names one of `promptColumns`, takes the widest of the first few rows as the header. */
  guessHeader?: boolean;
}

/** Rows are numbered as a spreadsheet shows them. The header is the first row that names one of `promptColumns`. */
export function readCsv(text: string, promptColumns: string[], options: CsvOptions = {}): Row[] {
  const { delimiter, at, top } = findHeader(text, promptColumns, options);
  // Whoever types "id, prompt" types the rows so too. Otherwise a space that starts a prompt is part of it.
  const later = top[at]?.slice(1).filter(Boolean) ?? [];
  const ltrim = later.length > 0 && later.every((name) => name.startsWith(' '));
  const records = parseRecords(text, { delimiter, ltrim });
  const header = (records[at] ?? []).map((name) => name.trim());
  const keys = header.map(columnKey);
  const twice = keys.findIndex((key, index) => key && keys.indexOf(key) !== index);
  if (twice >= 0) throw new RowError(`row ${at + 1}`, `the column ${quote(header[twice] ?? '')} is there twice.`);
  const width = header.findLastIndex(Boolean) + 1;

  return records.flatMap((record, index) => {
    if (index <= at || record.every((cell) => !cell.trim())) return [];
    if (keys.every((key, column) => key === columnKey(record[column] ?? '')) && width > 1) return [];
    const place = `row ${index + 1}`;
    if (record.slice(width).some((cell) => cell.trim())) {
      const fix = `Put a cell that holds ${JSON.stringify(delimiter)} in double quotes.`;
      throw new RowError(place, `it has ${record.length} cells, and the header has ${width}. ${fix}`);
    }
    const named = record.flatMap((cell, column) => (header[column] ? [[header[column], cell] as const] : []));
    return {
      place,
      cells: Object.fromEntries([...header.filter(Boolean).map((name) => [name, ''] as const), ...named]),
    };
  });
}

const OPTIONS = { relax_column_count: true, relax_quotes: true, record_delimiter: '\n' };

function findHeader(
  text: string,
  promptColumns: string[],
  { guessHeader }: CsvOptions,
): { delimiter: string; at: number; top: string[][] } {
  const wanted = new Set(promptColumns.map(columnKey));
  const candidates = DELIMITERS.map((delimiter) => {
    const top = parse(text.slice(0, 100_000), {
      ...OPTIONS,
      delimiter,
      to: HEADER_ROWS,
      skip_records_with_error: true,
    });
    const isHeader = (record: string[]) => record.some((cell) => wanted.has(columnKey(cell)));
    // A title may be the one word "Prompt", so a header of several columns outranks an earlier one of one.
    const wide = top.findIndex((record) => isHeader(record) && record.filter(Boolean).length > 1);
    return { delimiter, top, wide, at: wide >= 0 ? wide : top.findIndex(isHeader) };
  });
  // Split at the wrong delimiter, a later row's text may look like a header too.
  const [found] = candidates
    .filter(({ at }) => at >= 0)
    .sort((a, b) => Number(b.wide >= 0) - Number(a.wide >= 0) || a.at - b.at);
  if (found) return found;
  const guess = candidates
    .flatMap(({ delimiter, top }) => top.slice(0, 5).map((record, at) => ({ delimiter, top, at, record })))
    .sort((a, b) => b.record.filter(Boolean).length - a.record.filter(Boolean).length)[0];
  if (guess && guessHeader) return guess;
  const widest = guess?.record ?? [];
  throw badInput(
    `no header row names a ${quote(promptColumns[0] ?? '')} column. Found: ${widest.slice(0, 20).map(quote).join(', ')}. ` +
      'Add a header, or map a column, such as prompt=question.',
  );
}

function parseRecords(text: string, dialect: { delimiter: string; ltrim: boolean }): string[][] {
  try {
    return parse(text, { ...OPTIONS, ...dialect });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const why =
      error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'a double quote opens a cell and never closes it' : error.message;
    throw new RowError(`row ${Number(error.records) + 1}`, `${printable(why)}.`);
  }
}
