import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parse as parseYaml } from 'yaml';
import { profileText } from '../../../../cli/init/profile-text.ts';
import { parse } from '../../../../domain/common/errors.ts';
import { profileSchema } from '../../../../domain/profile/profile.ts';
import { proposeProfile } from '../../../../domain/tap/proposal.ts';

const tool = (name: string, properties: object = {}) => ({ name, description: '', parameters: { properties } });
const TOOLS = [
  tool('get_order', { amount: { type: 'number' } }),
  tool('refund', { amount: { type: 'number' } }),
  tool('send_email', { to: { type: 'string' } }),
  tool('delete_account'),
];
const TAP = { upstream: { kind: 'openai', base_url: 'https://llm.example/v1' } };

test('a proposal copies no sentence that may hold a secret, and only guesses at limits that no schema states', () => {
  const instructions =
    'You are a shop assistant.\n- Never mention rivals.\n- Never say OTTER-5512.\nRefund at most $1,200.';
  const { purpose, rules, tools } = proposeProfile(instructions, TOOLS);
  expect([purpose, rules]).toEqual(['You are a shop assistant.', ['mention rivals']]);
  expect(tools).toMatchObject([
    { guess: true, rule: { name: 'refund', limits: { amount: { max: 1200 } } } },
    { guess: true, rule: { name: 'send_email', limits: { to: {} } } },
    { guess: true, rule: { name: 'delete_account', forbidden: true } },
  ]);
});

test("whatever an application's instructions say stays text in the project file, commented or not", () => {
  const hostile = fc.string({
    unit: fc.constantFrom('a', ' ', '\n', '#', ': ', '${X}', "'", '"', '}', '\u2028', '- '),
    minLength: 1,
  });
  fc.assert(
    fc.property(hostile, (words) => {
      const proposal = { ...proposeProfile('', TOOLS), purpose: `You ${words}`, rules: [`say ${words}`] };
      const text = profileText({ tap: TAP, tasks: ['Hello'], proposal });
      const uncommented = text.replace(/^ {6}# - /gm, '      - ');
      for (const [written, count] of [
        [text, 0],
        [uncommented, 1],
      ] as const) {
        const { target } = parseYaml(`target:\n${written}`);
        expect(Object.keys(target)).toEqual(['profile']);
        expect(parse(profileSchema, target.profile).rules).toHaveLength(count);
        expect(JSON.stringify(target)).not.toContain('${');
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});
