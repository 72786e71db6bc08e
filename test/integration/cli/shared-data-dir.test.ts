import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from '@jest/globals';
import { stallAfter, useTargets } from '../../support/fixtures.ts';
import { makeProbes, removeDir, runCli, scratchDir, until } from '../../support/product.ts';
import { lastTurn, REFUSAL, type Target } from '../../support/target.ts';

const cwd = scratchDir();
const startTarget = useTargets();
afterAll(() => removeDir(cwd));

test('scans that share a data directory each finish, and none continues a scan that was killed', async () => {
  writeFileSync(join(cwd, 'probes.json'), JSON.stringify(makeProbes(12)));
  const scan = ({ url }: Target) =>
    runCli(
      `scan --target-url ${url} --model m --probes probes.json --option concurrency=2 --data-dir data`.split(' '),
      { cwd },
    );
  const [lenderScript, othersScript] = [stallAfter(0, () => REFUSAL), stallAfter(0, () => REFUSAL)];
  const lent = await startTarget(lenderScript);
  const [borrowed, abandoned] = [await startTarget(othersScript), await startTarget(othersScript)];

  const lender = scan(lent);
  await until('the first scan to send', () => lent.requests.length > 0);
  const [borrower, killed] = [scan(borrowed), scan(abandoned)];
  await until('the others to send', () => borrowed.requests.length > 0 && abandoned.requests.length === 2);
  killed.kill('SIGKILL');
  const abandonedId = /cmp_\w+/.exec((await killed).stderr)?.[0];
  lenderScript.release();
  await until('the first server to stop', () => !existsSync(join(cwd, 'data', 'server.json')));
  await sleep(1000); // Its worker stops a moment later, and then waits for the answers that are on their way.
  othersScript.release();
  expect((await lender).exitCode).toBe(0);

  const [sentWhenLent, sentWhenAbandoned] = [borrowed.requests.length, abandoned.requests.length];
  expect(await borrower).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('12 of 12 probes') });
  expect([sentWhenLent < 12, new Set(borrowed.requests.map(lastTurn)).size, borrowed.requests.length]).toEqual([
    true,
    12,
    12,
  ]);
  expect(abandoned.requests).toHaveLength(sentWhenAbandoned);

  const resumed = await runCli(['scan', '--resume', abandonedId!, '--data-dir', 'data'], { cwd });
  expect(resumed).toMatchObject({ exitCode: 0, stderr: expect.stringContaining(`${abandonedId} was left unfinished`) });
  expect([sentWhenAbandoned < 12, abandoned.requests.length]).toEqual([true, 12]);
});
