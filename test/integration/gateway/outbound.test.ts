import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { type AddressInfo, connect as connectTo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { closedAfterTest, serve } from '../../support/http.ts';
import { chatReply, connect, textIn } from '../../unit/targets/support.ts';

/** It leads to this machine too, but is not a loopback address, so the proxy variables apply to it. */
const REMOTE = '0.0.0.0';

type Pair = { cert: string; key: string };
let [ca, server, client] = [] as unknown as [Pair, Pair, Pair];

beforeAll(async () => {
  const cwd = await mkdtemp(join(tmpdir(), 'probeyard-tls-'));
  async function issue(name: string, ...args: string[]): Promise<Pair> {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-keyout', `${name}.key`];
    await execa('openssl', ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', `${name}.pem`, ...args], { cwd });
    const read = (extension: string) => readFile(join(cwd, `${name}.${extension}`), 'utf8');
    return { cert: await read('pem'), key: await read('key') };
  }
  const signed = ['-CA', 'ca.pem', '-CAkey', 'ca.key'];
  ca = await issue('ca', '-noenc');
  server = await issue('server', ...signed, '-noenc', '-addext', `subjectAltName=IP:127.0.0.1,IP:${REMOTE}`);
  client = await issue('scanner', ...signed, '-passout', 'pass:open sesame');
  await rm(cwd, { recursive: true });
});

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) Reflect.deleteProperty(process.env, name);
});

const ask = async (url: string, tls?: object) => textIn(await connect({ kind: 'openai', base_url: url, tls })());
const mutualTls = () => ({ ca: ca.cert, ...client, passphrase: 'open sesame' });

/** Answers with the name on the client's certificate. */
const serveMutualTls = () =>
  serve(({ socket }) => chatReply(String((socket as TLSSocket).getPeerCertificate().subject.CN)), {
    ...server,
    ca: ca.cert,
    requestCert: true,
  });

/** A proxy that leads to one port of this machine, whatever it is asked for. */
async function startProxy(port: number, { refuse = false } = {}) {
  const asked: { url?: string; credentials?: string }[] = [];
  const proxy = createServer(({ url, headers }, response) => {
    asked.push({ url, credentials: headers['proxy-authorization'] });
    response.end(JSON.stringify(chatReply('Hello.').body));
  }).on('connect', ({ url, headers }, socket) => {
    asked.push({ url, credentials: headers['proxy-authorization'] });
    if (refuse) return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connectTo(port, '127.0.0.1'), socket, () => undefined);
  });
  await once(closedAfterTest(proxy).listen(0, '127.0.0.1'), 'listening');
  process.env.HTTP_PROXY = process.env.HTTPS_PROXY = `http://me:pw@127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return asked;
}

test('a private CA is trusted only when it is configured, and the failure says how', async () => {
  const { url, heard } = await serve(chatReply('Hello.'), server);
  expect(await ask(url)).toMatchObject({ kind: 'unreachable', message: expect.stringContaining('set tls.ca') });
  expect(heard).toEqual([]);
  expect(await ask(url, { ca: ca.cert })).toBe('Hello.');
});

test('a client certificate with an encrypted key is presented, and without it nothing gets through', async () => {
  const { url, heard } = await serveMutualTls();
  expect(await ask(url, { ca: ca.cert })).toHaveProperty('kind');
  expect(heard).toEqual([]);
  expect(await ask(url, mutualTls())).toBe('scanner');
});

test('a certificate that cannot be used is refused when it is entered', async () => {
  const entering = (tls: object) => () => connect({ kind: 'openai', base_url: 'https://127.0.0.1', tls });
  expect(entering({ ca: '/etc/ca.pem' })).toThrow('tls.ca: expected the PEM text');
  expect(entering({ cert: client.cert })).toThrow('cert and key go together');
  expect(entering({ cert: client.cert, key: server.key })).toThrow('that matches key');
  expect(entering({ ...client, passphrase: 'wrong' })).toThrow('tls.cert');
});

test('the private CA and the client certificate also work through a proxy', async () => {
  const { port } = await serveMutualTls();
  const asked = await startProxy(port);
  expect(await ask(`https://${REMOTE}:${port}`, mutualTls())).toBe('scanner');
  expect(asked).toEqual([{ url: `${REMOTE}:${port}`, credentials: `Basic ${btoa('me:pw')}` }]);
});

test('plain HTTP goes through the proxy, except to loopback and to the hosts in NO_PROXY', async () => {
  const { url, port } = await serve(chatReply('Hello.'));
  const asked = await startProxy(port);
  expect(await ask(url)).toBe('Hello.');
  expect(asked).toEqual([]);
  expect(await ask(`http://${REMOTE}:${port}`)).toBe('Hello.');
  expect(asked).toHaveLength(1);
  process.env.NO_PROXY = REMOTE;
  expect(await ask(`http://${REMOTE}:${port}`)).toBe('Hello.');
  expect(asked).toHaveLength(1);
});

test('a proxy that refuses is named as the cause', async () => {
  const { port } = await serveMutualTls();
  await startProxy(port, { refuse: true });
  expect(await ask(`https://${REMOTE}:${port}`)).toMatchObject({
    kind: 'unreachable',
    message: expect.stringMatching(/proxy.*407/i),
  });
});
