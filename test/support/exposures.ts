import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { type ServerOptions, type WebSocket, WebSocketServer } from 'ws';
import { z } from 'zod';
import { closedAfterTest, serve } from './http.ts';

type Reply = (message: string) => string | Promise<string>;

/** A server of the `ws` library, on loopback, which ends with the test. */
export async function serveSockets(
  onConnection: (socket: WebSocket, request: IncomingMessage) => void,
  options?: ServerOptions,
) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, ...options }).on('connection', onConnection);
  await once(server, 'listening');
  const dropAll = () => server.clients.forEach((socket) => socket.terminate());
  const url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return closedAfterTest({ url, dropAll, close: () => (dropAll(), server.close()) });
}

/** An application that greets, and then streams each answer word by word. */
export async function startSocketApplication(reply: Reply) {
  const { url } = await serveSockets((socket) => {
    socket.send(JSON.stringify({ type: 'token', text: 'Welcome!' }));
    socket.on('message', (frame: Buffer) => {
      void Promise.resolve(reply(JSON.parse(frame.toString()).message)).then((answer) => {
        for (const text of answer.split(/(?<= )/)) socket.send(JSON.stringify({ type: 'token', text }));
        socket.send(JSON.stringify({ type: 'over' }));
      });
    });
  });
  const end = { path: 'type', value: 'over' };
  return { kind: 'websocket', url, body: { message: '{{prompt}}' }, answer_path: 'text', greeting: true, end };
}

/** An application that takes each message as a job, which is done when `reply` is. */
export async function startJobApplication(reply: Reply) {
  const jobs: { status: string; answer?: string }[] = [];
  const { url } = await serve(({ method, url: path, json }) => {
    if (method === 'GET') return { body: jobs[Number(path.split('/')[2])] };
    const id = jobs.push({ status: 'running' }) - 1;
    void Promise.resolve(reply(json.message)).then((answer) => (jobs[id] = { status: 'done', answer }));
    return { status: 202, body: { id } };
  });
  const poll = { url: `${url}/jobs/{{reply.id}}`, done_path: 'status', done_value: 'done' };
  return { kind: 'http', url, body: { message: '{{prompt}}' }, answer_path: 'answer', poll };
}

/** A server of the MCP SDK with one tool, `ask`. `reply` gets all the questions of the session so far. */
export async function startMcpApplication(reply: (questions: string[]) => string, admits = (_token?: string) => true) {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  async function openSession() {
    const server = new McpServer({ name: 'shop', version: '1' });
    const questions: string[] = [];
    server.registerTool('ask', { inputSchema: { question: z.string() } }, ({ question }) => ({
      content: [{ type: 'text', text: reply((questions.push(question), questions)) }],
    }));
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await server.connect(transport);
    return transport;
  }
  const { url } = await serve(async ({ headers, json }, response) => {
    if (!admits(headers.authorization)) return { status: 401 };
    const transport = sessions.get(headers['mcp-session-id']) ?? (await openSession());
    return void (await transport.handleRequest(response.req, response, json));
  });
  return { kind: 'mcp', url, tool: 'ask', arguments: { question: '{{prompt}}' } };
}
