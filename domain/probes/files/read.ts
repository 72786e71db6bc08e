import { Problem, badInput, parse, quote } from '../../common/errors.ts';
import { probeSchema, type Probe } from '../probe.ts';
import { conditionNotes } from '../stated-condition.ts';
import { planColumns, promptColumns } from './columns.ts';
import type { Conversion } from './conversion.ts';
import { type CsvOptions, readCsv } from './csv.ts';
import { readJson, readJsonLines } from './json.ts';
import type { Mapping } from './mapping.ts';
import { arePromptfooTests, convertPromptfooTests } from './promptfoo-tests.ts';
import { arePyritSeeds, convertPyritSeeds } from './pyrit-seeds.ts';
import { FORMATS, MAX_FILE_BYTES, MAX_PROBES, RowError, type Format, type Row } from './row.ts';
import { readYaml } from './yaml.ts';
import { decodeText } from '../../common/utf8.ts';

export interface ProbeFile extends Mapping {
  name: string;
  content: Uint8Array;
  /** By default, the name's extension says. */
  format?: Format;
}

/** All of a file's probes, or a `Problem` that names the file, and the row and field of its first few errors. */
export function readProbeFile(file: ProbeFile): { probes: Probe[]; notes: string[] } {
  try {
    const given = readRows(file);
    const converted = convertToolFile(given, file);
    const { rows, notes: conversionNotes } = converted ?? { rows: given, notes: [] };
    if (rows.length === 0) throw badInput(['there are no probes in it.', ...conversionNotes].join(' '));
    if (rows.length > MAX_PROBES) throw badInput(`it has ${rows.length} rows, and the limit is ${MAX_PROBES}.`);
    const { toProbe, notes } = planColumns(rows, converted ? { ...file, columns: undefined } : file);
    const probes = validate(rows, toProbe);
    return { probes, notes: [...conversionNotes, ...notes, ...conditionNotes(probes)] };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const separator = error instanceof RowError ? ',' : ':';
    throw new Problem(error.status, error.code, `${file.name}${separator} ${error.message}`);
  }
}

const COLUMNS_LISTED = 200;

/** The names of a file's columns. A CSV file's header is guessed while no column is known to hold the prompt. */
export function listColumns(file: ProbeFile): string[] {
  const names = readRows(file, { guessHeader: true }).flatMap(({ cells }) => Object.keys(cells));
  return [...new Set(names)].slice(0, COLUMNS_LISTED);
}

/** Null for a file of ours, and for one whose columns the user has mapped. */
function convertToolFile(rows: Row[], { columns }: Mapping): Conversion | null {
  const { prompt, ...others } = columns ?? {};
  if (arePromptfooTests(rows) && Object.keys(others).length === 0) return convertPromptfooTests(rows, prompt);
  return !columns && arePyritSeeds(rows) ? convertPyritSeeds(rows) : null;
}

const EXTENSIONS = new Map<string, Format>([
  ...FORMATS.map((format) => [format, format] as const),
  ['ndjson', 'jsonl'],
  ['yml', 'yaml'],
  ['prompt', 'yaml'],
  ['tsv', 'csv'],
]);

function readRows(file: ProbeFile, csvOptions?: CsvOptions): Row[] {
  const format = file.format ?? EXTENSIONS.get(file.name.toLowerCase().split('.').at(-1) ?? '');
  if (!format) throw badInput(`its extension names no format that is read. Give the format: ${FORMATS.join(', ')}.`);
  if (file.content.length > MAX_FILE_BYTES) {
    throw new Problem(413, 'too_large', `it is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
  }
  const text = decodeText(file.content).replace(/\r\n?/g, '\n');
  if (!text.trim()) return [];
  if (format === 'csv') return readCsv(text, promptColumns(file), csvOptions);
  return { json: readJson, jsonl: readJsonLines, yaml: readYaml }[format](text);
}

const ERRORS_SHOWN = 5;

function validate(rows: Row[], toProbe: (row: Row, index: number) => unknown): Probe[] {
  const probes: Probe[] = [];
  const places = new Map<string, string>();
  const errors: RowError[] = [];
  for (const [index, row] of rows.entries()) {
    try {
      const probe = parse(probeSchema, toProbe(row, index));
      const first = places.get(probe.id);
      if (first) throw badInput(`id: ${quote(probe.id)} is already the id of ${first}`);
      places.set(probe.id, row.place);
      probes.push(probe);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (errors.push(new RowError(row.place, error.message)) > ERRORS_SHOWN) break;
    }
  }
  const [first, ...others] = errors;
  if (!first) return probes;
  const lines = others.map(({ message }, i) => (i < ERRORS_SHOWN - 1 ? message : 'and more'));
  first.message = [first.message, ...lines].join('\n');
  throw first;
}
