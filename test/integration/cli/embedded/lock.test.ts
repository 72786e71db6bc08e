import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { lockDataDir } from '../../../../runtime/embedded/lock.ts';
import { scratchFolders } from './support.ts';

const scratch = scratchFolders();

test('a data directory has one holder at a time, and the next after a release', async () => {
  const dataDir = join(scratch(), 'not', 'there', 'yet');
  const first = await lockDataDir(dataDir);
  await expect(lockDataDir(dataDir)).rejects.toMatchObject({ status: 409, message: expect.stringContaining(dataDir) });
  await first.release();
  await first.release();
  await (await lockDataDir(dataDir)).release();
});

test('a file given as the data directory is bad input', async () => {
  const file = join(scratch(), 'file');
  writeFileSync(file, '');
  await expect(lockDataDir(file)).rejects.toMatchObject({ status: 400, message: expect.stringContaining(file) });
});
