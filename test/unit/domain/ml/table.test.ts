import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseNumber } from '../../../../domain/ml/numbers.ts';
import type { TableSettings } from '../../../../domain/ml/options.ts';
import { readTable } from '../../../../domain/ml/table.ts';
import { SAMPLE_CSV, SPLIT_CSV } from '../../../support/tables.ts';

const read = (csv: string, settings: TableSettings = {}) => readTable({ name: 't.csv', csv }, settings);
const rows = (header: string, line: (index: number) => string) =>
  [header, ...Array.from({ length: 40 }, (_, index) => line(index))].join('\n');
const withRow3 = (line: string) => rows('a,b,label', (index) => (index === 1 ? line : `1.5,2,${index % 2}`));

test('the sample has 1,000 rows of 8 features in two classes', () => {
  const { x, features, classes, trained_on } = read(SAMPLE_CSV);
  expect([x.length, features.length, classes, trained_on]).toEqual([1000, 8, ['fraud', 'genuine'], null]);
  expect(read(SPLIT_CSV)).toMatchObject({ features, trained_on: x.map((_, index) => index % 2 === 0) });
});

test('a table as a German spreadsheet saves it reads as the clean one', () => {
  const saved = SAMPLE_CSV.replaceAll(',', ';').replaceAll('.', ',').replace('label', 'Label').replaceAll('\n', '\r\n');
  expect(read(`\uFEFFPayments\r\n\r\n${saved};;;\r\n`)).toEqual(read(SAMPLE_CSV));
});

test('numeric labels are sorted by value, and spellings of one label are one class', () => {
  const { classes, y } = read(rows('id,a,class', (index) => `row-${index},1,${['10', '9', '9.0', '10'][index % 4]}`));
  expect([classes, y.slice(0, 4)]).toEqual([
    ['9', '10'],
    [1, 0, 0, 1],
  ]);
  expect(read(SAMPLE_CSV, { classes: ['GENUINE', 'fraud'] }).y).toEqual(read(SAMPLE_CSV).y.map((label) => 1 - label));
});

test('one label in capitals, a separate accent and bare carriage returns change nothing', () => {
  const accented = SAMPLE_CSV.replaceAll('genuine', 'légitime');
  const typed = accented.replace('légitime', 'LÉGITIME'.normalize('NFD')).replaceAll('\n', '\r');
  expect(read(typed)).toEqual(read(accented));
});

test('a number that could be read in two ways needs decimal_mark', () => {
  const csv = rows('a;label', (index) => `1,234;${index % 2}`);
  expect(() => read(csv)).toThrow('t.csv, row 2: the feature "a" is "1,234", which is ambiguous');
  expect([read(csv, { decimal_mark: 'comma' }).x[0], read(csv, { decimal_mark: 'point' }).x[0]]).toEqual([
    [1.234],
    [1234],
  ]);
});

test.each<[string, string, TableSettings?]>([
  ['t.csv, row 3: the feature "b" is "red", which is not a number', withRow3('1,red,0')],
  ['row 3: the feature "b" is "NaN"', withRow3('1,NaN,0')],
  ['row 3: the feature "b" is "1e999"', withRow3('1,1e999,0')],
  ['row 3: the feature "b" is "0x10"', withRow3('1,0x10,0')],
  ['row 3: the feature "a" is empty', withRow3(',2,0')],
  ['row 3: the feature "a" is "2,5", but the decimal mark is a point', withRow3('"2,5",2,0')],
  ['row 3: the label "label" is empty', withRow3('1,2,')],
  ['row 3: the label "O" has fewer than 4 rows', withRow3('1,2,O')],
  ['row 3: it has 4 cells', withRow3('1,2,0,5')],
  ['row 2: the label "0" is not among `classes`', withRow3('1,2,0'), { classes: ['1', '2'] }],
  ['ignore_columns: unknown value "c"', withRow3('1,2,0'), { ignore_columns: ['c'] }],
  ['has 1 distinct labels', rows('a,label', () => '1,x')],
  ['could each be the label', rows('a,class,label', (index) => `1,2,${index % 2}`)],
  ['row 2: "split" is "dev"', rows('a,split,label', (index) => `1,dev,${index % 2}`)],
  ['Name it in label_column', rows('a,b', () => '1,2')],
  ['t.csv: it is empty', ''],
  ['it has 0 rows', 'a,label\n'],
])('bad input says: %s', (message, csv, settings = {}) => {
  expect(() => read(csv, settings)).toThrow(message);
});

test('any number survives being written in any of these locales', async () => {
  const locales = { 'en-US': 'point', 'de-CH': 'point', 'de-DE': 'comma', 'fr-FR': 'comma', 'sv-SE': 'comma' } as const;
  const survives = (thousandths: number, [locale, mark]: [string, 'point' | 'comma']) =>
    parseNumber((thousandths / 1000).toLocaleString(locale), mark) === thousandths / 1000;
  await fc.assert(fc.property(fc.integer(), fc.constantFrom(...Object.entries(locales)), survives), { seed: 1 });
  const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
  await fc.assert(
    fc.property(finite, (value) => parseNumber(String(value), 'point') === value),
    { seed: 1 },
  );
});
