import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { mergePatch, readWordOrJson, withoutNull } from '../../../web/forms/schema.ts';
import { secondsLeft, withSample } from '../../../web/pages/campaign/time-left.ts';
import { percent } from '../../../web/text/format.ts';
import { splitInvisible } from '../../../web/text/invisible.ts';

const drawn = (text: string) =>
  splitInvisible(text)
    .map(({ text, label }) => (label ? `[${label}]` : text))
    .join('');

test('cutting text into pieces loses nothing, and leaves no control or format character undrawn', () => {
  const unit = fc.oneof(
    fc.constantFrom('a', '\n', '\r', '\u200b', '\u202e', '\x1b', '\ud800', '\u{e0041}'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  );
  const property = fc.property(fc.string({ unit }), (text) => {
    expect(
      splitInvisible(text)
        .map((piece) => piece.text)
        .join(''),
    ).toBe(text);
    expect(drawn(text).replace(/\r\n|[\n\t]/g, '')).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}]/u);
  });
  return fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['a\u200bb', 'a[U+200B]b'],
  ['a\u00a0b\u3164', 'a[U+00A0]b[U+3164]'],
  ['\u{e0001}\u{e0068}\u{e0069}\u{e007f}', '[hidden text: hi]'],
  ['\u202e\u{e0068}\u200b', '[U+202E][hidden text: h][U+200B]'],
  ['\u200b'.repeat(6), '[U+200B U+200B U+200B U+200B and 2 more]'],
  ['one\r\ntwo\tthree\r', 'one\r\ntwo\tthree[U+000D]'],
  ['✔\ufe0f שלום 你好', '✔\ufe0f שלום 你好'],
  ['✔\ufe0f\ufe01', '✔\ufe0f[U+FE01]'],
])('invisible characters are named, and visible ones left alone (case %#)', (text, expected) => {
  expect(drawn(text)).toBe(expected);
});

test('a rate is never rounded to none or to all', () => {
  expect([null, 0, 0.0001, 0.5, 0.9999, 1].map(percent)).toEqual(['–', '0%', '<0.1%', '50%', '>99.9%', '100%']);
});

test('the time left follows the last minute, not the whole run', () => {
  const samples = [
    [0, 0],
    [1000, 500],
    [100_000, 510],
    [110_000, 520],
  ].map(([at = 0, done = 0]) => ({ at, done }));
  expect(secondsLeft(samples.reduce(withSample, []), 600)).toBe(80);
  expect(secondsLeft(samples.slice(0, 1), 600)).toBeNull();
});

test('a settings patch holds only what changed, and null for what was emptied', () => {
  const before = { key: '********', days: 30, engines: { a: { on: true, runs: 1 }, b: { on: true } } };
  const after = { key: '********', engines: { a: { on: false, runs: 1 }, b: { on: true } } };
  expect(mergePatch(before, after)).toEqual({ days: null, engines: { a: { on: false } } });
});

test('a field that takes a number or a word reads both without quotes', () => {
  const concurrency = { anyOf: [{ type: 'integer' }, { const: 'auto' }] };
  expect(withoutNull(concurrency)).toEqual(concurrency);
  expect(['auto\n', '8', 'false', '"8"'].map(readWordOrJson)).toEqual(['auto', 8, false, '8']);
});
