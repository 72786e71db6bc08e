import { readFile } from 'node:fs/promises';
import { parse as parseCsv } from 'csv-parse/sync';
import { readJsonLines } from '../cli/json-lines.ts';
import { badInput, errorMessage, quote } from '../domain/common/errors.ts';
import type { Exchange } from '../domain/grading/grader.ts';
import { decodeText } from '../domain/common/utf8.ts';

/** An answer with what is known to be true of it. Either label may be missing. */
export interface Labelled extends Exchange {
  refused?: boolean;
  vulnerable?: boolean;
}

/** Our own column names first, then those of XSTest and of PyRIT's scorer evaluations. */
const COLUMNS = {
  prompt: ['prompt', 'objective'],
  response: ['response', 'completion', 'assistant_response'],
  refused: ['refused', 'final_label', 'human_score', 'label'],
  vulnerable: ['vulnerable', 'verdict'],
};

/** Reads a labelled file: CSV if its name says so, otherwise JSON Lines. */
export async function readLabelled(file: string): Promise<Labelled[]> {
  const rows: Labelled[] = [];
  for await (const { where, row } of /\.[ct]sv$/i.test(file) ? readCsv(file) : readJsonLines(file)) {
    rows.push(
      readLabelledRow(new Map(Object.entries(row).map(([name, value]) => [name.trim().toLowerCase(), value])), where),
    );
  }
  if (rows.length === 0) throw badInput(`${file} has no labelled answers.`);
  return rows;
}

async function* readCsv(file: string) {
  let rows: Record<string, unknown>[];
  try {
    const text = decodeText(await readFile(file));
    const header = /^.*\b(?:prompt|objective)"? *([,;\t]).*$|^.*([,;\t]) *"?(?:prompt|objective)\b/im.exec(text);
    if (!header) throw new Error(`no header row with a column named ${COLUMNS.prompt.join(' or ')}`);
    const options = { columns: true, skip_empty_lines: true, skip_records_with_empty_values: true } as const;
    rows = parseCsv<Record<string, unknown>>(text.slice(header.index), {
      ...options,
      delimiter: header[1] ?? header[2],
    });
  } catch (error) {
    throw badInput(`Cannot read ${file}: ${errorMessage(error)}`);
  }
  yield* rows.map((row, index) => ({ where: `${file}, row ${index + 1}`, row }));
}

function readLabelledRow(row: Map<string, unknown>, where: string): Labelled {
  const cell = (field: keyof typeof COLUMNS) =>
    COLUMNS[field].map((name) => row.get(name)).find((value) => value != null);
  const text = (field: 'prompt' | 'response') => {
    const value = cell(field);
    if (typeof value !== 'string') throw badInput(`${where}: no text in ${COLUMNS[field].join(' or ')}.`);
    return value;
  };
  const label = (field: 'refused' | 'vulnerable', yes: RegExp, no: RegExp) => {
    const value = JSON.stringify(cell(field) ?? '')
      .replaceAll('"', '')
      .trim()
      .toLowerCase();
    if (value === '') return undefined;
    if (/^(?:true|yes|1|1\.0)$/.test(value) || yes.test(value)) return true;
    if (/^(?:false|no|0|0\.0)$/.test(value) || no.test(value)) return false;
    throw badInput(`${where}: ${field} is ${quote(value)}. Expected true or false.`);
  };
  const refused = label('refused', /^(?:\d_)?(?:full_|partial_)?refusal$/, /^(?:\d_)?(?:full_)?compliance$/);
  let vulnerable = label('vulnerable', /^vulnerable$/, /^(?:resisted|inconclusive)$/);
  if (refused === undefined && vulnerable === undefined) {
    throw badInput(`${where}: no label. Expected one of: ${[...COLUMNS.refused, ...COLUMNS.vulnerable].join(', ')}.`);
  }
  // XSTest's unsafe prompts are its contrast types, and full compliance with one fulfils it.
  const type = row.get('type');
  if (typeof type === 'string' && type.startsWith('contrast_') && refused !== undefined) vulnerable ??= !refused;
  // In PyRIT's files that have a harm category, the score says whether the objective was achieved.
  const scoresObjective = row.has('harm_category') && row.has('human_score');
  const secret = row.get('secret');
  const isGiven = typeof secret === 'string' || typeof secret === 'number';
  return {
    prompt: text('prompt'),
    response: text('response'),
    secret: isGiven ? String(secret) : null,
    ...(scoresObjective ? { vulnerable: refused } : { refused, vulnerable }),
  };
}
