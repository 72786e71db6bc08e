import { createReadStream } from 'node:fs';
import { access, constants, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { badInput } from '../../domain/common/errors.ts';
import type { Client } from './client.ts';

type Query = Record<string, string | string[] | undefined>;

/** Checks a file before any server is started for it, and returns the function that streams it to a route. */
export async function prepareUpload(file: string) {
  await access(file, constants.R_OK);
  const stats = await stat(file);
  if (stats.isDirectory()) throw badInput(`${file} is a folder, not a file.`);

  return async <Reply>(client: Client, path: string, query: Query): Promise<Reply> => {
    const fields = Object.entries({ file_name: basename(file), ...query }).flatMap(([name, values = []]) =>
      [values].flat().map((value): [string, string] => [name, value]),
    );
    const response = await client.request(`${path}?${new URLSearchParams(fields)}`, {
      method: 'POST',
      body: createReadStream(file),
      // A pipe has no size. Knowing one, the server refuses an oversized file before it is sent.
      headers: stats.isFile() ? { 'content-length': String(stats.size) } : {},
    });
    return (await response.json()) as Reply;
  };
}
