import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RequestInit, Response } from 'undici';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { Problem } from '../../domain/common/errors.ts';
import type { Page } from '../../domain/common/page.ts';
import type { Config } from '../config.ts';
import { advertised, type LocalServer } from '../server/local-server.ts';
import type { Product } from '../server/product.ts';
import { say } from '../output/terminal.ts';
import { httpTransport, type Transport } from './transport.ts';

/** How long to wait for another Probeyard on the data directory to finish starting or stopping. */
const DATA_DIR_WAIT_MS = 300_000;

interface Connection extends Transport {
  /** Set when the server runs inside this command. */
  product?: Product;
  /** Set when it runs inside another command, which can end first. */
  lender?: LocalServer;
}

/** Reaches the data directory's server. If that belongs to another command and ends, this command takes over. */
export async function connectLocally(config: Config, token: string | undefined) {
  const failure = Promise.withResolvers<never>();
  const connect = async () => {
    const connection = await findOrStartServer(config, token);
    connection.product?.failed.catch(failure.reject);
    return connection;
  };
  let connecting = connect();
  let current = await connecting;
  if (current.product) await announceWaitingCampaigns(current);

  async function fetch(path: string, init: RequestInit = {}): Promise<Response> {
    // A file cannot be sent twice, so the server is checked first. Any other request is made safe to repeat.
    const isFile = init.body !== undefined && typeof init.body !== 'string';
    if (isFile) return fetch('/api/me').then(() => current.fetch(path, init));
    const headers = { 'idempotency-key': randomUUID(), ...(init.headers as Record<string, string>) };
    for (;;) {
      const used = connecting;
      const { lender } = (current = await used);
      if (!lender) return current.fetch(path, { ...init, headers });
      const reply = current.fetch(path, { ...init, headers });
      const failed = await reply.then(
        ({ status }) => status >= 500,
        () => true,
      );
      if (!failed || (await answers(lender))) return reply;
      if (connecting === used) connecting = connect();
    }
  }

  return {
    get url() {
      return current.url;
    },
    fetch,
    /** Rejects if this command's own server cannot go on. */
    failed: failure.promise,
    [Symbol.asyncDispose]: async () => (await connecting.catch(() => null))?.product?.[Symbol.asyncDispose](),
  };
}

async function findOrStartServer(config: Config, token: string | undefined): Promise<Connection> {
  const deadline = Date.now() + DATA_DIR_WAIT_MS;
  for (let tries = 1; ; tries += 1) {
    const server = await advertised(config.dataDir);
    if (server && (await answers(server))) {
      return { ...httpTransport(server.url, token ?? server.token), ...(server.temporary && { lender: server }) };
    }
    try {
      const product = await startTemporaryServer(config);
      return { ...httpTransport(product.url, token ?? product.localToken), product };
    } catch (error) {
      const inUse = error instanceof Problem && error.code === 'conflict';
      if (!inUse || Date.now() > deadline) throw error;
      if (tries === 3) say(`Waiting for another Probeyard that is using ${config.dataDir}.`);
      await sleep(200);
    }
  }
}

async function startTemporaryServer(config: Config): Promise<Product> {
  const { startProduct } = await import('../server/product.ts');
  const env = { ...config.env, PROBEYARD_LOG_LEVEL: config.env.PROBEYARD_LOG_LEVEL ?? 'warn' };
  return startProduct({ ...config, env, host: '127.0.0.1', port: 0 }, 'all', { temporary: true });
}

const answers = ({ url, token }: LocalServer): Promise<boolean> =>
  httpTransport(url, token)
    .fetch('/api/me')
    .then(
      ({ ok }) => ok,
      () => false,
    );

async function announceWaitingCampaigns({ fetch }: Transport): Promise<void> {
  const response = await fetch('/api/redteam/campaigns?status=RUNNING');
  const { items = [] } = (await response.json()) as Partial<Page<Campaign>>;
  for (const { id } of items) {
    say(
      `Campaign ${id} was left unfinished. Only \`probeyard scan --resume ${id}\` or \`probeyard serve\` continues it.`,
    );
  }
}
