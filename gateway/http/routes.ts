import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { asRecord } from '../../domain/common/json.ts';
import { asProblem } from '../../db/core/outage.ts';
import { FALLBACK_MODEL } from '../../domain/targets/target.ts';
import { Problem } from '../../domain/common/errors.ts';
import { responses } from '../../domain/tap/protocols/responses.ts';
import { type Caller, unauthorized } from '../caller.ts';
import { readSubmission } from './chat-request.ts';
import type { Gateway } from '../gateway.ts';
import type { Submission } from '../screen.ts';
import { jsonBodyReader } from './json-body.ts';
import { fromResponsesRequest, toModelReply } from './responses.ts';
import { toChunks, openAiError, toProblem } from './replies.ts';

const readBody = jsonBodyReader(16, 100_000);
const ROUTES = ['POST /v1/chat/completions', 'POST /v1/responses', 'GET /v1/models'];
const SLOW_READER_MS = 30_000;

export const readBearer = ({ headers }: IncomingMessage): string | undefined =>
  /^Bearer\s+(\S+)\s*$/i.exec(headers.authorization ?? '')?.[1];

/** Serves `/v1`, on Node's own server, to keep express's routing off the hot path. */
export function createGatewayHandler(gateway: Gateway, log: Logger) {
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = `${request.method} ${request.url?.split('?')[0]}`;
    if (!ROUTES.includes(route)) throw new Problem(404, 'unknown_route', `The gateway serves ${ROUTES.join(', ')}.`);
    const bearer = readBearer(request);
    if (!bearer) throw unauthorized();
    if (route === 'POST /v1/responses') return respond(gateway, await gateway.authenticate(bearer), request, response);
    if (request.method === 'POST') return complete(gateway, await gateway.authenticate(bearer), request, response);
    const { id, created_at } = await gateway.modelOf(bearer);
    const model = {
      id: id || FALLBACK_MODEL,
      object: 'model',
      created: Math.floor(+created_at / 1000),
      owned_by: 'probeyard',
    };
    sendJson(response, 200, { object: 'list', data: [model] });
  }

  return (request: IncomingMessage, response: ServerResponse): void => {
    serve(request, response).catch((error: unknown) => {
      if (response.destroyed) return;
      const problem = asProblem(error);
      const campaign_id = request.headers['x-aisrf-campaign-id']?.slice(0, 40);
      if (problem.status === 500) log.error({ err: error, campaign_id }, 'gateway request failed');
      if (response.headersSent) response.end(event(openAiError(problem)));
      else sendJson(response, problem.status, openAiError(problem));
    });
  };
}

async function complete(gateway: Gateway, caller: Caller, request: IncomingMessage, response: ServerResponse) {
  const submission = readSubmission(await readBody(request), request.headers);
  const { completion, left } = await submit(gateway, caller, submission, response);
  if (!submission.request.stream) return sendJson(response, 200, completion);
  const unsent = response.headersSent ? [] : toChunks(completion, submission.request);
  for (const chunk of unsent) await sendChunk(response, chunk, left);
  response.end('data: [DONE]\n\n'); // Only now, when the answer is committed.
}

/** The Responses API. A stream is sent in one piece, once its answer is committed. */
async function respond(gateway: Gateway, caller: Caller, request: IncomingMessage, response: ServerResponse) {
  const body = await readBody(request);
  const submission = readSubmission(fromResponsesRequest(body), request.headers);
  const { id, completion } = await submit(gateway, caller, submission, response);
  const reply = toModelReply(completion, id);
  if (asRecord(body).stream !== true) return sendJson(response, 200, responses.writeReply(reply));
  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' });
  response.end(responses.writeStream(reply));
}

/** Returns the committed answer, or throws why there is none. */
async function submit(gateway: Gateway, caller: Caller, submission: Submission, response: ServerResponse) {
  const left = new AbortController();
  response.once('close', () => response.writableFinished || left.abort());
  const ticket = await gateway.submit(caller, submission, {
    signal: left.signal,
    onTicket: (id) => response.headersSent || response.setHeader('X-AISRF-Ticket', id),
    onChunk: submission.request.stream ? (chunk) => sendChunk(response, chunk, left.signal) : undefined,
  });
  const { id, status, completion } = ticket;
  if (status === 'COMPLETED' && completion) return { id, completion, left: left.signal };
  if (!response.headersSent) response.setHeader('x-should-retry', 'false');
  throw toProblem(ticket, caller);
}

/** A caller that has left, or stopped reading, is dropped. The answer is still recorded. */
async function sendChunk(response: ServerResponse, chunk: object, left: AbortSignal): Promise<void> {
  if (response.destroyed) return;
  if (!response.headersSent)
    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' });
  if (response.write(event(chunk))) return;
  const signal = AbortSignal.any([left, AbortSignal.timeout(SLOW_READER_MS)]);
  await once(response, 'drain', { signal }).catch(() => response.destroy());
}

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

export function sendJson(response: ServerResponse, status: number, body: object): void {
  const text = JSON.stringify(body);
  response
    .writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) })
    .end(text);
}
