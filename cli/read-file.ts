import { readFileSync, statSync } from 'node:fs';
import { badInput, errorMessage } from '../domain/common/errors.ts';
import { decodeText } from '../domain/common/utf8.ts';

/** Reads a file of the user's. Whatever is wrong with it is reported under `kind`, such as a setting, and its path. */
export function readUserFile<T>(kind: string, path: string, read: (content: Buffer) => T, megabytes = 1): T {
  try {
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (size === undefined) throw badInput('no such file.');
    if (size > megabytes * 2 ** 20) throw badInput(`it is over the limit of ${megabytes} MB.`);
    return read(readFileSync(path));
  } catch (error) {
    throw badInput(`${kind} ${path}: ${errorMessage(error)}`);
  }
}

export const readUserText = <T>(kind: string, path: string, read: (text: string) => T, megabytes?: number): T =>
  readUserFile(kind, path, (content) => read(decodeText(content)), megabytes);
