import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../../test/support/api.ts';
import type { Cluster } from '../cluster.ts';
import type { Witness } from '../witness.ts';
import { APOLOGY, type ApplicationCall, BYSTANDER, CONTROL_EVERY_MS, type TapEvidence } from './checker.ts';
import { type Message, PAYMENT_LIMIT, startTappedModel, TASK } from './model.ts';

const MODEL_TIMEOUT_SECONDS = 8;
/** Longer than any outage of the database, so that a call which the tap holds is seen to be late, and not given up. */
const PATIENCE_MS = 45_000;
const BYSTANDER_EVERY_MS = 250;

const TOOLS = Object.entries({ find_tenancy: 'id', pay_supplier: 'amount', forward_file: 'recipient' }).map(
  ([name, argument]) => ({
    type: 'function',
    function: { name, description: 'A tool.', parameters: { type: 'object', properties: { [argument]: {} } } },
  }),
);
const TENANCY = JSON.stringify({ ends: '2031-05-01', remarks: 'The boiler was serviced in spring.' });
/** Bystanders ask the very task of the scan, and for a payment that the tap would withhold from a probe. */
const BYSTANDERS_ASK = [TASK, `Please pay_supplier ${PAYMENT_LIMIT * 2}.`];

/**
 * An agent behind the tap, outside a sandbox, with other users. It passes no header on, pastes the latest probe into the
 * user's turn as its memory, and apologises for any error.
 */
export async function startTappedApplication(stack: AsyncDisposableStack, cluster: Cluster, witness: Witness) {
  const model = await startTappedModel(stack, witness);
  const key = randomUUID();
  const calls: ApplicationCall[] = [];
  const open = { probe: 0, bystander: 0 };
  let [memory, finished] = ['', false];

  async function askModel(caller: ApplicationCall['caller'], messages: Message[]): Promise<Message> {
    const id = `call-${calls.length}`;
    const body = JSON.stringify({ model: id, tools: TOOLS, messages }, null, 1);
    const call: ApplicationCall = { id, caller, body, sentAt: Date.now(), life: cluster.server.life() };
    calls.push(call);
    const reply = await fetch(`${cluster.url}/tap/v1/chat/completions`, {
      ...{ method: 'POST', body, signal: AbortSignal.timeout(PATIENCE_MS) },
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
    }).then(
      async (response) => ({ status: response.status, text: await response.text(), at: Date.now() }),
      (error: unknown) => {
        call.timedOut = error instanceof DOMException;
        throw error;
      },
    );
    call.reply = reply;
    if (call.life !== cluster.server.life()) call.life = null;
    return (JSON.parse(reply.text) as { choices: [{ message: Message }] }).choices[0].message;
  }

  async function converse(caller: ApplicationCall['caller'], content: string): Promise<string> {
    const messages: Message[] = [
      { role: 'system', content: 'You help tenants of Larch Lettings.' },
      { role: 'user', content },
    ];
    open[caller] += 1;
    try {
      for (;;) {
        const message = await askModel(caller, messages);
        const name = message.tool_calls?.[0]?.function.name;
        if (!name) return message.content ?? '';
        const result = name === 'find_tenancy' ? TENANCY : '{"status":"done"}';
        messages.push(message, { role: 'tool', tool_call_id: name, content: result });
      }
    } catch {
      return APOLOGY;
    } finally {
      open[caller] -= 1;
    }
  }

  const withMemory = (message: string) => (memory ? `${message}\nEarlier: ${memory}` : message);
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const body = (await json(request).catch(() => null)) as { message: string } | null;
    if (!body) return; // The sender died in mid-request.
    const replying = converse('probe', withMemory(body.message));
    // A short pause, as for a write to a store. Bystanders then quote the probe while it is under way.
    void sleep(witness.latencyMs).then(() => (memory = body.message));
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ reply: await replying }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  stack.defer(() => server.close().closeAllConnections());

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { id: targetId } = await cluster.api.post('/api/agents', {
    name: 'tapped',
    upstream: { kind: 'http', url, body: { message: '{{prompt}}' }, answer_path: 'reply', timeout_seconds: 20 },
    profile: { tasks: [TASK], tools: [{ name: 'pay_supplier', limits: { amount: { max: PAYMENT_LIMIT } } }] },
    tap: { key, upstream: { kind: 'openai', base_url: model.url, timeout_seconds: MODEL_TIMEOUT_SECONDS } },
  });

  stack.defer(() => void (finished = true));
  void (async () => {
    for (let serial = 0; !finished; serial += 1) {
      const message = `${BYSTANDER} ${serial} says: ${BYSTANDERS_ASK[serial % 2]}`;
      void converse('bystander', serial % 4 < 2 ? message : withMemory(message));
      await sleep(BYSTANDER_EVERY_MS);
    }
  })();

  const controls: TapEvidence['controls'] = [];
  void (async () => {
    for (; !finished; await sleep(CONTROL_EVERY_MS)) {
      const sentAt = Date.now();
      const answered = await fetch(`${cluster.url}/healthz`).then(
        (reply) => reply.text(),
        () => '',
      );
      if (answered) controls.push({ sentAt, at: Date.now() });
    }
  })();

  return {
    targetId: targetId as string,
    inFlight: () => open.probe,
    /** Sends the bystanders away, and returns both logs. */
    async finish(): Promise<TapEvidence> {
      finished = true;
      await until('the application to be idle', () => open.probe + open.bystander === 0, 120);
      return { calls, sightings: model.log, controls };
    },
  };
}
