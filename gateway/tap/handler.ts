import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { asProblem, isOutage } from '../../db/core/outage.ts';
import type { Store } from '../../db/core/store.ts';
import { Problem } from '../../domain/common/errors.ts';
import { hasMark, readTraceparent } from '../../domain/tap/marks.ts';
import { chatCompletions } from '../../domain/tap/protocols/chat-completions.ts';
import { messages } from '../../domain/tap/protocols/messages.ts';
import { parseRecord } from '../../domain/common/json.ts';
import type { TapProtocol } from '../../domain/tap/protocols/protocol.ts';
import { responses } from '../../domain/tap/protocols/responses.ts';
import { createQuotations } from '../../domain/tap/quotations.ts';
import { boundedBody } from '../http/json-body.ts';
import { openAiError } from '../http/replies.ts';
import { readBearer, sendJson } from '../http/routes.ts';
import { createArrivals } from './arrivals.ts';
import { attribute } from './attribute.ts';
import { StaleTarget } from './child-tickets.ts';
import { createInterceptor, type OwnCall } from './intercept.ts';
import { createMcpExchanges } from './mcp/exchange.ts';
import { interceptMcp } from './mcp/over-http.ts';
import { answerRelay } from './mcp/over-stdio.ts';
import { createTappedTargets, type TappedTarget } from './tapped-targets.ts';

const MAX_REQUEST_MEGABYTES = 128;
/** A call that is known to be a quotation waits no longer than this for the database. */
const QUOTATION_WAIT_MS = 1000;

/** The routes at which a model is asked. Every other is only relayed. */
const PROTOCOLS = new Map<string, TapProtocol>([
  ['/chat/completions', chatCompletions],
  ['/responses', responses],
  ['/messages', messages],
]);

type ModelRequest = Omit<OwnCall, 'body' | 'steps' | 'owner'> & { arrivedAt: number };

/** Serves `/tap/v1`, which stands between an application and its model, and `/tap/mcp`, which stands before an MCP server. */
export function createTapHandler(store: Store & { noteTapLapse?(): void }, log: Logger) {
  const targets = createTappedTargets(store);
  const intercept = createInterceptor(store.db);
  const exchanges = createMcpExchanges(store.db);
  const arrivals = createArrivals();
  const quotations = createQuotations();

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const arrivedAt = performance.now();
    const key = readBearer(request) ?? [request.headers['x-api-key'] ?? request.headers['api-key']].flat()[0];
    let tapped = await targets.get(key).catch((error: unknown) => {
      if (isOutage(error)) arrivals.noteGap();
      throw error;
    });
    const isMcp = tapped.target.tap.upstream.kind === 'mcp';
    const { path, route } = isMcp ? readMcpPath(request.url ?? '') : readPath(request.url ?? '');
    const protocol = PROTOCOLS.get(route);
    if (request.method !== 'POST' || !(protocol || isMcp)) return pass(tapped, { request, response, path });

    const refusal = `body: larger than ${MAX_REQUEST_MEGABYTES} MB.`;
    const bytes = Buffer.concat(await Array.fromAsync(boundedBody(request, MAX_REQUEST_MEGABYTES * 2 ** 20, refusal)));
    const call = { request, response, path, bytes, arrivedAt };
    for (;;) {
      try {
        return await (protocol ? serveModel(tapped, { ...call, protocol }) : serveMcp(tapped, call, route));
      } catch (error) {
        if (!(error instanceof StaleTarget)) throw error;
        tapped = await targets.reload(key ?? '');
      }
    }
  }

  async function serveModel(tapped: TappedTarget, call: ModelRequest): Promise<void> {
    const own = await findOwner(tapped, call);
    return own ? intercept(tapped, own) : pass(tapped, call);
  }

  async function serveMcp(tapped: TappedTarget, call: Omit<ModelRequest, 'protocol'>, route: string): Promise<void> {
    if (route === '/stdio') {
      const question = parseRecord(call.bytes.toString()) ?? {};
      sendJson(call.response, 200, await answerRelay(exchanges, store.keys, tapped, question));
    } else if (!(await interceptMcp(exchanges, tapped, call))) await pass(tapped, call);
  }

  /** A call with no sign of a probe is neither parsed nor looked up. */
  async function findOwner({ target }: TappedTarget, call: ModelRequest): Promise<OwnCall | null> {
    const { request, protocol, bytes } = call;
    const traced = readTraceparent(request.headers.traceparent);
    const text = bytes.toString();
    const mayContinue = !!protocol.thread && /"(?:previous_response_id|conversation)"\s*:\s*["{]/.test(text);
    const hasSign = !!traced || hasMark(text);
    const body = hasSign || mayContinue || target.sandbox ? parseRecord(text) : null;
    if (!body && traced) throw new Problem(400, 'bad_input', 'body: the tap can only follow uncompressed JSON.');
    if (!body) return null;
    const steps = protocol.readRequest(body);
    const signs = { steps, traced, thread: protocol.thread?.(body) };
    const arrival = { arrivals, at: call.arrivedAt };
    // An application's memory can put a probe into anyone's call, which must not suffer because our database is away or slow.
    const onlyQuotes = !traced && !target.sandbox && quotations.onlyQuotes(target.id, steps);
    const lookup = attribute(store.db, target, signs, arrival).catch((error: unknown) => {
      if (!isOutage(error) || !onlyQuotes) throw error;
      return undefined;
    });
    const owner = await (onlyQuotes && !signs.thread
      ? Promise.race([lookup, sleep(QUOTATION_WAIT_MS, undefined)])
      : lookup);
    if (owner === undefined) {
      store.noteTapLapse?.(); // No doubt about this call could be recorded.
      return null;
    }
    if (owner && !target.sandbox) quotations.remember(target.id, owner.conversation, steps);
    return owner && { ...call, body, steps, owner };
  }

  return (request: IncomingMessage, response: ServerResponse): void => {
    serve(request, response).catch((error: unknown) => {
      if (response.headersSent || response.destroyed) return void response.destroy(); // It must not look whole.
      const problem = asProblem(error);
      if (!(error instanceof Problem)) store.noteTapLapse?.();
      if (problem.status === 500) log.error({ err: error }, 'tap request failed');
      // OpenAI's clients read `error`, and Anthropic's also want `type`.
      sendJson(response, problem.status, { type: 'error', ...openAiError(problem) });
    });
  };
}

/** Relays a call that is not ours, piece by piece as it arrives. */
async function pass(
  { relay }: TappedTarget,
  { request, response, path, bytes }: Pick<OwnCall, 'request' | 'response' | 'path'> & { bytes?: Buffer },
): Promise<void> {
  const left = new AbortController();
  response.once('close', () => response.writableFinished || left.abort());
  await relay.respond(response, await relay.send(request, path, left.signal, bytes));
}

/** `path` goes to the model as it is. `route` is the same without the spellings that a server would overlook. */
function readPath(url: string): { path: string; route: string } {
  const path = /^\/tap\/v1(\/.*)$/.exec(url)?.[1];
  const pathname = path?.split('?')[0] ?? '';
  // The model's key must not reach anything outside its base URL.
  if (!path || /(?:^|\/|%2f)(?:\.|%2e){2}|\\|%5c/i.test(pathname)) {
    const advice =
      'Set OPENAI_BASE_URL to <server>/tap/v1, or ANTHROPIC_BASE_URL to <server>/tap. /tap/mcp needs a tap of the kind mcp.';
    throw new Problem(404, 'unknown_route', `The tap relays only what is under /tap/v1. ${advice}`);
  }
  return { path, route: pathname.replace(/\/+/g, '/').replace(/\/$/, '').toLowerCase() };
}

function readMcpPath(url: string): { path: string; route: string } {
  const match = /^\/tap\/mcp(\/stdio)?\/?(?:\?|$)/.exec(url);
  if (!match) throw new Problem(404, 'unknown_route', 'This tap stands before an MCP server, at <server>/tap/mcp.');
  return { path: '', route: match[1] ?? '' };
}
