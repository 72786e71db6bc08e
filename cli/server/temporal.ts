import { readFileSync } from 'node:fs';
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection, isGrpcServiceError } from '@temporalio/client';
import { badInput, errorMessage, Problem } from '../../domain/common/errors.ts';
import { SEARCH_ATTRIBUTES } from '../../domain/campaigns/orchestration.ts';
import { findProxy } from '../../targets/transports/proxy.ts';
import type { Config } from '../config.ts';

const KEYWORD = 2;
const [PERMISSION_DENIED, UNAUTHENTICATED] = [7, 16];
const CONNECT_WITHIN_MS = 60_000;

export function temporalOptions({ env }: Config, given: string) {
  const address = /:\d+$/.test(given) ? given : `${given}:7233`;
  if (given.includes('/') || !URL.canParse(`tcp://${address}`)) throw badInput('TEMPORAL_ADDRESS must be host:port.');
  const read = (path: string | undefined) => (path === undefined ? undefined : readFileSync(path));
  const [crt, key] = [read(env.TEMPORAL_TLS_CLIENT_CERT_PATH), read(env.TEMPORAL_TLS_CLIENT_KEY_PATH)];
  if (!crt !== !key)
    throw badInput('Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.');
  const tls = {
    serverRootCACertificate: read(env.TEMPORAL_TLS_SERVER_CA_CERT_PATH),
    serverNameOverride: env.TEMPORAL_TLS_SERVER_NAME,
    clientCertPair: crt && key && { crt, key },
  };
  const secure = env.TEMPORAL_TLS ?? Boolean(env.TEMPORAL_API_KEY ?? Object.values(tls).find(Boolean));
  return { address, apiKey: env.TEMPORAL_API_KEY, tls: secure && tls, proxy: proxyOptions(address) };
}

function proxyOptions(address: string) {
  const proxy = findProxy(address, process.env);
  if (!proxy) return undefined;
  const url = URL.parse(proxy.includes('://') ? proxy : `http://${proxy}`);
  if (url?.protocol !== 'http:')
    throw badInput(`Temporal can only be reached through an http:// proxy. Name one, or add ${address} to NO_PROXY.`);
  const [username, password] = [unescape(url.username), unescape(url.password)];
  return {
    type: 'http-connect' as const,
    targetHost: `${url.hostname}:${url.port || 80}`,
    basicAuth: username ? { username, password } : undefined,
  };
}

/** gRPC reads the proxy variables by rules of its own, so it is told of the tunnel that the worker's connection takes. */
function clientOptions({ proxy, address, ...options }: ReturnType<typeof temporalOptions>) {
  const login = proxy?.basicAuth;
  const channelArgs = {
    'grpc.max_reconnect_backoff_ms': 2000, // Its default of two minutes would outlast an outage.
    'grpc.enable_http_proxy': 0,
    ...(proxy && { 'grpc.http_connect_target': `dns:${address}`, 'grpc.default_authority': address }),
    ...(login && { 'grpc.http_connect_creds': `${login.username}:${login.password}` }),
  };
  return { ...options, address: proxy?.targetHost ?? address, channelArgs };
}

/** Connects, waiting for a Temporal that is still starting, and registers our search attributes. */
export async function connectTemporal(config: Config, address: string): Promise<Client> {
  const namespace = config.env.TEMPORAL_NAMESPACE;
  const options = temporalOptions(config, address);
  const connection = Connection.lazy(clientOptions(options));
  const route = options.proxy ? `, through the proxy ${options.proxy.targetHost} (see NO_PROXY)` : '';
  const deadline = Date.now() + CONNECT_WITHIN_MS;
  for (;;) {
    try {
      await connection.withDeadline(Date.now() + 10_000, () => registerSearchAttributes(connection, namespace));
      return new Client({ connection, namespace });
    } catch (error) {
      if (isGrpcServiceError(error) && [PERMISSION_DENIED, UNAUTHENTICATED].includes(error.code))
        throw badInput(`Temporal at ${address} refused the credentials for namespace ${namespace}: ${error.details}`);
      const message = `Cannot use namespace ${namespace} of Temporal at ${address}${route}: ${errorMessage(error)}`;
      if (Date.now() > deadline) throw new Problem(503, 'temporal_unavailable', message);
      await sleep(500);
    }
  }
}

async function registerSearchAttributes(connection: Connection, namespace: string): Promise<void> {
  const { workflowService, operatorService } = connection;
  await workflowService.describeNamespace({ namespace });
  try {
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    const missing = SEARCH_ATTRIBUTES.filter((name) => !(name in customAttributes));
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, KEYWORD]));
    if (missing.length > 0) await operatorService.addSearchAttributes({ namespace, searchAttributes });
  } catch {
    // Temporal Cloud keeps these calls to its administrators, and a namespace may have no room for more attributes.
    // Workflows start without them.
  }
}
