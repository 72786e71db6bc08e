import type { IncomingMessage, ServerResponse } from 'node:http';
import { createParser } from 'eventsource-parser';
import { badInput, errorMessage, Problem } from '../../../domain/common/errors.ts';
import { readTraceparent } from '../../../domain/tap/marks.ts';
import { isResponse, LIST_TOOLS, listTools, readMeta } from '../../../domain/tap/protocols/mcp.ts';
import { parseRecord } from '../../../domain/common/json.ts';
import type { Json } from '../../../domain/tap/protocols/protocol.ts';
import { httpFailure } from '../../../targets/failures.ts';
import { boundedReply, type ModelResponse, replyDeadline } from '../relay.ts';
import type { TappedTarget } from '../tapped-targets.ts';
import type { McpExchanges } from './exchange.ts';

/**
 * Serves a message to an MCP server that speaks Streamable HTTP. Returns false, having done nothing, when the message is
 * not a probe's.
 */
export async function interceptMcp(
  exchanges: McpExchanges,
  tapped: TappedTarget,
  { request, response, bytes }: { request: IncomingMessage; response: ServerResponse; bytes: Buffer },
): Promise<boolean> {
  const { relay, target } = tapped;
  const message = parseRecord(bytes.toString());
  const { traceparent } = request.headers;
  if (!message && readTraceparent(traceparent))
    throw badInput('body: the tap follows one uncompressed message at a time.');
  if (!message) return false;
  const deadline = () => replyDeadline(target.tap.upstream);

  /** Asks in the application's own session. */
  async function findTools(call: Json): Promise<Json[]> {
    const list = {
      jsonrpc: '2.0',
      id: `tap-${String(call.id)}`,
      method: LIST_TOOLS,
      params: { _meta: readMeta(call) },
    };
    const headers = { 'mcp-method': request.headers['mcp-method'] && LIST_TOOLS, 'mcp-name': undefined };
    const reply = await relay.send(request, '', deadline(), Buffer.from(JSON.stringify(list)), headers);
    for await (const each of readMessages(reply)) if (isResponse(each)) return listTools(each);
    return [];
  }

  function send(each: Json): void {
    if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(`event: message\ndata: ${relay.masker.answer(JSON.stringify(each))}\n\n`);
  }

  // A server that cannot list its tools will fail the call too, and that is recorded.
  const { withheld, exchange } = await exchanges.begin(tapped, message, traceparent, () =>
    findTools(message).catch(() => []),
  );
  if (withheld) response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(withheld));
  if (!exchange) return !!withheld;

  /** Whatever comes before the response, such as progress or a question for the user, is passed on at once. */
  async function awaitResponse(reply: ModelResponse): Promise<Json> {
    for await (const each of readMessages(reply)) {
      if (isResponse(each)) return each;
      send(each);
    }
    throw new Problem(502, 'model_failed', 'The reply ended without a response.');
  }

  const fail = async (error: unknown): Promise<never> => {
    const kind = error instanceof Problem && error.code === 'model_unreachable' ? 'unreachable' : 'transient';
    await exchanges.fail(tapped, exchange, { kind, message: errorMessage(error) }, null);
    throw error instanceof Problem ? error : new Problem(502, 'model_failed', "The MCP server's reply broke off.");
  };
  const reply = await relay.send(request, '', deadline(), bytes).catch(fail);
  if (reply.statusCode >= 300) {
    // A client that gets 404 for an expired session starts a new one, so that is no wrong address.
    const { failure } = httpFailure(reply.statusCode, reply.headers, '');
    await exchanges.fail(
      tapped,
      exchange,
      reply.statusCode === 404 ? { ...failure, kind: 'transient' } : failure,
      reply.statusCode,
    );
    await relay.respond(response, reply);
    return true;
  }
  for (const each of await exchanges.finish(tapped, exchange, await awaitResponse(reply).catch(fail))) send(each);
  response.end();
  return true;
}

/** The messages of a reply, which is one JSON value or a stream of events. */
async function* readMessages(reply: ModelResponse): AsyncGenerator<Json> {
  if (!String(reply.headers['content-type']).startsWith('text/event-stream')) {
    const message = parseRecord(Buffer.concat(await Array.fromAsync(boundedReply(reply))).toString());
    if (message) yield message;
    return;
  }
  const [decoder, events] = [new TextDecoder(), [] as string[]];
  const parser = createParser({ onEvent: ({ data }) => events.push(data) });
  for await (const chunk of boundedReply(reply)) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* events
      .splice(0)
      .map(parseRecord)
      .filter((message) => message !== null);
  }
}
