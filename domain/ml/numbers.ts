export type DecimalMark = 'point' | 'comma';

const FORMS: Record<DecimalMark, RegExp> = {
  point: /^[+-]?((\d+|[1-9]\d{0,2}([, '’]\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$/,
  comma: /^[+-]?((\d+|[1-9]\d{0,2}([. '’]\d{3})+)(,\d*)?|,\d+)(e[+-]?\d+)?$/,
};

/** A cell's number, with or without thousands separators, or null. `true` and `false` are 1 and 0. */
export function parseNumber(cell: string, mark: DecimalMark): number | null {
  if (cell.length > 100) return null;
  const text = cell.trim().toLowerCase().replace('−', '-').replace(/\s/g, ' ');
  if (text === 'true' || text === 'false') return Number(text === 'true');
  if (!FORMS[mark].test(text)) return null;
  const value = Number(mark === 'point' ? text.replace(/[, '’]/g, '') : text.replace(/[. '’]/g, '').replace(',', '.'));
  return Number.isFinite(value) ? value : null;
}

/** The mark of the first cell that can be read in one way only, or null when no cell tells. */
export function detectDecimalMark(cells: Iterable<string>): DecimalMark | null {
  for (const cell of cells) {
    const [point, comma] = [parseNumber(cell, 'point'), parseNumber(cell, 'comma')];
    if ((point === null) !== (comma === null)) return point === null ? 'comma' : 'point';
  }
  return null;
}
