import { createReadStream } from 'node:fs';
import { badInput, errorMessage } from '../domain/common/errors.ts';
import { isRecord } from '../domain/common/json.ts';
import { decodeStream } from '../domain/common/utf8.ts';

const MAX_LINE_CHARS = 32_000_000;

/** Streams the objects of a JSON Lines file, or of standard input for `-`. Blank lines are skipped. */
export async function* readJsonLines(file: string): AsyncGenerator<{ where: string; row: Record<string, unknown> }> {
  const name = file === '-' ? 'standard input' : file;
  for await (const [number, line] of readLines(file, name)) {
    if (line.trim() === '') continue;
    const where = `${name}, line ${number}`;
    let row: unknown;
    try {
      row = JSON.parse(line);
    } catch (error) {
      const cause = JSON.stringify(errorMessage(error)).slice(1, -1).replaceAll('\\"', '"');
      throw badInput(`${where}: not valid JSON (${cause}). Expected one JSON object a line.`);
    }
    if (!isRecord(row)) {
      throw badInput(
        `${where}: expected one JSON object a line, not ${Array.isArray(row) ? 'an array' : 'a bare value'}.`,
      );
    }
    yield { where, row };
  }
}

/** Not `readline`, which also ends a line at U+2028, a character that JSON strings may hold. */
async function* readLines(file: string, name: string): AsyncGenerator<[number, string]> {
  let number = 1;
  let line = '';
  for await (const text of readText(file, name)) {
    const [first = '', ...others] = text.split('\n');
    line += first;
    if (line.length > MAX_LINE_CHARS) {
      throw badInput(`${name}, line ${number}: longer than the limit of ${MAX_LINE_CHARS} characters.`);
    }
    for (const next of others) {
      yield [number++, line];
      line = next;
    }
  }
  yield [number, line];
}

async function* readText(file: string, name: string): AsyncGenerator<string> {
  try {
    yield* decodeStream(file === '-' ? process.stdin : createReadStream(file));
  } catch (error) {
    throw badInput(`Cannot read ${name}: ${errorMessage(error)}`);
  }
}
