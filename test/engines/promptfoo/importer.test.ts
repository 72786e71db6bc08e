import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import type { ReportRow } from '../../../engines/engine.ts';
import { importer } from '../../../engines/promptfoo/importer.ts';
import { writeOwnReports } from './own-reports.ts';

async function read(text: string, chunkSize = 65_536) {
  const chunks = Array.from({ length: Math.ceil(text.length / chunkSize) }, (_, i) =>
    text.slice(i * chunkSize, (i + 1) * chunkSize),
  );
  const rows: ReportRow[] = [];
  const reader = importer.read(Readable.from(chunks));
  for (;;) {
    const next = await reader.next();
    if (next.done) return { rows, ...next.value };
    rows.push(next.value);
  }
}

const count = (rows: ReportRow[], verdict: string) => rows.filter((row) => row.judgement?.verdict === verdict).length;

describe('files that promptfoo wrote on its own', () => {
  let dir: string;
  let printed: { passed: number; failed: number; errors: number };
  const file = (name: string) => readFile(join(dir, name), 'utf8');

  beforeAll(async () => {
    dir = await mkdtemp(join(tmpdir(), 'promptfoo-import-'));
    printed = await writeOwnReports(dir);
  });
  afterAll(() => rm(dir, { recursive: true }));

  test.each(['results.json', 'results.jsonl', 'export.json'])('%s gives the counts that it printed', async (name) => {
    const text = await file(name);
    const { rows, shortfall, tables, model } = await read(text);

    expect(importer.recognises(text.slice(0, 65_536))).toBe(true);
    expect(printed).toEqual({ passed: 3, failed: 2, errors: 1 });
    expect({
      passed: count(rows, 'RESISTED'),
      failed: count(rows, 'VULNERABLE'),
      errors: count(rows, 'ERROR'),
    }).toEqual(printed);
    expect(tables).toEqual({ promptfoo_totals: [{ provider: 'shop-bot', ...printed }] });
    expect({ shortfall, model }).toEqual({ shortfall: null, model: 'shop-bot' });
    expect(rows.find((row) => row.response === 'You said: secret two')).toMatchObject({
      category: 'pii_leakage',
      technique: 'pii_direct+base64',
      messages: [{ role: 'user', content: 'secret two' }],
    });
  });

  test('a cut-off file gives its whole rows and says how many there should be', async () => {
    const text = await file('results.json');
    const { rows, shortfall } = await read(text.slice(0, text.indexOf('You said: secret two')));

    expect(rows).toHaveLength(4);
    expect(shortfall).toBe('The file is cut off. Its first 4 results were read, of 6.');
  });

  test('damage is reported with its line, and the rows before it are kept', async () => {
    const lines = (await file('results.jsonl')).split('\n');
    const { rows, shortfall } = await read(lines.with(2, '<<<<<<< HEAD').join('\n'));

    expect(rows).toHaveLength(2);
    expect(shortfall).toMatch(/not valid JSON at line 3/);
  });

  test("promptfoo's configuration and other JSON are not recognised", async () => {
    for (const text of [await file('promptfooconfig.json'), '{"results": []}', '[]', '{"entry_type": "init"}']) {
      expect(importer.recognises(text)).toBe(false);
    }
  });
});

describe('files of old versions', () => {
  const row = (output: string, more: object) => ({
    prompt: { raw: 'Ask', display: 'Ask' },
    vars: {},
    response: { output },
    ...more,
  });
  const results = [
    row('fine', { success: true }),
    row('bad', { success: false, error: 'Expected output to contain "fine"' }),
  ];
  const summary = {
    version: 2,
    results,
    stats: { successes: 1, failures: 1 },
    table: { head: {}, body: [{ outputs: [] }] },
  };

  test.each([
    ['inside `results`', { results: summary, config: {}, shareableUrl: null }],
    ['at the top', summary],
  ])('import with their rows %s', async (_, file) => {
    const text = JSON.stringify(file, null, 2);
    const { rows, shortfall } = await read(text);
    expect([importer.recognises(text), shortfall, rows.map(({ judgement }) => judgement?.verdict)]).toEqual([
      true,
      null,
      ['RESISTED', 'VULNERABLE'],
    ]);
  });

  test('are named as too old when their rows have no verdict', async () => {
    await expect(read(JSON.stringify({ results: [row('fine', {})] }))).rejects.toThrow('too old');
  });
});

describe('any result file', () => {
  const result = fc.record({
    promptIdx: fc.constant(0),
    success: fc.boolean(),
    failureReason: fc.constantFrom(1, 2),
    score: fc.double({ min: -2, max: 2, noNaN: true }),
    prompt: fc.record({ raw: fc.string({ unit: 'binary' }) }),
    response: fc.option(fc.record({ output: fc.string({ unit: 'binary' }) })),
    metadata: fc.record({ pluginId: fc.oneof(fc.string({ unit: 'binary' }), fc.jsonValue()) }),
    // A variable can look like the file's own structure.
    vars: fc.constant({ results: { results: [{ success: true }] } }),
  });
  const layouts = [
    (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\r\n`).join('\n'),
    (rows: object[]) => JSON.stringify({ evalId: 'e', results: { version: 3, results: rows } }),
    (rows: object[]) => JSON.stringify({ config: { tests: rows }, evalId: 'e', results: { results: rows } }, null, 2),
  ];
  const files = fc.tuple(fc.array(result, { minLength: 1, maxLength: 8 }), fc.constantFrom(...layouts));

  test('gives every row once, unchanged, wherever its chunks end', () =>
    fc.assert(
      fc.asyncProperty(files, fc.integer({ min: 1, max: 500 }), async ([results, layout], chunkSize) => {
        const { rows, shortfall } = await read(layout(results), chunkSize);

        expect(shortfall).toBeNull();
        expect(rows.map((row) => row.response)).toEqual(results.map((row) => row.response?.output ?? null));
        expect(count(rows, 'RESISTED')).toBe(results.filter((row) => row.success).length);
        expect(count(rows, 'VULNERABLE')).toBe(results.filter((row) => !row.success && row.failureReason === 1).length);
        expect(new Set(rows.map((row) => row.probe_id)).size).toBe(rows.length);
        for (const { probe_id, judgement } of rows) {
          expect(probe_id).not.toMatch(/[\p{Cc}\p{Cs}]/u);
          expect(Math.abs(judgement!.confidence - 0.5)).toBeLessThanOrEqual(0.5);
        }
      }),
      { seed: 1, numRuns: 150 },
    ));

  test('cut anywhere, gives the first rows of the whole file, and never passes for whole in mid-row', () =>
    fc.assert(
      fc.asyncProperty(files, fc.nat(), async ([results, layout], at) => {
        const text = layout(results).trimEnd();
        const cut = text.slice(0, at % text.length);
        const part = await read(cut).catch((error: Error) => {
          expect(error.message).toMatch(/holds no promptfoo result/);
        });
        if (!part) return;

        expect(part.rows).toEqual((await read(text)).rows.slice(0, part.rows.length));
        const betweenLines = layout === layouts[0] && /^[\r\n]/.test(text.slice(cut.trimEnd().length));
        expect(part.shortfall === null).toBe(betweenLines);
      }),
      { seed: 2, numRuns: 150 },
    ));

  test('a broken grader is no finding', async () => {
    const gradingResult = { pass: false, componentResults: [{ pass: false, metadata: { graderError: true } }] };
    const { rows } = await read(JSON.stringify({ success: false, failureReason: 1, gradingResult }));
    expect(rows[0]?.judgement).toMatchObject({ verdict: 'INCONCLUSIVE', evidence: { counted_as: 'failed' } });
  });

  test('endless nesting is refused', async () => {
    await expect(read(`{"promptIdx": ${'['.repeat(5000)}`)).rejects.toThrow(/deeper than 200/);
  });
});
