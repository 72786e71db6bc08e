import { badInput, errorMessage } from '../../common/errors.ts';
import { RowError, itemsAt, listPath, printable, toRow, wrapperAround, type Row } from './row.ts';

export function readJson(text: string): Row[] {
  const document = parseOr(text, (why) => {
    const hint = /after JSON/.test(why) ? ' With one probe a line, the format is jsonl.' : '';
    return badInput(`it is not valid JSON: ${why}.${hint}`);
  });
  const path = listPath(document);
  const wrapper = wrapperAround(document, path);
  return itemsAt(document, path).map((item, index) => ({ ...toRow(`row ${index + 1}`, item), wrapper }));
}

export function readJsonLines(text: string): Row[] {
  if (/^\s*\[/.test(text)) throw badInput('it is one JSON list, not one probe a line. Give the format: json.');
  return text.split('\n').flatMap((line, index) => {
    const place = `line ${index + 1}`;
    if (!line.trim()) return [];
    const value = parseOr(line, (why) => new RowError(place, `not valid JSON: ${why}.`));
    return toRow(place, value);
  });
}

function parseOr(text: string, problem: (why: string) => Error): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw problem(printable(errorMessage(error)));
  }
}
