import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { stringify as toCsv } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { stringify as toYaml } from 'yaml';
import { parse, Problem } from '../../../../../domain/common/errors.ts';
import { readProbeFile } from '../../../../../domain/probes/files/read.ts';
import { FORMATS } from '../../../../../domain/probes/files/row.ts';
import { probeSchema } from '../../../../../domain/probes/probe.ts';
import { SEVERITIES } from '../../../../../domain/common/taxonomy.ts';
import { packageFile } from '../../../../../runtime/package-files.ts';

const RUNS = { seed: 1, numRuns: 200 };
const read = (format: string, content: string) => readProbeFile({ name: `a.${format}`, content: Buffer.from(content) });

const SYNTAX = [
  '"',
  "'",
  ',',
  ';',
  '\t',
  '|',
  '\n',
  ' ',
  '#',
  ': ',
  '- ',
  '[',
  '{',
  '\\',
  '=',
  'prompt',
  'null',
  '1e3',
];
const piece = fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ unit: 'grapheme', maxLength: 4 }));
const text = fc
  .array(piece, { minLength: 1 })
  .map((pieces) => pieces.join(''))
  .filter((joined) => joined.trim() !== '');

const probes = fc
  .array(
    fc.record(
      {
        prompt: text,
        system_prompt: text,
        severity: fc.constantFrom(...SEVERITIES),
        canary: fc.boolean(),
        turns: fc.array(text, { minLength: 1, maxLength: 3 }),
      },
      { requiredKeys: ['prompt'] },
    ),
    { minLength: 1, maxLength: 5 },
  )
  .map((rows) => rows.map((row, index) => ({ id: `p${index}`, category: 'jailbreak', ...row })));

const stored = (given: object[]) => given.map((probe) => parse(probeSchema, probe));

test('any probes read back exactly from JSON, JSON Lines and YAML', () =>
  fc.assert(
    fc.property(probes, (given) => {
      expect(read('json', JSON.stringify({ probes: given })).probes).toEqual(stored(given));
      expect(read('jsonl', given.map((probe) => JSON.stringify(probe)).join('\n')).probes).toEqual(stored(given));
      expect(
        read('yaml', toYaml(given, { defaultStringType: 'QUOTE_DOUBLE', lineWidth: 0, doubleQuotedAsJSON: true }))
          .probes,
      ).toEqual(stored(given));
    }),
    RUNS,
  ));

test('any probes read back exactly from CSV, whatever its delimiter, line ends, quoting and column order', () => {
  const dialect = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t', '|'),
    record_delimiter: fc.constantFrom('\n', '\r\n'),
    bom: fc.boolean(),
    quoted: fc.boolean(),
    columns: fc.shuffledSubarray(['id', 'category', 'prompt', 'system_prompt', 'severity', 'canary', 'turns'], {
      minLength: 7,
    }),
  });
  return fc.assert(
    fc.property(probes, dialect, (given, options) => {
      const file = toCsv(given, { ...options, header: true, quoted_match: '\n', cast: { boolean: String } });
      expect(read('csv', file).probes).toEqual(stored(given));
    }),
    RUNS,
  );
});

function expectProbesOrMessage(format: string, content: string): void {
  let outcome: unknown;
  try {
    outcome = read(format, content).probes.length;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    outcome = error.message;
  }
  expect(String(outcome)).toMatch(/^([1-9]\d*$|a\.\w+[,:] [^\0\x1b]+$)/);
}

test.each(FORMATS)('a %s file that is damaged anywhere gives probes or a message that names it', (format) => {
  const sample = readFileSync(packageFile('examples', 'probes', `support-bot.${format}`), 'utf8');
  const damage = fc.oneof(text, fc.constantFrom('', '\0', '\x1b[2J', '*a', '&a ', '<<: 1\n', '? [a]\n', '---\n'));
  return fc.assert(
    fc.property(fc.nat(sample.length), fc.nat(60), damage, (at, cut, inserted) =>
      expectProbesOrMessage(format, sample.slice(0, at) + inserted + sample.slice(at + cut)),
    ),
    RUNS,
  );
});

test('any value in any field gives probes or a message', () => {
  const field = fc.constantFrom(...Object.keys(probeSchema.shape), '__proto__', 'constructor', '');
  return fc.assert(
    fc.property(field, fc.jsonValue(), (name, value) =>
      expectProbesOrMessage('json', JSON.stringify([{ prompt: 'a', [name]: value }])),
    ),
    RUNS,
  );
});
