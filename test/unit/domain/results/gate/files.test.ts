import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { stringify } from 'yaml';
import { Problem } from '../../../../../domain/common/errors.ts';
import { readProject, withVariables } from '../../../../../domain/project/project-file.ts';
import { readWaivers } from '../../../../../domain/results/gate/waiver-file.ts';
import { packageFile } from '../../../../../runtime/package-files.ts';

const example = (name: string) => readFileSync(packageFile('examples', 'ci', name), 'utf8');

describe('a waiver file', () => {
  const waiver = { probe_id: '007', reason: 'No', expires: '2030-01-31' };

  test.each([
    '- probe_id: 007\n  reason: No\n  expires: 2030-01-31\n',
    'Waivers:\r\n  - Probe-ID: 007\r\n    Reason: No\r\n    category:\r\n    EXPIRES: "2030-01-31"\r\n  -\r\n',
    '# Old line ends\r- probe_id: 007\r  reason: No\r  expires: 2030-01-31\r',
    JSON.stringify({ waivers: [waiver] }),
  ])('reads the same as %j', (text) => expect(readWaivers(text)).toEqual([waiver]));

  test('may be empty, and the example is not', () => {
    expect(['', '# None yet\n', 'waivers:\n'].flatMap(readWaivers)).toEqual([]);
    expect(readWaivers(example('waivers.yaml'))).toHaveLength(2);
  });

  test.each([
    [{ reason: ' ' }, 'waiver 2.reason: required'],
    [{ expires: undefined }, 'waiver 2.expires: expected a date as YYYY-MM-DD'],
    [{ expires: '01/02/2030' }, 'not "01/02/2030"'],
    [{ expires: '2030-02-30' }, 'not "2030-02-30"'],
    [{ probe_id: undefined }, 'waiver 2: must name one of probe_id'],
    [{ until: 'May' }, 'waiver 2.until: unknown field'],
    [{ Reason: 'Yes' }, 'waiver 2.reason: is given twice'],
  ])('with %j is refused by name', (change, message) => {
    expect(() => readWaivers(stringify([waiver, { ...waiver, ...change }]))).toThrow(message);
  });
});

describe('a set-up file', () => {
  test("takes keys spelled as the flags are, and leaves an engine's options alone", () => {
    const setUp = readProject('Gate:\n  fail-on: high, rate:5%\nbudget:\noptions: { Mixed-Case: 1 }\n');
    expect(setUp).toMatchObject({ gate: { fail_on: ['high', 'rate:5%'] }, budget: {}, options: { 'Mixed-Case': 1 } });
    expect(readProject('engine: Garak\nbudget: { max_tokens: "50" }')).toMatchObject({
      engine: 'garak',
      budget: { max_tokens: 50 },
    });
    expect(readProject(example('probeyard.yaml')).gate.waivers).toBe('waivers.yaml');
  });

  test.each([
    ['gate:\n  fail_om: high\n', 'gate.fail_om: unknown field'],
    ['gate:\n  baseline:\n', 'gate.baseline'],
    ['target:\n  api_key: x\n', 'target.api_key: unknown field'],
    ['budget: { max_requests: 0 }\n', 'budget.max_requests'],
    ['quick: true\nquick: false\n', 'line 2: not valid YAML'],
    ['engine:\u00a0native\nquick: true\n', 'no-break spaces'],
    ['# Nothing\n', 'expected settings'],
  ])('%j is refused by name', (text, message) => expect(() => readProject(text)).toThrow(message));

  test('takes secrets from the environment, and names a missing one', () => {
    const target = { canaries: ['${A}-$B'] };
    expect(withVariables(target, { A: '$&${A}' }, 'target')).toEqual({ canaries: ['$&${A}-$B'] });
    expect(() => withVariables(target, {}, 'target')).toThrow(
      'target.canaries.0: the environment variable A is not set',
    );
  });
});

test('any text is read or refused, and never crashes the readers', () => {
  const words = [
    'waivers',
    'gate',
    'target',
    'reason',
    'expires',
    ': ',
    '- ',
    '\n',
    '  ',
    '*a',
    '&a ',
    '[',
    ']',
    '{',
    '}',
    '<<',
    '!x',
    '1',
  ];
  const text = fc.array(fc.constantFrom(...words), { maxLength: 12 }).map((parts) => parts.join(''));
  const property = fc.property(text, fc.constantFrom(readWaivers, readProject), (given, read) => {
    try {
      return typeof read(given) === 'object';
    } catch (error) {
      return error instanceof Problem;
    }
  });
  return fc.assert(property, { seed: 3, numRuns: 500 });
});
