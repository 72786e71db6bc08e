import { badInput } from '../common/errors.ts';

/** A run of text on a page, in points, with `y` growing upwards. */
export interface TextRun {
  text: string;
  x: number;
  y: number;
  width: number;
}

export interface Subcategory {
  id: string;
  text: string;
}

/**
 * Reads the subcategories from the AI RMF's tables. They are the right-hand column, and plain text extraction would
 * mix the left one into them, so this goes by position. A cell may continue on the next page.
 */
export function readSubcategories(pages: TextRun[][]): Subcategory[] {
  const cells: { id: string; lines: string[] }[] = [];
  let open: string[] | undefined;
  const pageLines = pages.map(groupLines);
  let column: number | undefined;
  for (const lines of pageLines) {
    column = findColumn(lines) ?? column;
    for (const line of column === undefined ? [] : lines) {
      const cell = readCell(line, column!);
      const [label, name, number] = LABEL.exec(cell ?? '') ?? [];
      if (cell && label) cells.push({ id: `${name} ${number}`, lines: (open = [cell.slice(label.length).trim()]) });
      else if (FURNITURE.test(cell || lineText(line))) continue;
      else if (cell) open?.push(cell);
      else if (cell === null && open?.at(-1)?.endsWith('.')) open = undefined; // The prose after a table.
    }
  }
  const compounds = new Set(pageLines.flat().flatMap((line) => lineText(line).toLowerCase().match(COMPOUND) ?? []));
  return cells.map(({ id, lines }) => ({ id, text: unwrap(lines, compounds) }));
}

/** Turns the subcategories into entries, unless they are not the whole Core of AI RMF 1.0. */
export function nistEntries(subcategories: Subcategory[]) {
  const texts = new Map(subcategories.map(({ id, text }) => [id, text.replace(/[\s\p{Cc}]+/gu, ' ').trim()]));
  const missing = NIST_IDS.filter((id) => !texts.has(id));
  if (missing.length > 0) {
    const found = NIST_IDS.length - missing.length;
    throw badInput(`it has ${found} of the ${NIST_IDS.length} subcategories (the first one missing is ${missing[0]})`);
  }
  return NIST_IDS.map((id) => {
    const text = texts.get(id) ?? '';
    if (text.length < 20 || text.length > 2000)
      throw badInput(`${id} has ${text.length} characters, which is implausible`);
    return { id, name: text.split(/(?<=\.) (?=[A-Z])/)[0] ?? text, text };
  });
}

/** How many subcategories each category has. */
const CORE = { GOVERN: [7, 3, 2, 3, 2, 2], MAP: [6, 3, 5, 2, 2], MEASURE: [3, 13, 3, 3], MANAGE: [4, 4, 2, 3] };

export const NIST_IDS = Object.entries(CORE).flatMap(([name, sizes]) =>
  sizes.flatMap((size, category) => Array.from({ length: size }, (_, item) => `${name} ${category + 1}.${item + 1}`)),
);

const LABEL = /^(GOVERN|MAP|MEASURE|MANAGE) ?(\d\.\d\d?) ?:/;
const FURNITURE = /^(Subcategories$|Table \d+:|Continued on next page|Page \d+$|NIST AI 100-1|AI RMF 1\.0$)/;
const COMPOUND = /(?<!\p{L})\p{L}+-\p{L}+/gu;
/** Points: less than the gutter between columns, and more than a space. */
const GUTTER = 5;

function groupLines(runs: TextRun[]): TextRun[][] {
  const lines: TextRun[][] = [];
  for (const run of runs.filter(({ text }) => text.trim()).sort((a, b) => b.y - a.y)) {
    const line = lines.at(-1);
    if (line && line[0]!.y - run.y < 3) line.push(run);
    else lines.push([run]);
  }
  return lines.map((line) => line.sort((a, b) => a.x - b.x));
}

/** Where the right-hand column starts: the rightmost place where a label opens a line or follows a gutter. */
function findColumn(lines: TextRun[][]): number | undefined {
  const starts = lines.flatMap((line) =>
    line.filter((run, index) => gapBefore(line, index) > GUTTER && LABEL.test(lineText(line.slice(index, index + 12)))),
  );
  return starts.length > 0 ? Math.max(...starts.map(({ x }) => x)) : undefined;
}

/** A line's text in the column: empty when it has none there, and null when it runs across the gutter. */
function readCell(line: TextRun[], column: number): string | null {
  const first = line.findIndex(({ x, width }) => x + width > column);
  if (first < 0) return '';
  const offset = line[first]!.x - column;
  if (offset < -2 || gapBefore(line, first) <= GUTTER) return null;
  return offset > 2 ? '' : lineText(line.slice(first));
}

function gapBefore(line: TextRun[], index: number): number {
  const previous = line[index - 1];
  return previous ? line[index]!.x - previous.x - previous.width : Infinity;
}

const lineText = (line: TextRun[]) =>
  line
    .map(({ text }, index) => (gapBefore(line, index) > 1 ? ` ${text}` : text))
    .join('')
    .normalize('NFKC')
    .replace(/\s+/g, ' ')
    .trim();

/** A hyphen at a line's end goes, unless the document writes the word with one elsewhere, as it does "third-party". */
const unwrap = (lines: string[], compounds: Set<string>) =>
  lines
    .join('\n')
    .replace(/(?<!\p{L})(\p{L}+)-\n(\p{L}+)/gu, (_, head: string, tail: string) =>
      compounds.has(`${head}-${tail}`.toLowerCase()) ? `${head}-${tail}` : head + tail,
    )
    .replaceAll('\n', ' ')
    .trim();
