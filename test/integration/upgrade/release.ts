import { join } from 'node:path';
import { type Backing, startBacking } from '../../../bench/backing.ts';
import { packageFile } from '../../../runtime/package-files.ts';
import { startProcess } from '../../support/product.ts';

/** One folder for each release: `dump.sql`, the API's `replies.json` about that data, and `histories/`. */
export const RELEASES = packageFile('test', 'integration', 'upgrade', 'fixtures');

const PROBEYARD_SECRET_KEY = 'a key that protects nothing but the recorded releases';

/** An empty PostgreSQL and Temporal, and a way to start Probeyard's parts on them under the recordings' key. */
export async function startInstallation(stack: AsyncDisposableStack, env: Record<string, string> = {}) {
  const backing: Backing = await startBacking(stack);
  async function start(part: 'api' | 'worker') {
    const args = [part, '--data-dir', join(backing.dataDir, part), ...(part === 'api' ? ['--port', '0'] : [])];
    const started = await startProcess(args, { ...backing.env, PROBEYARD_SECRET_KEY, ...env });
    return stack.adopt(started, async ({ kill }) => void (await kill('SIGKILL')));
  }
  return { ...backing, start };
}
