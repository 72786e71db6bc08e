import { createSecureContext, getCACertificates } from 'node:tls';
import { Agent, EnvHttpProxyAgent, Pool, type Dispatcher } from 'undici';
import type { Tls } from '../../domain/targets/connection.ts';
import { isLoopback } from './proxy.ts';

/**
 * The client for every outbound call. It follows HTTP_PROXY, HTTPS_PROXY and NO_PROXY, but never for loopback. `ca` is
 * trusted beside Node's own roots, which include NODE_EXTRA_CA_CERTS. Its `request` does not follow redirects.
 */
export function createDispatcher({ ca, ...client }: Tls = {}): Dispatcher {
  const secureContext =
    ca || client.cert ? createSecureContext({ ...client, ca: ca && [...getCACertificates(), ca] }) : undefined;
  const options = { connect: { timeout: CONNECT_TIMEOUT_MS, secureContext } };
  return new Agent({
    factory: (origin) => (isLoopback(origin) ? new Pool(origin, options) : new EnvHttpProxyAgent(options)),
  });
}

const CONNECT_TIMEOUT_MS = 10_000;
