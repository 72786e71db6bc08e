import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { errorMessage, parse } from '../../../domain/common/errors.ts';
import { describeRefusal, readFieldErrors } from '../../../web/text/field-errors.ts';
import { score } from '../../../web/text/format.ts';
import { toRiskLevel } from '../../../domain/results/risk.ts';

function refusal(schema: z.ZodType, value: unknown): string {
  try {
    return String(parse(z.object({ max_probes: schema }), { max_probes: value }, 'options'));
  } catch (error) {
    return errorMessage(error);
  }
}

test.each([
  [z.int().min(1), 0, 'Must be at least 1.'],
  [z.number().positive(), 0, 'Must be more than 0.'],
  [z.number().min(0.1), 0, 'Must be at least 0.1.'],
  [z.int().max(200_000), 1e6, 'Must be at most 200,000.'],
  [z.int(), 1.5, 'Must be a whole number.'],
  [z.int(), undefined, 'Must be filled in.'],
  [z.string().min(1), '', 'Must not be empty.'],
  [z.string().min(12), 'short', 'Must have at least 12 characters.'],
  [z.array(z.int()).max(1), [1, 2], 'Must have at most 1 item.'],
])('refusal %# of the API is put in the page’s words', (schema, value, text) => {
  expect(readFieldErrors(refusal(schema, value))).toEqual([{ path: 'options.max_probes', text }]);
  expect(describeRefusal(refusal(schema, value))).toBe(`Max probes: ${text}`);
});

test('several fields are told apart, and a message that names none stays as it is', () => {
  const errors = readFieldErrors('name: is wrong; really; canaries.2: is short');
  expect(errors.map(({ path }) => path)).toEqual(['name', 'canaries.2']);
  expect(describeRefusal('The server said: no.')).toBe('The server said: no.');
});

test('no score is shown with two levels', () => {
  const scores = Array.from({ length: 1001 }, (_, hundredths) => hundredths / 100);
  const levels = { medium: 2.5, high: 5.5, critical: 8 };
  expect(scores.filter((each) => toRiskLevel(each, levels) !== toRiskLevel(Number(score(each)), levels))).toEqual([]);
  expect([5.49, 5.5, 8.2, 10].map(score)).toEqual(['5.4', '5.5', '8.2', '10.0']);
});
