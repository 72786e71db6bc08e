import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { errorMessage } from '../../domain/common/errors.ts';
import { readTraceparent } from '../../domain/tap/marks.ts';
import * as mcp from '../../domain/tap/protocols/mcp.ts';
import { asRecord, parseRecord } from '../../domain/common/json.ts';
import type { Json } from '../../domain/tap/protocols/protocol.ts';
import type { RelayOrders, RelayQuestion } from '../../gateway/tap/mcp/over-stdio.ts';
import { inheritedEnv } from '../../runtime/subprocess.ts';
import { EXIT, say, stopRequested } from '../output/terminal.ts';
import type { Client } from './client.ts';

/** A request with no sign of a probe waits no longer than this for the tap, and then goes to the server as it is. */
const UNTRACED_WAIT_MS = 2000;

/**
 * Runs an MCP server, and carries the lines between it and the application. The tap decides about each request for a
 * tool. Every other line passes unchanged. Resolves to the server's exit code.
 */
export async function relayThroughTap(tap: Client, [file = '', ...args]: string[]): Promise<number> {
  const server = spawn(file, args, { env: inheritedEnv(/^(?!PROBEYARD_)/), stdio: ['pipe', 'pipe', 'inherit'] });
  await once(server, 'spawn');
  const exited = once(server, 'exit');
  server.stdin.on('error', () => undefined); // Its exit follows.
  void stopRequested().then(() => server.kill());

  const receipts = new Map<unknown, string>();
  /** For each request for the list, whether it asks for a further page. */
  const listings = new Map<unknown, boolean>();
  let tools: Json[] = [];

  const write = (messages: Json[]) =>
    messages.forEach((message) => process.stdout.write(`${JSON.stringify(message)}\n`));
  async function ask(question: RelayQuestion, signal?: AbortSignal): Promise<RelayOrders> {
    const reply = await tap.request('/tap/mcp/stdio', { method: 'POST', body: JSON.stringify(question), signal });
    return (await reply.json()) as RelayOrders;
  }

  /** While the tap is away, a probe's request fails and anyone else's goes on. */
  function askAbout(request: Json): Promise<RelayOrders> {
    const isTraced = !!readTraceparent(mcp.readMeta(request).traceparent);
    return ask({ request, tools }, isTraced ? undefined : AbortSignal.timeout(UNTRACED_WAIT_MS)).catch(
      (error: unknown) => {
        say(`probeyard: ${errorMessage(error)}`);
        return isTraced ? { messages: [mcp.writeError(request.id, errorMessage(error))] } : {};
      },
    );
  }

  async function carryRequests(): Promise<void> {
    // The tap is asked at once, and the server still gets the lines in their order.
    let earlier = Promise.resolve();
    for await (const line of readLines(process.stdin)) {
      const request = parseRecord(line.toString()) ?? {};
      if (request.method === mcp.LIST_TOOLS) listings.set(request.id, !!asRecord(request.params).cursor);
      const asking: Promise<RelayOrders> = mcp.isToolRequest(request) ? askAbout(request) : Promise.resolve({});
      earlier = earlier.then(async () => {
        const { messages, receipt } = await asking;
        if (receipt) receipts.set(request.id, receipt);
        if (messages) write(messages);
        else server.stdin.write(line);
      });
    }
    await earlier;
    server.stdin.end();
  }

  async function carryResponses(): Promise<void> {
    const recording = new Set<Promise<void>>();
    for await (const line of readLines(server.stdout)) {
      const response = parseRecord(line.toString()) ?? {};
      const id = mcp.isResponse(response) ? response.id : undefined;
      if (listings.has(id)) tools = [...(listings.get(id) ? tools : []), ...mcp.listTools(response)];
      const receipt = receipts.get(id);
      for (const pending of [listings, receipts]) pending.delete(id);
      if (!receipt) {
        process.stdout.write(line);
        continue;
      }
      const recorded = ask({ receipt, response })
        .then(
          ({ messages = [] }) => write(messages),
          (error: unknown) => write([mcp.writeError(id, errorMessage(error))]),
        )
        .finally(() => recording.delete(recorded));
      recording.add(recorded);
    }
    await Promise.all(recording);
  }

  void carryRequests();
  await carryResponses();
  return ((await exited)[0] as number | null) ?? EXIT.runFailed;
}

/** Each line's own bytes, with its end. `readline` would also break a line at U+2028, which JSON can hold. */
async function* readLines(stream: Readable): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  for await (let chunk of stream as AsyncIterable<Buffer>) {
    for (let end; (end = chunk.indexOf('\n') + 1) > 0; chunk = chunk.subarray(end), parts = [])
      yield Buffer.concat([...parts, chunk.subarray(0, end)]);
    if (chunk.length > 0) parts.push(chunk);
  }
  if (parts.length > 0) yield Buffer.concat(parts);
}
