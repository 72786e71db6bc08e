import type { Command } from 'commander';
import type { RequestInit, Response } from 'undici';
import { badInput, parse, Problem } from '../../domain/common/errors.ts';
import { httpUrl } from '../../domain/common/fields.ts';
import { readConfig } from '../config.ts';
import { connectLocally } from './local-transport.ts';
import { httpTransport, type Transport } from './transport.ts';

/** The REST API. A refusal is thrown as the server's own `Problem`. */
export interface Client extends Transport {
  /** The server's data directory, when the server was found through it. */
  dataDir?: string;
  get<Reply>(path: string): Promise<Reply>;
  post<Reply>(path: string, body?: unknown): Promise<Reply>;
  patch<Reply>(path: string, body: unknown): Promise<Reply>;
  /** For streams, up or down. */
  request(path: string, init?: RequestInit): Promise<Response>;
}

export interface ServerFlags {
  server?: string;
  dataDir?: string;
}

export const withServerFlags = (command: Command): Command =>
  command
    .option('--server <url>', 'a running Probeyard, with the API token in PROBEYARD_TOKEN (default: PROBEYARD_URL)')
    .option('--data-dir <dir>', 'without a server: where the embedded one keeps its data');

/**
 * Uses the server that was named, else the one running on the data directory, else starts one for the time being. On
 * the data directory a command is an admin, unless it gives a `localToken`.
 */
export async function withClient<T>(
  flags: ServerFlags,
  work: (client: Client) => Promise<T>,
  localToken?: string,
): Promise<T> {
  const config = readConfig({ dataDir: flags.dataDir });
  const named = flags.server === undefined ? config.env.PROBEYARD_URL : parse(httpUrl, flags.server, '--server');
  if (named) {
    const token = config.env.PROBEYARD_TOKEN ?? config.env.PROBEYARD_ADMIN_TOKEN;
    if (!token) throw badInput(`PROBEYARD_TOKEN: needed to use the server at ${named}.`);
    return work(createClient(named, token));
  }
  await using local = await connectLocally(config, localToken);
  return await Promise.race([work(Object.assign(clientOver(local), { dataDir: config.dataDir })), local.failed]);
}

export const createClient = (url: string, token: string): Client => clientOver(httpTransport(url, token));

function clientOver(transport: Transport): Client {
  async function request(path: string, init?: RequestInit): Promise<Response> {
    const response = await transport.fetch(path, init);
    if (response.ok) return response;
    const { error } = (await response.json().catch(() => ({}))) as { error?: { code: string; message: string } };
    throw new Problem(
      response.status,
      error?.code ?? 'http_error',
      error?.message ?? `${transport.url} answered ${response.status}.`,
    );
  }

  async function json<Reply>(method: string, path: string, body?: unknown): Promise<Reply> {
    const response = await request(path, {
      method,
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json' },
    });
    return (response.status === 204 ? undefined : await response.json()) as Reply;
  }

  return {
    get url() {
      return transport.url;
    },
    fetch: transport.fetch,
    request,
    get: (path) => json('GET', path),
    post: (path, body = {}) => json('POST', path, body),
    patch: (path, body) => json('PATCH', path, body),
  };
}
