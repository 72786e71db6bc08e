import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { badInput, errorMessage, unknownName } from '../../domain/common/errors.ts';

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const PARAMETERS = ['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'uselibpqcompat'];
/** The driver's own spellings, in libpq's terms. */
const ALIASES: Record<string, string> = {
  true: 'verify-full',
  1: 'verify-full',
  0: 'disable',
  false: 'disable',
  'no-verify': 'require',
};

export interface Transport {
  connectionString: string;
  ssl: ConnectionOptions | false;
}

/**
 * Reads a database URL's TLS parameters as `psql` does, since the driver gives them other meanings. Returns the ways to
 * connect in the order in which to try them: `prefer` and `allow` have two.
 */
export function readTransports(url: string): Transport[] {
  const [address = '', query] = url.split(/\?(.*)/s);
  const params = new URLSearchParams(query);
  const setting = (name: string) => params.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
  const rest = new URLSearchParams([...params].filter(([name]) => !PARAMETERS.includes(name)));
  const connectionString = rest.size > 0 ? `${address}?${rest.toString()}` : address;
  const host = params.get('host') ?? decodeURIComponent(URL.parse(address)?.hostname ?? '').replace(/^\[|\]$/g, '');

  const usesSystemRoots = setting('sslrootcert') === 'system';
  const named = params.get('sslmode') ?? params.get('ssl') ?? setting('sslmode');
  const mode = named ? (ALIASES[named] ?? named) : usesSystemRoots ? 'verify-full' : 'prefer';
  if (!MODES.includes(mode)) throw unknownName('sslmode', mode, MODES);
  const plain: Transport = { connectionString, ssl: false };
  if (mode === 'disable' || host.startsWith('/')) return [plain];

  const read = (name: string, usualFile: string) => readPem(name, setting(name), usualFile);
  const ca = usesSystemRoots ? undefined : read('sslrootcert', 'root.crt');
  const ssl: ConnectionOptions = {
    host, // Without it, a certificate for an IP address is checked against "localhost".
    ca,
    cert: read('sslcert', 'postgresql.crt'),
    key: read('sslkey', 'postgresql.key'),
    rejectUnauthorized: Boolean(ca) || usesSystemRoots || mode.startsWith('verify'),
    // Anyone can get a certificate from a public CA, so only a CA of the user's own is trusted without the name.
    ...(ca && mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  const encrypted: Transport = { connectionString, ssl };
  if (mode === 'allow') return [plain, encrypted];
  return mode === 'prefer' ? [encrypted, plain] : [encrypted];
}

function readPem(parameter: string, path: string | undefined, usualFile: string): string | undefined {
  const usual = join(homedir(), '.postgresql', usualFile);
  if (!path && !existsSync(usual)) return undefined;
  try {
    return readFileSync(path ?? usual, 'utf8');
  } catch (error) {
    throw badInput(`DATABASE_URL: cannot read ${parameter}: ${errorMessage(error)}`);
  }
}
