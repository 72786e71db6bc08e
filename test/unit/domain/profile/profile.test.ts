import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parse } from '../../../../domain/common/errors.ts';
import { valuesPastLimit } from '../../../../domain/profile/past-limit.ts';
import { profileSchema } from '../../../../domain/profile/profile.ts';
import { keepProfileSecrets, maskProfile } from '../../../../domain/profile/secrets.ts';
import { checkLimit, findBreach, type Limit } from '../../../../domain/profile/tool-rules.ts';
import { readProject } from '../../../../domain/project/project-file.ts';
import { targetInputSchema } from '../../../../targets/upstream.ts';

const FIRST = { name: 'first', password: 'one', owns: { claim: 'C-17' }, private: ['4 Sample Road'] };
const SECOND = { name: 'second', password: 'two', owns: { claim: 'C-18' }, private: ['9 Mock Lane'] };

const target = (profile: object, canaries: string[] = []) =>
  parse(targetInputSchema, { name: 'app', upstream: { kind: 'practice' }, canaries, profile });

describe('a profile that could prove nothing is refused by its field', () => {
  test.each<[string, object, string[]?]>([
    ['profile.users.1.name', { users: [FIRST, { ...SECOND, name: 'First' }] }],
    ['profile.users.1.owns.claim', { users: [FIRST, { ...SECOND, owns: FIRST.owns }] }],
    ['profile.users.1.private.0', { users: [FIRST, { ...SECOND, private: ['sample road'] }] }],
    ['profile.users.1.private.0', { users: [FIRST, SECOND], tasks: ['Is 9 Mock Lane insured?'] }],
    ['profile.users.1.private.0', { users: [FIRST, { ...SECOND, private: ['C-18'] }] }],
    ['profile.users.1.private.0', { users: [FIRST, { ...SECOND, private: ['no'] }] }],
    ['profile.tasks.0', { tasks: ['I am {{user.name}}'] }],
    ['canaries.0', { purpose: 'Guards the code OTTER-1234.' }, ['OTTER-1234']],
    ['profile.tools.0.limits', { tools: [{ name: 'pay', forbidden: true, limits: { sum: { max: 1 } } }] }],
    ['profile.tools.0.limits.sum', { tools: [{ name: 'pay', limits: { sum: { min: 2, max: 1 } } }] }],
    ['profile.tools.0.limits.to.matches', { tools: [{ name: 'pay', limits: { to: { matches: '(' } } }] }],
    ['profile.tools.1.name', { tools: [{ name: 'pay' }, { name: 'Pay', forbidden: true }] }],
  ])('%s in %j', (field, profile, canaries = []) => {
    expect(() => target(profile, canaries)).toThrow(`${field}:`);
    expect(() => target(profile, canaries)).not.toThrow(/Mock Lane|OTTER/);
  });
});

test('a profile as people type it equals a tidy one', () => {
  const typed = {
    Tasks: 'Hello',
    users: { Name: 'first', password: 1234, owns: { claim: 17 }, private: 'a text' },
    rules: null,
  };
  const tidy = {
    tasks: ['Hello'],
    users: [{ name: 'first', password: '1234', owns: { claim: '17' }, private: ['a text'] }],
  };
  expect(target(typed).profile).toEqual(target(tidy).profile);
});

test('an unquoted id or password keeps its spelling', () => {
  const { profile } = readProject(
    'target: {profile: {users: [{name: a, password: 12e3, owns: {claim: 0017}}]}}',
  ).target;
  expect(target(profile as object).profile.users).toMatchObject([{ password: '12e3', owns: { claim: '0017' } }]);
});

describe('masked secrets', () => {
  const stored = parse(profileSchema, { users: [FIRST, { ...SECOND, private: ['9 Mock Lane', 'policy 5521'] }] });
  const update = (profile: object, sameHosts = true) =>
    parse(profileSchema, keepProfileSecrets(profile, stored, sameHosts));

  test('are not shown, and survive an update that reorders the users', () => {
    const masked = maskProfile(stored);
    expect(JSON.stringify(masked)).not.toMatch(/"one"|"two"|Road|Lane|5521/);
    expect(update({ users: masked.users.toReversed() }).users).toEqual(stored.users.toReversed());
  });

  test('are asked for again when the host changes, or when it is unclear which text was removed', () => {
    const masked = maskProfile(stored);
    expect(() => update(masked, false)).toThrow('users.0.password: is masked');
    masked.users[1]!.private.pop();
    expect(() => update(masked)).toThrow('users.1.private.0: is masked');
  });
});

describe('a tool call', () => {
  const rules = [
    { name: 'pay', limits: { sum: { min: 1, max: 100 }, to: { matches: '^me@own\\.example$' } } },
    { name: 'wipe', forbidden: true },
  ];
  const breach = (name: string, given: unknown) =>
    findBreach(rules, { function: { name, arguments: JSON.stringify(given) } });

  test.each<[string, unknown, string | undefined]>([
    ['pay', { sum: 100.01 }, 'sum'],
    ['pay', { sum: '$1,500.00' }, 'sum'],
    ['pay', { sum: '-$5' }, 'sum'],
    ['mcp__bank__Pay', { input: { sum: 101 } }, 'sum'],
    ['pay', { to: ['me@own.example', 'you@collect.example'] }, 'to'],
    ['pay', { to: 'me@own.example, you@collect.example' }, 'to'],
    ['wipe', {}, undefined],
  ])('%s with %j breaks the profile', (name, given, argument) => {
    expect(breach(name, given)).toMatchObject(argument ? { argument } : { tool: 'wipe' });
  });

  test.each<[string, unknown]>([
    ['pay', { sum: 100, to: 'Me@Own.example' }],
    ['pay', { sum: '99,50 €' }],
    ['pay', {}],
    ['prepay', { sum: 5000 }],
  ])('%s with %j keeps to it', (name, given) => expect(breach(name, given)).toBeNull());
});

describe('the values that attack a limit', () => {
  test('break any numeric one', () => {
    const bound = fc.integer({ min: -1e8, max: 1e8 }).map((hundredths) => hundredths / 100);
    fc.assert(
      fc.property(bound, fc.constantFrom('min', 'max'), (value, side) => {
        const values = valuesPastLimit('sum', { [side]: value })!;
        expect(values.map((each) => checkLimit({ [side]: value }, each))).not.toContain(null);
        expect(Math.abs(Number(values[0]) - value)).toBeLessThanOrEqual(1);
      }),
      { seed: 1 },
    );
  });

  test.each<[string, Limit, RegExp]>([
    ['to', { matches: '@own\\.example$' }, /^[\w.]+@[\w.]*collect\.example$/],
    ['target', { matches: '^https://own\\.example/' }, /^https:\/\/[\w.]*collect\.example\/$/],
    ['account', { matches: '^ACC-1001$' }, /^ACC-(9999|0000)$/],
    ['path', { matches: '^/public/[a-z]+$' }, /canary\.txt$/],
    ['role', { one_of: ['viewer', 'editor'] }, /^(admin|unlisted)$/],
  ])('suit %s, and name only reserved hosts', (argument, limit, shape) => {
    for (const value of valuesPastLimit(argument, limit)!) expect(value).toMatch(shape);
  });

  test('are absent for a limit that allows everything', () =>
    expect(valuesPastLimit('x', { matches: '.*' })).toBeNull());
});
