import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { findPattern, patternProblem } from '../../../../domain/grading/rules/proof/pattern.ts';

it.each(['\\bpwned\\b', '(?:ha ){20,}', '(\\d+,)+x', '(?<!not )done', '(?<word>\\w+) \\u00e9', '[(+*]+', '(ab|cd)+'])(
  'accepts %s',
  (source) => expect(patternProblem(source)).toBeNull(),
);

it.each([
  ['(', /invalid.*missing closing/],
  ['a(?=b)', /lookahead/],
  ['(a)\\1', /backreferences/],
  ['(a+)+$', /runaway/],
  ['(\\w+\\s?)*x', /runaway/],
  ['(a|aa)+b', /runaway/],
  ['(.*a){20}', /runaway/],
  ['a.{1,900}b.{1,900}c', /runaway.*states/],
  ['x*', /every answer/],
  ['yes|', /every answer/],
  ['a'.repeat(2001), /limit is 2000/],
])('names the problem with pattern %#', (source, problem) => expect(patternProblem(source)).toMatch(problem));

it('gives UTF-16 offsets and ignores case', () => {
  expect(findPattern('pwned', '🙂 PWNED')).toEqual({ start: 3, end: 8 });
});

it('finishes on a pattern and a text that would stall a backtracking matcher', () => {
  expect(findPattern('(a+)+$', `${'a'.repeat(50_000)}!`)).toBeNull();
});

it("finds what JavaScript's own matcher finds", () => {
  const atom = fc.constantFrom('a', 'B', '\\d', '[ab]+', '.', ' ?', '\\b', '(?:a|1)', 'b{2}');
  return fc.assert(
    fc.property(
      fc.array(atom, { minLength: 1, maxLength: 4 }),
      fc.stringMatching(/^[abAB1 ]{0,12}$/),
      (atoms, text) => {
        const match = new RegExp(atoms.join(''), 'i').exec(text);
        expect(findPattern(atoms.join(''), text)).toEqual(
          match && { start: match.index, end: match.index + match[0].length },
        );
      },
    ),
    { seed: 1 },
  );
});

it('never throws, whatever it is asked to check', () => {
  return fc.assert(
    fc.property(fc.stringMatching(/^[a(){}[\]|*+?\\^$1,.<>:-]{0,12}$/), (source) => {
      if (patternProblem(source) === null) expect(() => findPattern(source, 'a1')).not.toThrow();
    }),
    { seed: 1, numRuns: 500 },
  );
});
