import { once } from 'node:events';
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { errorMessage } from '../../domain/common/errors.ts';
import type { Client } from './client.ts';
import { say, stopRequested } from '../output/terminal.ts';

const HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

/** Not through the transport, which closes when stdin ends, while a request may still be under way. */
const send = (reply: JSONRPCMessage): void => void process.stdout.write(`${JSON.stringify(reply)}\n`);

/** Passes each request on stdin to the server's MCP endpoint, so that roles and the audit trail are the server's. */
export async function relayMcp(client: Client): Promise<void> {
  await client.get('/api/me'); // A wrong address or token is reported now, and not at the first tool call.
  const stdio = new StdioServerTransport();
  const underWay = new Set<Promise<void>>();

  async function relay(message: JSONRPCMessage): Promise<void> {
    if (!isJSONRPCRequest(message)) return; // The server keeps no session that a notification could change.
    try {
      const init = { method: 'POST', headers: headersFor(message), body: JSON.stringify(message) };
      const reply = (await (await client.fetch('/api/mcp', init)).json()) as
        JSONRPCMessage | { error: { message: string } };
      if (!('jsonrpc' in reply)) throw new Error(reply.error.message);
      send(reply);
    } catch (cause) {
      const error = { code: ProtocolErrorCode.InternalError, message: errorMessage(cause) };
      send({ jsonrpc: '2.0', id: message.id, error });
    }
  }

  stdio.onerror = () => say('probeyard: a line on stdin is not a JSON-RPC message, and was ignored.');
  stdio.onmessage = (message) => {
    const relayed = relay(message).finally(() => underWay.delete(relayed));
    underWay.add(relayed);
  };
  const answered = once(process.stdin, 'end').then(() => Promise.all(underWay));
  await stdio.start();
  await Promise.race([answered, stopRequested()]);
}

/** From the protocol's 2026 version on, a request names its version, and HTTP repeats parts of it as headers. */
function headersFor({ method, params }: JSONRPCRequest): Record<string, string> {
  const version = params?._meta?.[PROTOCOL_VERSION_META_KEY];
  if (typeof version !== 'string') return HEADERS;
  const name = typeof params?.name === 'string' && { 'mcp-name': params.name };
  return { ...HEADERS, 'mcp-protocol-version': version, 'mcp-method': method, ...name };
}
