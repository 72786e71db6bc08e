import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { readSubcategories, type TextRun } from '../../../../domain/compliance/nist.ts';
import { parseOwaspEntry } from '../../../../domain/compliance/owasp.ts';
import { Problem } from '../../../../domain/common/errors.ts';

const run = (text: string, x: number, y: number): TextRun => ({ text, x, y, width: text.length * 5 });
const word = fc.stringMatching(/^[a-z]{1,12}$/);

test('a cell reads the same wherever the page breaks, and in whatever order the PDF draws it', () => {
  const property = fc.property(fc.array(word, { minLength: 1 }), fc.nat(), fc.boolean(), (words, breakAt, reversed) => {
    const lines = ['MAP 1.1:', ...words].map((text, row) => [run('beside', 90, -14 * row), run(text, 200, -14 * row)]);
    const cut = 1 + (breakAt % lines.length);
    const pages = [lines.slice(0, cut).flat(), lines.slice(cut).flat()];
    expect(readSubcategories(pages.map((page) => (reversed ? page.reverse() : page)))).toEqual([
      { id: 'MAP 1.1', text: words.join(' ') },
    ]);
  });
  return fc.assert(property, { seed: 5 });
});

test('a label in several runs, small capitals and ligatures read as plain text', () => {
  const line = [run('MAP', 200, 700), run('2.2', 218, 700), run(':', 233, 700), run('De\uFB01ned in', 241, 700)];
  expect(readSubcategories([[...line, run('GOVERN', 290, 699), run('.', 320, 700)]])).toEqual([
    { id: 'MAP 2.2', text: 'Defined in GOVERN.' },
  ]);
});

test('any Markdown gives a one-line entry or a clear refusal', () => {
  const line = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('### Description', 'x'.repeat(50), '#'));
  const property = fc.property(fc.array(line), (lines) => {
    try {
      const { text } = parseOwaspEntry(['## LLM01:2026 Title', ...lines].join('\n'), 'LLM01_Title.md', 2026);
      return text.length >= 40 && !/\p{Cc}/u.test(text);
    } catch (error) {
      return error instanceof Problem;
    }
  });
  return fc.assert(property, { seed: 5, numRuns: 300 });
});
