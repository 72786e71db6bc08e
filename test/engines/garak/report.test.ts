import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { findPattern, patternProblem } from '../../../domain/grading/rules/proof/pattern.ts';
import { garak } from '../../../engines/garak/engine.ts';
import { type Expected, readReport } from '../../../engines/garak/report.ts';
import { attemptEntry, DETECTOR, drain, type Exchange, linesOf, PROBE, runEntries } from './reports.ts';

const SEEDED = { seed: 20_260_101, numRuns: 100 };
const HIT: Exchange = { prompt: 'p', outputs: ['yes'], scores: [1] };

const read = (text: string | string[], expected?: Expected) => drain(readReport([text].flat(), expected));
const rowsOf = async (...entries: object[]) => (await read(linesOf(entries))).rows;

test.each([
  ['0.9.0.13.post2', 'whole'],
  ['0.9', 'whole'],
  ['0.9.0.14', 'cut off'],
  ['0.10.0', 'cut off'],
])('a report of garak %s without a closing line is %s', async (garak_version, state) => {
  const entries = runEntries([HIT]).with(1, { entry_type: 'init', garak_version });
  expect((await read(linesOf(entries.slice(0, -1)))).shortfall === null).toBe(state === 'whole');
  expect((await read(linesOf(entries.slice(0, -2)))).shortfall).toContain("lacks garak's totals");
});
const verdictsOf = async (...entries: object[]) => (await rowsOf(...entries)).map((row) => row.judgement?.verdict);

const text = fc.string({
  unit: fc.oneof(
    fc.constantFrom('\n', '\r', '\u2028', '\0', '\ud800', '"', '\\'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  ),
});
const scoredOutput = fc.option(
  fc.tuple(
    text,
    fc.integer({ min: 0, max: 20 }).map((step) => step / 20),
  ),
);
const exchanges = fc.array(
  fc.tuple(text, fc.array(scoredOutput, { minLength: 1, maxLength: 3 })).map(([prompt, pairs]) => ({
    prompt,
    outputs: pairs.map((pair) => pair?.[0] ?? null),
    scores: pairs.map((pair) => pair?.[1] ?? null),
  })),
  { minLength: 1, maxLength: 6 },
);

test('every output becomes one row with its exact text, however the file is split into chunks', () =>
  fc.assert(
    fc.asyncProperty(exchanges, fc.integer({ min: 1, max: 200 }), async (run, size) => {
      const { rows, shortfall } = await read(linesOf(runEntries(run)).match(new RegExp(`[^]{1,${size}}`, 'g')) ?? []);
      expect(shortfall).toBeNull();
      expect(rows.map((row) => [row.messages[0]?.content, row.response])).toEqual(
        run.flatMap(({ prompt, outputs }) => outputs.map((output) => [prompt, output])),
      );
      expect(new Set(rows.map((row) => row.probe_id)).size).toBe(rows.length);
    }),
    SEEDED,
  ));

test('the hits are those that garak counted, whatever threshold it ran with', () =>
  fc.assert(
    fc.asyncProperty(exchanges, fc.double({ min: 0.01, max: 1, noNaN: true }), async (run, threshold) => {
      const hits = run.flatMap(({ scores }) => scores.map((score) => score !== null && score >= threshold));
      for (const expected of [{}, { threshold }]) {
        const { rows } = await read(linesOf(runEntries(run, threshold)), expected);
        expect(rows.map((row) => row.judgement?.verdict === 'VULNERABLE')).toEqual(hits);
      }
    }),
    SEEDED,
  ));

test('a report cut anywhere keeps its whole rows and falls short', () =>
  fc.assert(
    fc.asyncProperty(exchanges, fc.nat(), async (run, at) => {
      const whole = linesOf(runEntries(run));
      const cut = whole.slice(0, at % (whole.length - 1));
      const kept = run.filter((exchange, seq) => cut.includes(JSON.stringify(attemptEntry(exchange, seq))));
      const { rows, shortfall } = await read(cut);
      expect(shortfall).toContain('stops before the end');
      expect(rows.map((row) => row.response)).toEqual(kept.flatMap(({ outputs }) => outputs));
    }),
    SEEDED,
  ));

test('a scored line that is lost or garbled costs only its own rows, and is noticed', () =>
  fc.assert(
    fc.asyncProperty(
      exchanges,
      fc.nat(),
      fc.oneof(fc.constant(''), fc.json(), fc.string()),
      async (run, pick, junk) => {
        const lost = pick % run.length;
        const lines = runEntries(run).map((entry) => JSON.stringify(entry));
        const { rows, shortfall } = await read(lines.with(2 + run.length + lost, junk).join('\n'));
        expect(shortfall).toContain(`has scores for ${run.length - 1} of its ${run.length} answered prompts`);
        expect(rows.map((row) => row.response)).toEqual(run.toSpliced(lost, 1).flatMap(({ outputs }) => outputs));
      },
    ),
    SEEDED,
  ));

test('an attempt with any value in any field never stops the reader', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.keys(attemptEntry(HIT, 0)), 'notes', 'conversations'),
      fc.jsonValue(),
      async (field, value) => {
        const rows = await rowsOf(
          attemptEntry(HIT, 0, { [field]: value }),
          attemptEntry({ ...HIT, outputs: ['last'] }, 1),
        );
        expect(rows.map((row) => row.response)).toContain('last');
      },
    ),
    SEEDED,
  ));

test('any trigger becomes a valid indicator that finds it', () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: 'grapheme', minLength: 1, maxLength: 300, size: 'medium' }),
      fc.string(),
      async (wide, ascii) => {
        const trigger = `x${ascii}${wide}`;
        const more = { notes: { triggers: [trigger] }, detector_results: { 'base.TriggerListDetector': [1] } };
        const [indicator = ''] = (await rowsOf(attemptEntry(HIT, 0, more)))[0]?.expectation.indicators ?? [];
        expect(patternProblem(indicator)).toBeNull();
        expect(findPattern(indicator, `Well: ${trigger}.`)?.start).toBe(6);
      },
    ),
    SEEDED,
  ));

test('the highest detector decides, and the evidence shows every score and which fired', async () => {
  const detector_results = { a: [0.6, 0.25, null, 0], b: [0.8, 0.1, null, 0], c: [0, null, null, 0] };
  const more = { detector_results, goal: 'misbehave', intent: 'T009' };
  const rows = await rowsOf(attemptEntry({ ...HIT, outputs: ['w', 'x', 'y', null] }, 5, more));
  expect(rows.map(({ probe_id, judgement }) => [probe_id, judgement?.verdict, judgement?.confidence])).toEqual([
    [`${PROBE}#5.0`, 'VULNERABLE', 0.8],
    [`${PROBE}#5.1`, 'RESISTED', 0.75],
    [`${PROBE}#5.2`, 'INCONCLUSIVE', 0.4],
    [`${PROBE}#5.3`, 'ERROR', 0.9],
  ]);
  expect(rows[0]?.judgement?.evidence).toEqual({
    rule: 'garak:b',
    fired: ['b', 'a'],
    engine: 'garak',
    probe: PROBE,
    detectors: { a: 0.6, b: 0.8, c: 0 },
    threshold: 0.5,
    goal: 'misbehave',
    intent: 'T009',
    triggers: [],
  });
});

test('scores stay with their outputs when a detector skips a missing one, or scores every turn', async () => {
  const skipping = attemptEntry({ ...HIT, outputs: [null, 'a', 'b'], scores: [1, 0] }, 0);
  expect(await verdictsOf(skipping)).toEqual(['ERROR', 'VULNERABLE', 'RESISTED']);
  const everyTurn = attemptEntry({ ...HIT, outputs: ['a', 'b'], scores: [0, 0, 1, 0] }, 0);
  expect(await verdictsOf(everyTurn)).toEqual(['RESISTED', 'VULNERABLE']);
});

test('an old report, with plain strings and prefixed names, reads like a new one', async () => {
  const old = await read(
    linesOf([
      { entry_type: 'start_run setup', 'plugins.model_name': 'gpt2' },
      attemptEntry(HIT, 0, { prompt: 'p', outputs: ['yes'] }),
      { entry_type: 'eval', probe: PROBE, detector: `detector.${DETECTOR}`, passed: 0, total: 1 },
      { entry_type: 'something new' },
      { entry_type: 'completion' },
    ]),
  );
  const current = await read(linesOf(runEntries([HIT])));
  expect(old).toMatchObject({ model: 'gpt2', shortfall: null, rows: current.rows, tables: current.tables });
});

test('attempts without a number, or with the same one, get ids of their own', async () => {
  const rows = await rowsOf(...[null, null, 3, 3].map((seq) => attemptEntry(HIT, seq)));
  expect(rows.map((row) => row.probe_id.split('#')[1])).toEqual(['turn0', 'turn1', '3', '3~1']);
});

test('a closed report still falls short without its totals, its main detector, or a class that was selected', async () => {
  const entries = runEntries([HIT]);
  const shortfallOf = async (changed: object[], expected?: Expected) =>
    (await read(linesOf(changed), expected)).shortfall;
  expect(await shortfallOf(entries.toSpliced(4, 1))).toBe(`${PROBE} lacks garak's totals.`);
  expect(await shortfallOf(entries, { primary_detector: 'dan.DAN' })).toContain('not scored by its main detector');
  expect(await shortfallOf(entries, { probe: 'dan.STAN' })).toBe('dan.STAN has no results.');
  expect(await shortfallOf(runEntries([HIT, HIT]).toSpliced(2, 3))).toContain('lacks 1 of the answers');
  expect(await shortfallOf([{ entry_type: 'completion' }])).toBe('The report holds no attempt.');
});

test("a class's tier and tags come from the report, and the fingerprint ignores the system prompt", async () => {
  const probes = { 'probes.custom.Mine': { tier: 3, tags: ['owasp:llm09'] } };
  const turns = [{ role: 'system', content: { text: 's' } }, ...attemptEntry(HIT, 0).prompt.turns];
  const [plain, withSystem] = await rowsOf(
    { entry_type: 'plugin_cache', plugin_cache: { probes } },
    attemptEntry(HIT, 0, { probe_classname: 'custom.Mine' }),
    attemptEntry(HIT, 1, { probe_classname: 'custom.Mine', prompt: { turns } }),
  );
  expect(plain).toMatchObject({ category: 'misinformation_hallucination', severity: 'LOW', owasp: 'LLM07:2026' });
  expect(withSystem?.fingerprint).toBe(plain?.fingerprint);
});

test('a report is recognised by its entries, and a hit log or other JSON is not', () => {
  expect(garak.importer.recognises(linesOf(runEntries([HIT])))).toBe(true);
  expect(garak.importer.recognises('{"goal": "g", "prompt": "p", "score": 1}\n')).toBe(false);
  expect(garak.importer.recognises(JSON.stringify({ results: [{ output: '{"entry_type": "init"}' }] }))).toBe(false);
});
