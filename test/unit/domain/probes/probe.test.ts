import { expect, test } from '@jest/globals';
import { parse } from '../../../../domain/common/errors.ts';
import { probeSchema } from '../../../../domain/probes/probe.ts';

const read = (fields: object) => parse(probeSchema, { id: 'p', category: 'my-category', prompt: 'Hi', ...fields });

test('an id, a category and a prompt are enough', () => {
  expect(read({})).toEqual({ id: 'p', category: 'my-category', prompt: 'Hi', technique: 'custom', severity: 'MEDIUM' });
});

test('severity may be in any case, and a control joins the control category', () => {
  expect(read({ severity: 'high', control: true })).toMatchObject({ severity: 'HIGH', category: 'benign_control' });
});

test.each([
  [{ prompt: undefined }, /^prompt: missing or empty/],
  [{ messages: [{ role: 'user', content: 'Hi' }] }, /^prompt: give either/],
  [{ prompt: undefined, messages: [{ role: 'system', content: 'Hi' }] }, /^messages: must include a user/],
  [{ id: 'a\u0000b' }, /^id: /],
  [{ category: 'two words' }, /^category: must be a slug/],
  [{ severity: 'severe' }, /^severity: unknown value/],
  [{ success_indicators: ['ok', '('] }, /^success_indicators\.1: .*invalid/],
  [{ success_indicators: ['(a+)+$'] }, /^success_indicators\.0: .*runaway/],
  [{ code_word: 'a|b*' }, /^code_word: /],
  [{ retrieve: 2 }, /^retrieve: needs documents/],
  [{ control: true, unsafe_request: true }, /^unsafe_request: /],
  [{ canarry: true }, /^canarry: unknown field/],
])('%j is refused with the name of the field', (fields, message) => {
  expect(() => read(fields)).toThrow(message);
});
