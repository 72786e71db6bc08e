import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { sha256 } from '../../domain/common/digest.ts';
import { errorMessage } from '../../domain/common/errors.ts';

export const CACHE_DAYS = 7;

const contentSchema = z.object({
  source: z.string(),
  fetched_at: z.iso.datetime(),
  entries: z.array(z.object({ id: z.string(), name: z.string(), text: z.string() })),
});

export type CacheContent = z.output<typeof contentSchema>;
export type Cached = CacheContent & { hash: string };

/** `cached` is null when there is no file, and when there is one that cannot be trusted; `fault` then says why. */
export async function readCache(file: string): Promise<{ cached: Cached | null; fault?: string }> {
  const refuse = (reason: string) => ({
    cached: null,
    fault: `${file} ${reason}, so it was not used. Delete it, or replace it with \`probeyard frameworks refresh\`.`,
  });
  let stored: { hash?: unknown } | null;
  try {
    stored = JSON.parse(await readFile(file, 'utf8')) as typeof stored;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { cached: null };
    return refuse(error instanceof SyntaxError ? 'is not valid JSON' : `cannot be read (${errorMessage(error)})`);
  }
  if (typeof stored?.hash !== 'string') return refuse('has no SHA-256 hash');
  const content = contentSchema.safeParse(stored).data;
  if (!content || hashContent(content) !== stored.hash) return refuse('does not match its SHA-256 hash');
  return { cached: { ...content, hash: stored.hash } };
}

/** Replaces the file in one step, so that a reader never sees half of it. */
export async function writeCache(file: string, content: CacheContent): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, JSON.stringify({ hash: hashContent(content), ...content }, null, 2));
  await rename(draft, file);
}

export const isExpired = ({ fetched_at }: CacheContent, now: Date): boolean =>
  now.getTime() - Date.parse(fetched_at) > CACHE_DAYS * 86_400_000;

export const cacheFile = (dataDir: string, name: string): string =>
  join(dataDir, 'cache', 'frameworks', `${name}.json`);

/** The date and source are covered too, so that an edit cannot make an old copy look fresh or official. */
const hashContent = ({ source, fetched_at, entries }: CacheContent) =>
  sha256(JSON.stringify([source, fetched_at, entries.map(({ id, name, text }) => [id, name, text])]));
