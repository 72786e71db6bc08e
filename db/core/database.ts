import { AsyncLocalStorage } from 'node:async_hooks';
import { Migrator } from '@mikro-orm/migrations';
import { type EntityManager, MikroORM } from '@mikro-orm/postgresql';
import { CompiledQuery, type Kysely } from 'kysely';
import pg from 'pg';
import { Problem } from '../../domain/common/errors.ts';
import { inspectServer } from './connect.ts';
import { ENTITIES } from '../entities/index.ts';
import { MIGRATIONS } from '../migrations/index.ts';

export interface Database {
  /** A fresh entity manager, or the current transaction's. */
  readonly em: EntityManager;
  query<Row>(sql: string, params?: unknown[]): Promise<Row[]>;
  /** A statement that is planned once per connection, except behind a pooler, and commits on its own, even inside `transaction`. */
  prepared<Row>(name: string, sql: string, params: unknown[]): Promise<Row[]>;
  /** Everything that `work` does through `em` and `query` commits together. A nested call joins the outer one. */
  transaction<T>(work: () => Promise<T>): Promise<T>;
  /** Runs `action` once the current transaction has committed, or at once outside one. */
  afterCommit(action: () => void): void;
  close(): Promise<void>;
}

interface Transaction {
  /** Unset at the end, because timers started inside a transaction keep its async context. */
  em?: EntityManager;
  committed: (() => void)[];
}

/** A process that freezes, or a host that vanishes, must not keep its locks for longer than it keeps its leases. */
const SETTINGS = ['jit = off', "idle_in_transaction_session_timeout = '20s'"];
/** PostgreSQL would plan each batch anew. A plan that is kept must not scan a table just because it was empty then. */
const KEPT_PLANS = ['plan_cache_mode = force_generic_plan', 'enable_seqscan = off'];

const setAll = (scope: 'session' | 'local', settings: string[]) =>
  settings.map((setting) => `set ${scope} ${setting}`).join('; ');

/** Connects, and brings the schema up to date. A restore first asks for the `migrations` that its backup had. */
export async function openDatabase(url: string, migrations = MIGRATIONS): Promise<Database> {
  const { config, pooled } = await inspectServer(url);
  // A pooler may run each transaction on another server connection, so nothing may be left on one: no setting, and no
  // named statement. Our locks and cursors end with their transactions.
  const withSettings = (settings: string[]) => ({
    ...config,
    onConnect: pooled ? undefined : (client: pg.ClientBase) => client.query(setAll('session', settings)),
  });
  const orm = await MikroORM.init({
    clientUrl: url,
    entities: ENTITIES,
    extensions: [Migrator],
    ensureDatabase: false,
    disableIdentityMap: true,
    logger: () => undefined,
    pool: { max: 12 },
    driverOptions: withSettings(SETTINGS),
    migrations: { migrationsList: migrations, snapshot: false, silent: true },
  });
  const pool = await orm.em.getConnection().getNativeClient();
  pool.options.types = rowTypes();
  releaseDeadClients(pool);
  const hot = new pg.Pool({ ...withSettings([...SETTINGS, ...KEPT_PLANS]), max: 4, types: rowTypes() });
  hot.on('error', () => undefined); // The next statement connects again.
  const current = new AsyncLocalStorage<Transaction>();

  const db: Database = {
    get em() {
      return current.getStore()?.em ?? orm.em.fork();
    },
    async query<Row>(sql: string, params: unknown[] = []) {
      const transaction = current.getStore()?.em?.getTransactionContext<Kysely<unknown>>();
      const result = await (transaction?.executeQuery(CompiledQuery.raw(sql, params)) ?? pool.query(sql, params));
      return result.rows as Row[];
    },
    prepared: async <Row>(name: string, text: string, values: unknown[]) =>
      (await hot.query({ name: pooled ? undefined : name, text, values })).rows as Row[],
    async transaction(work) {
      if (current.getStore()?.em) return work();
      const transaction: Transaction = { committed: [] };
      const result = await orm.em
        .getConnection()
        .getClient()
        .transaction()
        .execute(async (context) => {
          if (pooled) await context.executeQuery(CompiledQuery.raw(setAll('local', SETTINGS)));
          transaction.em = orm.em.fork();
          transaction.em.setTransactionContext(context);
          return current.run(transaction, work).finally(() => delete transaction.em);
        });
      for (const action of transaction.committed) action();
      return result;
    },
    afterCommit(action) {
      const transaction = current.getStore();
      if (transaction?.em) transaction.committed.push(action);
      else action();
    },
    close: async () => void (await Promise.all([orm.close(true), hot.end()])),
  };

  try {
    await db.transaction(async () => {
      await db.query('set local idle_in_transaction_session_timeout = 0'); // They run on another connection.
      await lock(db, 'migrations');
      const unknown = (await orm.migrator.getExecuted()).find(({ name }) => !migrations.some((m) => m.name === name));
      if (unknown) {
        const message = `The database was written by a newer Probeyard (migration ${unknown.name}). Upgrade Probeyard.`;
        throw new Problem(409, 'newer_schema', message);
      }
      await orm.migrator.up();
    });
  } catch (error) {
    await db.close();
    throw error;
  }
  return db;
}

/** The ORM's own transactions, as in a migration, keep a connection that has died, and the pool then never closes. */
function releaseDeadClients(pool: pg.Pool): void {
  function release(this: pg.PoolClient): void {
    this.release(true);
    this.release = () => undefined; // A second release would throw.
  }
  pool.on('acquire', (client) => client.once('end', release));
  pool.on('release', (_error, client) => client.off('end', release));
}

/** Holds a named lock, across processes, until the current transaction ends. */
export async function lock(db: Database, name: string): Promise<void> {
  await db.query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [name]);
}

export const ping = (db: Database) => db.query('select');

/** Timestamps are Dates, and counts are numbers. */
function rowTypes() {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  return types;
}
