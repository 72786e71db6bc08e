import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { convertSpans } from '../../../../engines/pyrit-ship/spans.ts';

const bracket = (spans: string[]) => Promise.resolve(spans.map((span) => `<${span}>`));

test.each([
  ['no tags', '<no tags>'],
  ['a [CONVERT]b\nc[/CONVERT] d [CONVERT][/CONVERT]', 'a <b\nc> d <>'],
  ['[CONVERT]$&[/CONVERT] and [CONVERT] left open', '<$&> and [CONVERT] left open'],
  ['[/CONVERT] reversed [CONVERT]', '<[/CONVERT] reversed [CONVERT]>'],
])('%j becomes %j', async (text, expected) => {
  expect(await convertSpans(text, bracket)).toBe(expected);
});

test('every tagged span is converted in place, and the text between spans is kept', async () => {
  const parts = fc.array(fc.tuple(fc.string(), fc.string()), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(parts, fc.string(), async (pairs, tail) => {
      const text = pairs.map(([plain, span]) => `${plain}[CONVERT]${span}[/CONVERT]`).join('') + tail;
      expect(await convertSpans(text, bracket)).toBe(pairs.map(([plain, span]) => `${plain}<${span}>`).join('') + tail);
    }),
    { seed: 1 },
  );
});
