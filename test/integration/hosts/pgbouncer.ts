import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Backing } from '../../../bench/backing.ts';
import { freePort } from '../../../runtime/embedded/service.ts';
import { until } from '../../support/api.ts';
import { selfSigned } from '../../engines/product/secured-temporal.ts';

export type PoolMode = 'session' | 'transaction' | 'statement';

/** Debian's PgBouncer on loopback. It wants TLS, with a self-signed certificate for `db.test`, and has a database for each mode. */
export async function startPgBouncer(stack: AsyncDisposableStack, { dataDir, env, sql }: Backing) {
  const server = new URL(env.DATABASE_URL);
  const folder = join(dataDir, 'pgbouncer');
  mkdirSync(folder);
  const { key, cert } = await selfSigned(folder, 'db.test');
  chmodSync(key, 0o644);
  const modes: PoolMode[] = ['session', 'transaction', 'statement'];
  for (const mode of modes) await sql(`create database by_${mode}`);

  const port = await freePort(dataDir);
  const settings = [
    '[databases]',
    ...modes.map((mode) => `by_${mode} = host=127.0.0.1 port=${server.port} pool_mode=${mode}`),
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = scram-sha-256',
    `auth_file = ${join(folder, 'users')}`,
    'client_tls_sslmode = require',
    `client_tls_key_file = ${key}`,
    `client_tls_cert_file = ${cert}`,
    'server_round_robin = 1', // So that a client really meets one server connection after another.
  ];
  writeFileSync(join(folder, 'users'), `"${server.username}" "${server.password}"\n`);
  writeFileSync(join(folder, 'pgbouncer.ini'), settings.join('\n'));
  const user = process.getuid?.() === 0 ? ['--user', 'nobody'] : []; // It refuses to run as root.
  const child = execa('/usr/sbin/pgbouncer', [...user, join(folder, 'pgbouncer.ini')], { reject: false });
  stack.defer(async () => {
    child.kill('SIGKILL');
    await child;
  });
  let log = '';
  child.stderr.on('data', (text: Buffer) => (log += text.toString()));
  await Promise.race([
    until('PgBouncer', () => log.includes('process up'), 30),
    child.then(({ message }) => Promise.reject(new Error(`PgBouncer (apt-get install pgbouncer) ended: ${message}`))),
  ]);

  const url = (mode: PoolMode, query = '') =>
    `postgresql://${server.username}:${server.password}@127.0.0.1:${port}/by_${mode}${query && `?${query}`}`;
  return { url, cert };
}
