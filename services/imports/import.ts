import { randomUUID } from 'node:crypto';
import { type FileHandle, mkdir, open, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { badInput, Problem } from '../../domain/common/errors.ts';
import type { Importer } from '../../engines/engine.ts';
import { ENGINES } from '../../engines/registry.ts';
import type { Services } from '../services.ts';
import { type ImportDetails, type Imported, storeImport } from './store.ts';
import { decodeStream } from '../../domain/common/utf8.ts';

export const MAX_IMPORT_BYTES = 4 * 1024 ** 3;
const NOT_TEXT = 'It is not UTF-8 text. Import the report as the tool wrote it, uncompressed.';
const HEAD_CHARS = 64 * 1024;

export interface ImportRequest extends ImportDetails {
  bytes: AsyncIterable<Uint8Array>;
}

/**
 * Turns a report that a tool wrote on its own into a campaign without tickets. It is stored whole or not at all, from a
 * copy on disk, so that a slow upload holds no transaction open.
 */
export async function importReport(services: Services, request: ImportRequest, commit: Commit): Promise<Imported> {
  const text = decodeStream(request.bytes, { refusal: NOT_TEXT });
  try {
    const head = await readHead(text);
    const { name: engine, importer } = recogniseEngine(head);
    await using copy = await namelessFile(services.dataDir);
    await writeFile(copy, prepend(head, text));
    const rows = importer.read(copy.createReadStream({ start: 0, encoding: 'utf8' }));
    return await commit(() => storeImport(services, request, engine, rows));
  } catch (error) {
    if (!(error instanceof Problem) || error.status !== 400) throw error;
    throw badInput(`${request.file}: ${error.message}`);
  } finally {
    await text.return();
  }
}

/** Runs `work` in one transaction. */
type Commit = (work: () => Promise<Imported>) => Promise<Imported>;

/** Only its handle keeps it, so even a crash leaves nothing behind. */
async function namelessFile(folder: string): Promise<FileHandle> {
  await mkdir(folder, { recursive: true });
  const path = join(folder, `import-${randomUUID()}`);
  const file = await open(path, 'w+', 0o600);
  await unlink(path);
  return file;
}

async function readHead(text: AsyncGenerator<string, void>): Promise<string> {
  let head = '';
  while (head.length < HEAD_CHARS) {
    const { done, value } = await text.next();
    if (done) break;
    head += value;
  }
  return head;
}

async function* prepend(head: string, rest: AsyncIterable<string>) {
  yield head;
  yield* rest;
}

function recogniseEngine(head: string): { name: string; importer: Importer } {
  const readers = ENGINES.flatMap(({ name, importer }) => (importer ? [{ name, importer }] : []));
  const reader = readers.find(({ importer }) => importer.recognises(head.slice(0, HEAD_CHARS)));
  if (reader) return reader;
  if (!head.trim()) throw badInput('It is empty.');
  throw badInput(
    `It is not a ${readers.map(({ name }) => name).join(' or ')} report. ` +
      'Expected a *.report.jsonl file from garak, or the JSON that promptfoo eval -o writes.',
  );
}
