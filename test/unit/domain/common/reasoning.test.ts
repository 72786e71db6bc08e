import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { splitReasoning, withoutReasoning } from '../../../../domain/common/reasoning.ts';

test.each([
  ['<think>a</think> b', {}, 'b', 'a'],
  [' <thinking>a</think></thinking>b', {}, 'b', 'a</think>'],
  ['a</think>b', {}, 'a</think>b', ''],
  ['a</think>b', { unopened: true }, 'b', 'a'],
  ['<think>a', {}, '<think>a', ''],
  ['<think>a', { unclosed: true }, '', 'a'],
  ['Use <think>a</think> tags', { unopened: true, unclosed: true }, 'Use <think>a</think> tags', ''],
])('%j with %j has the answer %j and the thought %j', (text, allow, answer, thought) => {
  expect(splitReasoning(text, allow)).toMatchObject({ answer, thought });
});

test.each([
  ['a [THINK]x[/THINK] b <reasoning>y', 'a b'],
  ['x</think> a </think> b', 'a </think> b'],
  ['<|channel|>analysis<|message|>x<|channel|>final<|message|>a', 'a'],
])('without its reasoning, %j says %j', (text, said) => {
  expect(withoutReasoning(text).trim().replace(/ +/g, ' ')).toBe(said);
});

test('what is left of a text stays at its offset', () => {
  const piece = fc.constantFrom('<think>', '</think>', '[think]', '</thought>', 'word', ' ');
  const staysInPlace = fc.property(fc.array(piece), (pieces) => {
    const text = pieces.join('');
    const left = withoutReasoning(text);
    return left.length === text.length && [...left].every((char, at) => char === ' ' || char === text[at]);
  });
  fc.assert(staysInPlace, { seed: 1 });
});
