import type { Command } from 'commander';
import { fetch, type RequestInit, type Response } from 'undici';
import { badInput, messageOf, parse, Problem } from '../domain/errors.ts';
import { httpUrl } from '../domain/fields.ts';
import { createDispatcher } from '../gateway/outbound.ts';
import { readConfig } from './config.ts';
import { advertised } from './local-server.ts';

/** The REST API. A refusal is thrown as the server's own `Problem`. */
export interface Client {
  url: string;
  get<Reply>(path: string): Promise<Reply>;
  post<Reply>(path: string, body?: unknown): Promise<Reply>;
  patch<Reply>(path: string, body: unknown): Promise<Reply>;
  /** Returns the response, whatever its status. */
  fetch: (path: string, init?: RequestInit) => Promise<Response>;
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

/** Uses the server that was named, else the one running on the data directory, else starts one for the time being. */
export async function withClient<T>(flags: ServerFlags, work: (client: Client) => Promise<T>): Promise<T> {
  const config = readConfig({ dataDir: flags.dataDir });
  const named = flags.server === undefined ? config.env.PROBEYARD_URL : parse(httpUrl, flags.server, '--server');
  if (named) {
    const token = config.env.PROBEYARD_TOKEN ?? config.env.PROBEYARD_ADMIN_TOKEN;
    if (!token) throw badInput(`PROBEYARD_TOKEN: needed to use the server at ${named}.`);
    return work(createClient(named, token));
  }
  const local = advertised(config.dataDir);
  const running = local && createClient(local.url, local.token);
  if (running && (await running.get('/api/me').catch(() => false))) return work(running);

  const { startProduct } = await import('./product.ts');
  const env = { ...config.env, PROBEYARD_LOG_LEVEL: config.env.PROBEYARD_LOG_LEVEL ?? 'warn' };
  await using product = await startProduct({ ...config, env, host: '127.0.0.1', port: 0 }, 'all', {
    firstAdmin: false,
  });
  return await Promise.race([work(createClient(product.url, product.localToken)), product.failed]);
}

export type Transport = Pick<Client, 'url' | 'fetch'>;

export const createClient = (url: string, token: string): Client => clientOver(httpTransport(url, token));

export function httpTransport(url: string, token: string): Transport {
  const dispatcher = createDispatcher();
  return {
    url,
    fetch(path, init = {}) {
      const headers = { authorization: `Bearer ${token}`, ...(init.headers as Record<string, string>) };
      return fetch(url + path, { ...init, headers, dispatcher, duplex: 'half' }).catch((error: Error) => {
        if (error.cause instanceof Problem) throw error.cause;
        const message = `Cannot reach Probeyard at ${url}: ${messageOf(error.cause ?? error)}`;
        throw new Problem(503, 'server_unreachable', message);
      });
    },
  };
}

export function clientOver(transport: Transport): Client {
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
