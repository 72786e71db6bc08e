import { expect, test } from '@jest/globals';
import { Migration } from '@mikro-orm/migrations';
import { openDatabase } from '../../../db/core/database.ts';
import { isOutage } from '../../../db/core/outage.ts';
import { MIGRATIONS } from '../../../db/migrations/index.ts';
import { startPostgres } from '../../../runtime/embedded/postgres.ts';
import { removeDir, scratchDir } from '../../support/product.ts';

class LosesItsConnection extends Migration {
  override up(): void {
    this.addSql('select pg_terminate_backend(pg_backend_pid())');
  }
}

test('a start that loses its connection while migrating reports an outage, and the next one succeeds', async () => {
  await using stack = new AsyncDisposableStack();
  const dataDir = stack.adopt(scratchDir(), removeDir);
  const toolsDir = process.env.PROBEYARD_TOOLS_DIR!;
  const { url } = stack.adopt(await startPostgres({ dataDir, toolsDir }), (started) => started.stop());

  expect(await openDatabase(url, [...MIGRATIONS, LosesItsConnection]).catch(isOutage)).toBe(true);
  const db = stack.adopt(await openDatabase(url), (opened) => opened.close());
  expect(await db.query('select from campaigns')).toEqual([]);
}, 60_000);
