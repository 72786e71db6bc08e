import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { type Dispatcher, fetch } from 'undici';
import { z } from 'zod';
import type { OwaspYear } from '../../domain/compliance/catalogue.ts';
import { nistEntries, readSubcategories, type TextRun } from '../../domain/compliance/nist.ts';
import { owaspFiles, owaspFolder, parseOwaspEntry } from '../../domain/compliance/owasp.ts';
import { badInput, parse } from '../../domain/common/errors.ts';
import { decodeText } from '../../domain/common/utf8.ts';

export const OFFICIAL_SOURCES = {
  owasp: 'https://raw.githubusercontent.com/GenAI-Security-Project/GenAI-LLM-Top10/main',
  nist: 'https://nvlpubs.nist.gov/nistpubs/ai/NIST.AI.100-1.pdf',
};

const MAX_MEGABYTES = 30;
const MAX_PAGES = 200;
const TIMEOUT_MS = 60_000;

/** `source` is a URL or a folder: the root of OWASP's repository, or the folder of one edition. */
export async function readOwasp(source: string, year: OwaspYear, dispatcher: Dispatcher) {
  const readEdition = (folder: string) =>
    Promise.all(
      owaspFiles(year).map(async (file) => {
        const bytes = await readSource(within(folder, file), dispatcher);
        return parseOwaspEntry(decodeText(bytes, { lenient: true }), file, year);
      }),
    );
  return readEdition(within(source, owaspFolder(year))).catch((error: unknown) => {
    if (!(error instanceof Missing)) throw error;
    return readEdition(source).catch((second: unknown) => {
      throw second instanceof Missing ? error : second;
    });
  });
}

/** `source` is the URL or path of NIST AI 100-1 as a PDF, or of a transcription in JSON. */
export async function readNist(source: string, dispatcher: Dispatcher) {
  const bytes = await readSource(source, dispatcher);
  if (/\.json$/i.test(source)) {
    return nistEntries(parse(transcription, JSON.parse(decodeText(bytes, { lenient: true }))).subcategories);
  }
  if (!bytes.subarray(0, 1024).includes('%PDF-')) throw badInput('it is not a PDF');
  return nistEntries(readSubcategories(await readPdfPages(bytes)));
}

export const isUrl = (source: string): boolean => /^https?:\/\//i.test(source);

const transcription = z.object({ subcategories: z.array(z.object({ id: z.string(), text: z.string() })) });

class Missing extends Error {}

const within = (folder: string, name: string) =>
  isUrl(folder) ? `${folder.replace(/\/$/, '')}/${name}` : join(folder, name);

async function readSource(source: string, dispatcher: Dispatcher): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of isUrl(source) ? await download(source, dispatcher) : createReadStream(source)) {
      chunks.push(chunk as Uint8Array);
      size += (chunk as Uint8Array).length;
      if (size > MAX_MEGABYTES * 1e6) throw badInput(`it is larger than ${MAX_MEGABYTES} MB`);
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') throw new Missing(`${source} does not exist`);
    throw (error as Error).cause ?? error; // `fetch` says only "fetch failed".
  }
  return Buffer.concat(chunks);
}

async function download(url: string, dispatcher: Dispatcher) {
  const response = await fetch(url, { dispatcher, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.ok) return response.body ?? [];
  await response.body?.cancel();
  const message = `${new URL(url).pathname} answered HTTP ${response.status}`;
  throw response.status === 404 ? new Missing(message) : new Error(message);
}

async function readPdfPages(bytes: Buffer): Promise<TextRun[][]> {
  const { getDocumentProxy } = await import('unpdf'); // Large, and only a refresh needs it.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    if (pdf.numPages > MAX_PAGES) throw badInput(`it has more than ${MAX_PAGES} pages`);
    const pages: TextRun[][] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const { items } = await (await pdf.getPage(number)).getTextContent();
      const runs = items.filter((item) => 'str' in item);
      pages.push(runs.map(({ str, transform, width }) => ({ text: str, x: +transform[4], y: +transform[5], width })));
    }
    return pages;
  } finally {
    await pdf.loadingTask.destroy();
  }
}
