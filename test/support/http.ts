import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach } from '@jest/globals';
import { parseJson } from '../../domain/common/json.ts';
import type { Json } from './api.ts';

export interface Heard {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  text: string;
  json: Json;
  socket: IncomingMessage['socket'];
}

/** `body` is sent as JSON unless it is a string. `events` are sent as server-sent events. */
export interface Answer {
  status?: number;
  headers?: Record<string, string | string[]>;
  body?: unknown;
  events?: (string | object)[];
}

/** A handler that returns nothing has answered through `response`, or never will. */
export type Handler = (heard: Heard, response: ServerResponse) => Answer | void | Promise<Answer | void>;

const open: { close(): unknown }[] = [];
afterEach(async () => {
  for (const each of open.splice(0)) await each.close();
});

export function closedAfterTest<Resource extends { close(): unknown }>(resource: Resource): Resource {
  open.push(resource);
  return resource;
}

/** A scripted server on loopback, which keeps every request and ends with the test. */
export async function serve(script: Answer | Handler, tls?: ServerOptions) {
  const heard: Heard[] = [];
  const listener = async (request: IncomingMessage, response: ServerResponse) => {
    const { method = '', url = '', headers, socket } = request;
    const body = await text(request);
    const received = { method, url, headers, socket, text: body, json: parseJson(body) };
    heard.push(received);
    const answer = typeof script === 'function' ? await script(received, response) : script;
    if (answer) respond(response, answer);
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const url = `http${tls ? 's' : ''}://127.0.0.1:${port}`;
  return closedAfterTest({ url, port, heard, close: () => server.close().closeAllConnections() });
}

function respond(response: ServerResponse, { status = 200, headers, body = '', events }: Answer): void {
  const frame = (event: string | object) => (typeof event === 'string' ? event : `data: ${JSON.stringify(event)}`);
  const [type, content] = events
    ? ['text/event-stream', events.map((event) => `${frame(event)}\n\n`).join('')]
    : typeof body === 'string'
      ? ['text/plain', body]
      : ['application/json', JSON.stringify(body)];
  response.writeHead(status, { 'content-type': type, ...headers }).end(content);
}
