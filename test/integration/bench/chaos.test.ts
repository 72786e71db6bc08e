import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../../runtime/package-files.ts';

test('a short storm breaks no promise, and the checker catches every planted violation', async () => {
  const kinds = ['kill-worker', 'kill-api', 'kill-postgres', 'terminate-workflow', 'target-reset', 'target-garbage'];
  const args = [
    '--seed',
    '1',
    '--faults',
    '6',
    '--size',
    '0.1',
    '--kinds',
    ...kinds,
    '--lanes',
    'native',
    'reviewed',
    'matrix',
    'tapped',
    'jobs',
    'findings',
  ];
  const { exitCode, all } = await execa(process.execPath, [packageFile('bench', 'chaos', 'main.ts'), ...args], {
    reject: false,
    all: true,
  });
  expect(all).toMatch(/\| Violations \| 0 \|/);
  expect(all).toMatch(/\| Planted violations caught \| ([1-9]\d*) of \1 \|/);
  expect(all).toMatch(/\| Bystanders' model calls[^|]*\| [1-9]/);
  expect(exitCode).toBe(0);
}, 600_000);
