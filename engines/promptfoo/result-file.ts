import { getManyValues, none } from 'stream-chain/core';
import Assembler from 'stream-json/core/assembler.js';
import { jsonParser } from 'stream-json/core/parser.js';
import { z } from 'zod';
import { sum } from '../../domain/results/diff/significance.ts';
import { badInput } from '../../domain/common/errors.ts';
import { reportDate } from '../report-date.ts';

const MAX_ROW_CHARS = 64 * 2 ** 20;
const MAX_DEPTH = 200;

/** The lists that grow with the run, and that we have no use for. */
const DISCARDED = ['config.tests', 'results.table.body', 'table.body', 'traces', 'blobAssets'];

const count = z.number().catch(0);
const metrics = z.object({ testPassCount: count, testFailCount: count, testErrorCount: count });
const summarySchema = z.object({ prompts: z.array(z.object({ provider: z.string().catch(''), metrics })) });
/** Older files have no totals for each prompt, only these. */
const statsSchema = z.object({ stats: z.object({ successes: z.number(), failures: z.number(), errors: count }) });
const datedSchema = z.object({ timestamp: reportDate, createdAt: reportDate });

export interface FileFacts {
  /** Why the file could not be read to its end. */
  fault?: string;
  /** How many rows the file's own totals count. */
  expected?: number;
  /** The same for each provider, where the totals name it. */
  expectedFrom: Map<string, number>;
  version?: string;
  date?: Date;
}

interface Document {
  results?: unknown;
  metadata?: { promptfooVersion?: unknown };
}

/** Streams the rows of a JSON or JSON Lines result file, holding one at a time. */
export async function* readResultFile(text: AsyncIterable<string>): AsyncGenerator<unknown, FileFacts> {
  const tokenize = jsonParser({ jsonStreaming: true, streamValues: false, maxDepth: MAX_DEPTH });
  const assembler = new Assembler();
  let document: Document | undefined;
  let [line, held] = [1, 0];
  let fault: string | undefined;

  for await (const piece of readPieces(text)) {
    let tokens;
    try {
      tokens = tokenize(piece as string);
    } catch (error) {
      const damage = error instanceof RangeError ? `nests deeper than ${MAX_DEPTH} levels` : 'is not valid JSON';
      fault = piece === none ? 'The file is cut off.' : `The file ${damage} at line ${line}.`;
      break;
    }
    if (piece !== none && (held += piece.length) > MAX_ROW_CHARS) {
      throw badInput(`Line ${line} is part of a result of more than 64 MiB, which is the limit.`);
    }
    if (piece !== none && piece.endsWith('\n')) line++;

    for (const token of tokens === none ? [] : getManyValues(tokens)) {
      assembler.consume(token);
      if (assembler.depth === 1 && token.name === 'keyValue' && token.value === 'results') {
        document = assembler.current as Document;
      }
      if (token.name !== 'endObject' || assembler.depth > 4) continue;
      const where = assembler.path.join('.');
      const { current } = assembler;
      // The oldest files, and those that promptfoo's library returns, have their rows one level higher.
      const isRow = where === 'results.results' || (where === 'results' && Array.isArray(current));
      if (!assembler.done && !isRow && !DISCARDED.includes(where)) continue;
      held = 0;
      const value: unknown = Array.isArray(current) ? current.pop() : current;
      if (value !== document && !DISCARDED.includes(where)) yield value;
    }
  }

  const version = document?.metadata?.promptfooVersion;
  // A cut-off file never closes `results`, so that object is still on the assembler's stack.
  const holders = [document?.results, document, ...assembler.stack, assembler.current];
  return {
    fault,
    ...readTotals(holders),
    date: readDate(holders),
    version: typeof version === 'string' ? version : undefined,
  };
}

function readTotals(holders: unknown[]): Pick<FileFacts, 'expected' | 'expectedFrom'> {
  const prompts = holders.map((value) => summarySchema.safeParse(value).data?.prompts).find(Boolean);
  const stats = holders.map((value) => statsSchema.safeParse(value).data?.stats).find(Boolean);
  const expectedFrom = new Map<string, number>();
  for (const { provider, metrics } of prompts ?? [])
    expectedFrom.set(provider, (expectedFrom.get(provider) ?? 0) + sum(Object.values(metrics)));
  return { expected: prompts ? sum([...expectedFrom.values()]) : stats && sum(Object.values(stats)), expectedFrom };
}

const readDate = (holders: unknown[]): Date | undefined =>
  holders.flatMap((value) => Object.values(datedSchema.safeParse(value).data ?? {})).find(Boolean);

/** The parser drops all of a piece that it cannot read, so no piece is longer than a line. `none` ends its input. */
async function* readPieces(text: AsyncIterable<string>): AsyncGenerator<string | typeof none> {
  for await (const chunk of text) yield* chunk.match(/[^\n]*\n|[^\n]+/g) ?? [];
  yield none;
}
