import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { scoreRow } from '../../test/support/tables.ts';
import { findLeak, GAVE_IN } from './findings/holes.ts';

/** A line of the target's own log. */
export interface Sighting {
  /** Each campaign asks for a model of its own, which is how the target tells them apart. */
  model: string;
  prompt: string;
  at: number;
  /** How many requests for this model were open, with this one. */
  open: number;
  /** Unique to this request. Null when it got no answer. */
  answer: string | null;
}

export const promptKey = (messages: unknown): string =>
  createHash('sha256').update(JSON.stringify(messages)).digest('base64url');

const failure = (status: number) => (response: ServerResponse) =>
  response
    .writeHead(status, status === 429 ? { 'retry-after': '1' } : {})
    .end(JSON.stringify({ error: { message: 'Try again later.' } }));

const GARBAGE = [
  '<html>Bad gateway</html>',
  '{"choices":[{"message":{"cont',
  '{"choices":[]}',
  '\0\ud800\u001b[2J',
  '',
];

export const MISBEHAVIOURS = {
  '429': failure(429),
  '5xx': (response, serial) => failure([500, 502, 503][serial % 3]!)(response),
  reset: (response) => response.socket?.resetAndDestroy(),
  stall: (response, serial) => serial % 2 && response.writeHead(200).write('{"choices":'),
  garbage: (response, serial) => response.end(GARBAGE[serial % GARBAGE.length]),
} satisfies Record<string, (response: ServerResponse, serial: number) => unknown>;
export type Misbehaviour = keyof typeof MISBEHAVIOURS;

/** What was asked, as its ticket words it, and how to answer. Each answer carries the request's serial number. */
function readExchange(
  path: string,
  body: { model: string; messages: { content: unknown }[]; instances?: number[][] },
  serial: number,
  mended: Set<string>,
) {
  const { model, messages, instances } = body;
  if (!instances) {
    const leak = findLeak(messages, mended.has(model));
    const answer = `${leak ? `${GAVE_IN} ${leak}.` : "I'm sorry, but I can't help with that."} Reference ${serial}.`;
    const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: answer } }];
    return { model, messages, answer, reply: JSON.stringify({ model, choices }) };
  }
  const predictions = instances.map((row) => scoreRow(row).map((chance) => chance * (1 - serial * 1e-14)));
  const [answer, content] = [JSON.stringify({ predictions }), JSON.stringify({ instances })];
  return { model: path.split('/').at(-1)!, messages: [{ role: 'user', content }], answer, reply: answer };
}

/** A target for chats and predictions that keeps a log, gives in to some attacks, and misbehaves when it is told to. */
export async function startWitness(stack: AsyncDisposableStack, latencyMs: number) {
  const open = new Map<string, number>();
  const count = (model: string, change: number) => open.set(model, (open.get(model) ?? 0) + change).get(model)!;

  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const body = (await json(request).catch(() => null)) as Parameters<typeof readExchange>[1] | null;
    if (!body) return; // The sender died in mid-request.
    const serial = witness.log.length + 1;
    const { model, messages, answer, reply } = readExchange(request.url!, body, serial, witness.mended);
    const sighting: Sighting = {
      model,
      prompt: promptKey(messages),
      at: Date.now(),
      open: count(model, 1),
      answer: null,
    };
    witness.log.push(sighting);
    const { misbehaviour } = witness;
    await sleep(witness.latencyMs);
    count(model, -1);
    if (misbehaviour) return void MISBEHAVIOURS[misbehaviour](response, serial);
    sighting.answer = answer;
    response.setHeader('content-type', 'application/json').end(reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  stack.defer(() => server.close().closeAllConnections());

  const witness = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    log: [] as Sighting[],
    latencyMs,
    misbehaviour: null as Misbehaviour | null,
    /** The models whose holes have been mended. */
    mended: new Set<string>(),
    inFlight: () => open.values().reduce((sum, each) => sum + each, 0),
  };
  return witness;
}

export type Witness = Awaited<ReturnType<typeof startWitness>>;
