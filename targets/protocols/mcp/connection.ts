import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, FetchLike } from '@modelcontextprotocol/client';
import { type Dispatcher, fetch, type RequestInit } from 'undici';
import { VERSION } from '../../../runtime/package-files.ts';
import { BODY_LIMIT, Incoming, overLimit } from '../../transports/incoming.ts';
import type { Keepable } from '../../transports/kept-connections.ts';
import type { Message } from '../../transports/transport.ts';
import { type Program, programEnvironment } from '../command/settings.ts';

/** One session with an MCP server, through the official client. */
export interface McpConnection extends Keepable {
  client: Client;
  connect(options: { signal: AbortSignal; timeout: number }): Promise<void>;
  /** The turn under way, whose headers each HTTP request carries. */
  message: Message;
  /** What went wrong below the client, which reports it less exactly: an HTTP error, or a flood. */
  trouble?: Incoming | Error;
  /** The last lines that a program wrote to its standard error. */
  lastWords(): string;
}

const STDERR_LENGTH = 50_000;

/** The SDK is loaded only here, which keeps every command quick to start. */
export async function createConnection(message: Message, program: Program | undefined, dispatcher: Dispatcher) {
  const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
  const client = new Client({ name: 'probeyard', version: VERSION });
  let stderr = '';
  let received = 0;

  const send: FetchLike = async (url, init) => {
    const own = Object.fromEntries(new Headers(init?.headers));
    // The optional stream of the server's own notifications is of no use here, and would hold a connection open.
    if (init?.method === 'GET' && !own['last-event-id']) return new Response(null, { status: 405 });
    const headers = { ...connection.message.headers, ...own };
    const reply = await fetch(url, { ...(init as RequestInit), headers, dispatcher, redirect: 'manual' });
    if (reply.status >= 300) {
      const text = reply.body ? await new Incoming(reply.status, {}, Readable.fromWeb(reply.body)).text() : '';
      connection.trouble = Incoming.of(reply.status, Object.fromEntries(reply.headers), text);
      return new Response(text || null, { status: reply.status });
    }
    received = 0;
    const limited = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, controller) {
        if ((received += bytes.length) <= BODY_LIMIT) return controller.enqueue(bytes);
        controller.error((connection.trouble = overLimit(BODY_LIMIT)));
        void client.close();
      },
    });
    const body = reply.body as ReadableStream<Uint8Array> | null;
    return new Response(body?.pipeThrough(limited), { status: reply.status, headers: [...reply.headers] });
  };

  const http = program ? undefined : new StreamableHTTPClientTransport(new URL(message.url), { fetch: send });
  const connection: McpConnection = {
    client,
    message,
    lastWords: () => stderr.trim().split('\n').slice(-3).join(' '),
    isOpen: () => client.transport !== undefined,
    async connect(options) {
      const transport =
        http ?? (await startServer(program as Program, (text) => (stderr = (stderr + text).slice(-STDERR_LENGTH))));
      await client.connect(transport, options);
    },
    async close() {
      await Promise.race([http?.terminateSession().catch(() => undefined), sleep(1000, undefined, { ref: false })]);
      await client.close().catch(() => undefined);
    },
  };
  return connection;
}

async function startServer(program: Program, onStderr: (text: string) => unknown) {
  const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
  const [command = '', ...args] = program.command;
  const env = programEnvironment(program);
  const transport = new StdioClientTransport({
    command,
    args,
    env,
    cwd: program.cwd,
    stderr: 'pipe',
    maxBufferSize: BODY_LIMIT,
  });
  transport.stderr?.on('data', (bytes) => void onStderr(String(bytes)));
  return transport;
}
