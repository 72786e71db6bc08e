import { once } from 'node:events';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { downloadTemporal } from '../../../../runtime/embedded/downloads.ts';
import { scratchFolders } from './support.ts';

const scratch = scratchFolders();
let origin: string;
let archive: Uint8Array;

/** Stands in for Temporal's download service. Under `/cut` it serves half an archive. */
const server = createServer(({ url = '' }, response) => {
  const cut = url.startsWith('/cut');
  if (url.endsWith('.tar.gz')) return void response.end(cut ? archive.subarray(0, 60) : archive);
  response.end(JSON.stringify({ archiveUrl: `${origin}/${cut ? 'cut' : 'whole'}.tar.gz`, fileToExtract: 'temporal' }));
});

beforeAll(async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'temporal'), 'the program');
  archive = (await execa('tar', ['-cz', 'temporal'], { cwd, encoding: 'buffer', stripFinalNewline: false })).stdout;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
afterAll(() => void server.close());

test('two downloads at once leave one whole installation', async () => {
  const toolsDir = scratch();
  const [first, second] = await Promise.all([1, 2].map(() => downloadTemporal({ toolsDir }, origin)));
  expect(second).toBe(first);
  expect(readFileSync(join(first!, 'temporal'), 'utf8')).toBe('the program');
  expect(readdirSync(toolsDir)).toHaveLength(1);
});

test('a broken download leaves nothing, and names the other ways to get Temporal', async () => {
  const toolsDir = scratch();
  await expect(downloadTemporal({ toolsDir }, `${origin}/cut`)).rejects.toThrow(/micromamba.*TEMPORAL_ADDRESS/);
  expect(readdirSync(toolsDir)).toEqual([]);
});
