import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { execa } from 'execa';
import type { Backing } from '../../../bench/backing.ts';

const [NAMESPACE, API_KEY, SERVER_NAME] = ['tenant', 'the-api-key', 'temporal.test'];
const [PERMISSION_DENIED, UNAUTHENTICATED] = [7, 16];

/**
 * The development server has no TLS and no keys, so this stands in front of it: it wants a client certificate and an
 * API key, and relays the rest. Returns the variables that get a process through, to a namespace of its own.
 * `allows` sees the path of each call, and can deny it.
 */
export async function secureTemporal(
  stack: AsyncDisposableStack,
  { dataDir, env }: Backing,
  allows: (path: string) => boolean = () => true,
) {
  const plain = stack.adopt(await Connection.connect({ address: env.TEMPORAL_ADDRESS }), (opened) => opened.close());
  const workflowExecutionRetentionPeriod = msToTs('1 day');
  await plain.workflowService.registerNamespace({ namespace: NAMESPACE, workflowExecutionRetentionPeriod });

  const [server, client] = [await selfSigned(dataDir, SERVER_NAME), await selfSigned(dataDir, 'client.test')];
  const [key, cert, ca] = [server.key, server.cert, client.cert].map((path) => readFileSync(path));
  const front = createSecureServer({ key, cert, ca, requestCert: true });
  const back = stack.adopt(connect(`http://${env.TEMPORAL_ADDRESS}`), (session) => session.destroy());
  front.on('stream', (stream, headers) => {
    stream.on('error', () => undefined);
    const hasKey = headers.authorization === `Bearer ${API_KEY}`;
    if (!hasKey || !allows(headers[':path'] ?? '')) {
      const refusal = {
        'content-type': 'application/grpc',
        'grpc-status': hasKey ? PERMISSION_DENIED : UNAUTHENTICATED,
        'grpc-message': hasKey ? 'Request unauthorized.' : 'wrong key',
      };
      return stream.respond(refusal, { endStream: true });
    }
    const call = back.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.close());
    let trailers = {};
    call.on('trailers', (received) => (trailers = received));
    call.on('response', (head) => {
      if (stream.closed) return;
      if ('grpc-status' in head) return stream.respond(head, { endStream: true });
      stream.respond(head, { waitForTrailers: true });
      call.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
    stream.on('close', () => call.destroy()).pipe(call);
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  stack.defer(() => void front.close());

  return {
    TEMPORAL_ADDRESS: `127.0.0.1:${(front.address() as AddressInfo).port}`,
    TEMPORAL_NAMESPACE: NAMESPACE,
    TEMPORAL_API_KEY: API_KEY,
    TEMPORAL_TLS_SERVER_NAME: SERVER_NAME,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: server.cert,
    TEMPORAL_TLS_CLIENT_CERT_PATH: client.cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: client.key,
  };
}

export async function selfSigned(folder: string, name: string) {
  const [key, cert] = [join(folder, `${name}.key`), join(folder, `${name}.pem`)];
  const extensions = ['-addext', `subjectAltName=DNS:${name}`, '-addext', 'basicConstraints=CA:FALSE'];
  const request = ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '1'];
  await execa('openssl', [...request, '-subj', `/CN=${name}`, ...extensions, '-keyout', key, '-out', cert]);
  return { key, cert };
}
