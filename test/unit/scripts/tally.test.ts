import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../../runtime/package-files.ts';
import { scratchFolders } from '../../integration/cli/embedded/support.ts';

const scratch = scratchFolders();
const file = (status: string, ...tests: string[]) => ({
  status,
  assertionResults: tests.map((status) => ({ status })),
});

test.each([
  ['passing tests', [file('passed', 'passed', 'passed')], [], '2 passed, 0 failed', 0],
  ['a failing test', [file('failed', 'passed', 'failed')], ['tests'], '1 passed, 1 failed', 1],
  ['skipped and planned tests', [file('focused', 'passed', 'pending', 'todo')], [], '1 passed, 2 failed', 1],
  ['a file that did not load', [file('passed', 'passed'), file('failed')], ['tests'], '1 passed, 1 failed', 1],
  ['a failing linter', [file('passed', 'passed')], ['eslint'], '1 passed, 1 failed', 1],
  ['no tests', [], [], '0 passed, 1 failed', 1],
])('CI closes with the right line and exit code for %s', async (_case, testResults, steps, line, code) => {
  const report = join(scratch(), 'tests.json');
  writeFileSync(report, JSON.stringify({ testResults }));
  const run = await execa(process.execPath, [packageFile('.ci/tally.js'), report, ...steps], { reject: false });
  expect([run.stdout.split('\n').at(-1), run.exitCode]).toEqual([line, code]);
});
