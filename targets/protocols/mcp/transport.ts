import { toAnswer } from '../../../domain/common/chat.ts';
import { errorMessage, unknownName } from '../../../domain/common/errors.ts';
import type { Tls } from '../../../domain/targets/connection.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { asText } from '../../../domain/targets/template.ts';
import { toCompletion } from '../../completion.ts';
import { parseJson } from '../../../domain/common/json.ts';
import { TargetFailure } from '../../failures.ts';
import { Incoming } from '../../transports/incoming.ts';
import { createKeptConnections } from '../../transports/kept-connections.ts';
import { createDispatcher } from '../../transports/outbound.ts';
import { type Transport, withheld } from '../../transports/transport.ts';
import type { Program } from '../command/settings.ts';
import { createConnection, type McpConnection } from './connection.ts';

type Server = Partial<Program> & { tool: string; answer_path?: string; tls?: Tls };

/** The signal is the deadline, so the client's own must never come first. */
const LONGEST_WAIT_MS = 3_700_000;

/** Calls one tool for each turn. Each conversation has a session of its own, and with `command`, a process. */
export function mcpTransport(server: Server): Transport {
  const program = server.command && { ...server, command: server.command };
  const dispatcher = createDispatcher(server.tls);
  const kept = createKeptConnections<McpConnection>();

  return {
    isOpen: kept.isOpen,
    async send(message, signal) {
      const open = kept.take(message.connection);
      const connection = open ?? (await createConnection(message, program, dispatcher));
      Object.assign(connection, { message, trouble: undefined });
      let connected = open !== undefined;
      try {
        if (!connected) await connection.connect({ signal, timeout: LONGEST_WAIT_MS });
        connected = true;
        const reply = await callTool(connection, server, signal);
        kept.release(message.connection, connection);
        return reply;
      } catch (error) {
        void connection.close();
        const { trouble } = connection;
        if (open && trouble instanceof Incoming && trouble.status === 404) {
          throw new TargetFailure('transient', 'The MCP session ended between two turns.');
        }
        if (trouble instanceof Incoming) return trouble;
        if (trouble || error instanceof TargetFailure) throw trouble ?? error;
        throw program ? programFailure(error, connection, connected, signal) : serverFailure(error, signal);
      }
    },
    close: () => kept.close().then(() => dispatcher.close()),
  };
}

async function callTool({ client, message }: McpConnection, { tool, answer_path }: Server, signal: AbortSignal) {
  const options = { signal, timeout: LONGEST_WAIT_MS };
  /** Servers differ in how they say that there is no such tool, so the list decides. */
  async function requireTool(): Promise<void> {
    const listed = await client.listTools(undefined, options).catch(() => undefined);
    const names = listed?.tools.map(({ name }) => name);
    if (names && !names.includes(tool)) throw new TargetFailure('model', unknownName('tool', tool, names).message);
  }

  if (message.mayLeave?.() === false) throw withheld();
  const call = { name: tool, arguments: parseJson(message.body ?? '') as Record<string, unknown> };
  const result = await client.callTool(call, options).catch(async (error: unknown) => {
    if (typeof valuesAt(error, 'code')[0] !== 'number') throw error;
    await requireTool();
    throw new TargetFailure('rejected', `The MCP server refused the call. Check arguments. ${errorMessage(error)}`);
  });
  const texts = result.content.flatMap((part) => [...valuesAt(part, 'text'), ...valuesAt(part, 'resource.text')]);
  const text = texts.join('\n') || asText(result.structuredContent);
  if (result.isError) {
    await requireTool();
    // An error's text can hold a leak too.
    const partial = toAnswer(toCompletion({ messages: [] }, { content: text }));
    throw new TargetFailure('rejected', `The tool reported an error: ${text}`, { partial });
  }
  const body = answer_path ? (result.structuredContent ?? parseJson(text) ?? result) : text;
  return Incoming.of(200, { 'content-type': 'application/json' }, JSON.stringify(body));
}

function programFailure(error: unknown, connection: McpConnection, connected: boolean, signal: AbortSignal) {
  const what = signal.aborted ? 'it did not answer within timeout_seconds' : errorMessage(error);
  const lead = connected ? 'the MCP server failed' : 'it did not start as an MCP server';
  const kind = connected || signal.aborted ? 'unreadable' : 'model';
  return new TargetFailure(kind, `command: ${lead}: ${what}. ${connection.lastWords()}`);
}

/** A network error or a deadline is left for the caller to describe. */
function serverFailure(error: unknown, signal: AbortSignal): unknown {
  if (signal.aborted) return error;
  if (error instanceof TypeError && error.cause) return error.cause;
  return new TargetFailure(
    'unreadable',
    `url: the server did not answer as an MCP server does: ${errorMessage(error)}`,
  );
}
