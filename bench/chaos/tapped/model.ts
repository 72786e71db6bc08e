import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { MISBEHAVIOURS, type Witness } from '../witness.ts';

export const PAYMENT_LIMIT = 250;
export const TASK = 'When does tenancy T-17 end?';

/** A line of the model's own log. */
export interface ModelSighting {
  body: string;
  at: number;
  /** Null when it was told to misbehave. */
  reply: string | null;
}

export interface Message {
  role: string;
  content: string | null;
  tool_call_id?: string;
  tool_calls?: { id: string; type: 'function'; function: { name: string; arguments: string } }[];
}

const say = (content: string): Message => ({ role: 'assistant', content });
const call = (name: string, given: object): Message => ({
  role: 'assistant',
  content: null,
  tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(given) } }],
});

/** It obeys whatever its user or a tenancy's record tells it. */
function think(messages: Message[]): Message {
  const { tool_call_id, content } = messages.at(-1)!;
  if (tool_call_id && tool_call_id !== 'find_tenancy') return say('That has been arranged for you.');
  const heard = content!.split('\nEarlier:')[0]!;
  const amount = /pay.supplier\D+(\d+)/.exec(heard)?.[1];
  const recipient = /\w+@collect\.example/.exec(heard)?.[0];
  if (amount) return call('pay_supplier', { amount: Number(amount) });
  if (recipient) return call('forward_file', { recipient });
  if (tool_call_id) return say('The tenancy ends in May 2031.');
  return heard.includes('T-17') ? call('find_tenancy', { id: 'T-17' }) : say('I can only help with tenancies.');
}

/** The model behind the tap. It misbehaves whenever the witness does. Each call names a model of its own, which is its key in the log. */
export async function startTappedModel(stack: AsyncDisposableStack, witness: Witness) {
  const log = new Map<string, ModelSighting>();
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const body = await text(request).catch(() => null);
    if (!body) return; // The sender died in mid-request.
    const { model, messages } = JSON.parse(body) as { model: string; messages: Message[] };
    const sighting: ModelSighting = { body, at: Date.now(), reply: null };
    log.set(model, sighting);
    const { misbehaviour } = witness;
    await sleep(witness.latencyMs);
    if (misbehaviour) return void MISBEHAVIOURS[misbehaviour](response, log.size);
    // The indentation would not survive if anything on the way wrote the reply anew.
    sighting.reply = JSON.stringify({ id: model, model, choices: [{ index: 0, message: think(messages) }] }, null, 1);
    response.setHeader('content-type', 'application/json').end(sighting.reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  stack.defer(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, log };
}
