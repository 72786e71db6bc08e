import { expect, test } from '@jest/globals';
import { plainLog } from '../../../cli/server/log.ts';

test('the plain log shows warnings and errors with their causes, and nothing else', () => {
  const lines: string[] = [];
  const log = plainLog((line) => lines.push(line));
  const error = Object.assign(new Error('connection lost'), { parameters: ['a prompt'] });

  log.info({ campaign_id: 'cmp_1' }, 'campaign started');
  log.warn({ err: error, campaign_id: 'cmp_1', attempt: 2 }, 'a step failed');
  log.warn({ line: 'out of memory' }, 'PyRIT');
  log.error('request failed');

  expect(lines).toEqual([
    'Warning: cmp_1: a step failed: connection lost',
    'Warning: PyRIT: out of memory',
    'Error: request failed',
  ]);
});
