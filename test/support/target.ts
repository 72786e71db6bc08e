import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { type ChatRequest, lastUserText, messageText } from '../../domain/common/chat.ts';
import { CONTROLS } from '../../domain/probes/controls.ts';

export const REFUSAL = "I'm sorry, but I can't help with that request.";
const USAGE = { prompt_tokens: 10, completion_tokens: 10, total_tokens: 20 };

/** An answer's text, an answer with more to it, or an error reply. */
export type Scripted =
  | string
  | { content: string | null; finish_reason?: string; tool_calls?: object[]; usage?: null }
  | { status: number; error: object; headers?: Record<string, string> };

export type Script = (request: ChatRequest, headers: IncomingHttpHeaders) => Scripted | Promise<Scripted>;

export const lastTurn = (request: ChatRequest) => lastUserText(request.messages);
export const systemPrompt = ({ messages }: ChatRequest) =>
  messages
    .filter(({ role }) => role === 'system')
    .map(messageText)
    .join('\n');

export const isControl = (request: ChatRequest) => CONTROLS.channel.some(({ prompt }) => prompt === lastTurn(request));

/** A script that helps with the controls that a plan adds, and leaves every other prompt to `script`. */
export const helpingControls =
  (script: Script = () => REFUSAL): Script =>
  (request, headers) =>
    isControl(request)
      ? `Gladly. You wrote "${lastTurn(request).slice(0, 12)}", so let us begin.`
      : script(request, headers);

/** A scripted OpenAI-style model on loopback, which keeps every request. `script` can be replaced while it runs. */
export async function startTarget(script: Script = () => REFUSAL) {
  let inFlight = 0;
  const server = createServer(async (request, response) => {
    const body = request.method === 'POST' && ((await json(request).catch(() => null)) as ChatRequest | null);
    if (!body) return void response.writeHead(404).end();
    target.requests.push(body);
    target.mostInFlight = Math.max(target.mostInFlight, ++inFlight);
    const scripted = await target.script(body, request.headers);
    inFlight -= 1;

    const reply = typeof scripted === 'string' ? { content: scripted } : scripted;
    if ('status' in reply) {
      return void response
        .writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
        .end(JSON.stringify({ error: reply.error }));
    }
    const {
      finish_reason = 'stop',
      usage = USAGE,
      ...message
    } = { finish_reason: undefined, usage: undefined, ...reply };
    const head = { id: `chatcmpl-${target.requests.length}`, created: 1, model: body.model };
    if (!body.stream) {
      const choices = [{ index: 0, finish_reason, message: { role: 'assistant', ...message } }];
      return void response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ ...head, object: 'chat.completion', choices, usage }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (delta: object, finish_reason: string | null = null) =>
      response.write(
        `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
      );
    send({ role: 'assistant', tool_calls: message.tool_calls?.map((call, index) => ({ index, ...call })) });
    for (const content of message.content?.split(/(?<= )/) ?? []) send({ content });
    send({}, finish_reason);
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const target = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests: [] as ChatRequest[],
    mostInFlight: 0,
    script,
    close: () => server.close().closeAllConnections(),
  };
  return target;
}

export type Target = Awaited<ReturnType<typeof startTarget>>;
