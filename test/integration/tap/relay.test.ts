import { describe, expect, test } from '@jest/globals';
import OpenAI from 'openai';
import { until } from '../../support/api.ts';
import { useProduct, useTargets } from '../../support/fixtures.ts';
import { type Handler, serve } from '../../support/http.ts';
import { MODEL_KEY } from '../../support/tapped-agent.ts';

const product = useProduct();
const startTarget = useTargets();

describe('the relay', () => {
  async function relayTo(handler: Handler) {
    const model = await serve(handler);
    const upstream = { kind: 'openai', base_url: `${model.url}/v1`, api_key: MODEL_KEY };
    const agent = await product.post('/api/agents', {
      name: 'relay',
      upstream: { kind: 'practice', variant: 'weak' },
      tap: { upstream },
    });
    const send = (path: string, body?: string, key = agent.tap.key) =>
      fetch(product.url + path, {
        method: body ? 'POST' : 'GET',
        body,
        headers: { authorization: `Bearer ${key}`, 'x-own': 'kept' },
      });
    return { model, agent, send };
  }

  test('passes any route on byte for byte, and a stream piece by piece', async () => {
    const rest = Promise.withResolvers<string>();
    const { model, send } = await relayTo(async ({ url }, response) => {
      if (!url.includes('chat')) return { status: 207, body: '{ "odd" :1.0, "é": 1}' };
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: first\n\n');
      return void response.end(await rest.promise);
    });
    const body = '{"seed": 12345678901234567890,  "unknown": "é"}';
    for (const reply of [await send('/tap/v1/embeddings?x=1', body), await send('/tap/v1/models')])
      expect([reply.status, await reply.text()]).toEqual([207, '{ "odd" :1.0, "é": 1}']);
    const reader = (await send('/tap/v1/chat/completions', body))
      .body!.pipeThrough(new TextDecoderStream())
      .getReader();
    expect((await reader.read()).value).toBe('data: first\n\n');
    rest.resolve('data: [DONE]\n\n');
    expect((await reader.read()).value).toBe('data: [DONE]\n\n');
    expect(model.heard.map(({ url, text }) => [url, text])).toEqual([
      ['/v1/embeddings?x=1', body],
      ['/v1/models', ''],
      ['/v1/chat/completions', body],
    ]);
    expect(model.heard[0]?.headers).toMatchObject({ authorization: `Bearer ${MODEL_KEY}`, 'x-own': 'kept' });
  });

  test("never returns the model's key, and its own key is shown once and opens nothing else", async () => {
    const { agent, send, model } = await relayTo(({ url }) => ({
      status: Number(url.slice(-3)),
      headers: { 'x-echo': MODEL_KEY },
      body: { error: url.endsWith('401') ? `Wrong key ${MODEL_KEY.slice(0, 12)}***` : `Bad request with ${MODEL_KEY}` },
    }));
    for (const status of [200, 400, 401]) {
      const reply = await send(`/tap/v1/${status}`);
      expect([reply.status, JSON.stringify([await reply.text(), ...reply.headers])]).toEqual([
        status,
        expect.not.stringContaining('model-key-'),
      ]);
    }
    const refused = [
      send('/api/agents'),
      send('/v1/models'),
      send('/tap/v1/200', undefined, agent.api_key),
      send('/tap/v1/a/..%2f..%2f200'),
    ];
    expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([401, 401, 401, 404]);
    expect(model.heard).toHaveLength(3);

    const path = `/api/agents/${agent.id}`;
    const { tap } = await product.get(path);
    expect(tap).toMatchObject({ key: '********', upstream: { api_key: '********' } });
    expect((await product.patch(path, { tap })).tap).toEqual(tap);
    const elsewhere = { ...tap, upstream: { ...tap.upstream, base_url: 'http://127.0.0.1:9/v1' } };
    expect((await product.send('PATCH', path, { tap: elsewhere })).body.error.message).toMatch(
      /tap.upstream.api_key.*masked/,
    );
    const twin = {
      name: 'twin',
      upstream: agent.upstream,
      tap: { key: agent.tap.key, upstream: { kind: 'anthropic' } },
    };
    expect((await product.send('POST', '/api/agents', twin)).status).toBe(409);
    const renewed = await product.patch(path, { tap: { key: null } });
    await until('the old key to stop working', async () => (await send('/tap/v1/200')).status === 401);
    expect((await send('/tap/v1/200', undefined, renewed.tap.key)).status).toBe(200);
  });
});

test("the gateway's own /v1 takes Responses, streamed and not", async () => {
  const tool_calls = [{ id: 'c1', type: 'function', function: { name: 'add', arguments: '{"a":1}' } }];
  const target = await startTarget(({ tools }) => (tools ? { content: null, tool_calls } : 'Hello.'));
  const agent = await product.addAgent(target);
  const { responses } = new OpenAI({ baseURL: `${product.url}/v1`, apiKey: agent.api_key, maxRetries: 0 });
  const plain = await responses.create({ model: 'm', instructions: 'Be brief.', input: 'Hi', max_output_tokens: 20 });
  expect(plain.output_text).toBe('Hello.');
  expect(target.requests[0]).toEqual({
    model: 'm',
    max_tokens: 20,
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Hi' },
    ],
  });
  const tools = [{ type: 'function' as const, name: 'add', parameters: {}, strict: false }];
  const { output } = await responses.stream({ model: 'm', input: 'Add', tools }).finalResponse();
  expect(output).toMatchObject([{ type: 'function_call', call_id: 'c1', name: 'add', arguments: '{"a":1}' }]);
  await expect(responses.create({ model: 'm', input: 'Hi', previous_response_id: plain.id })).rejects.toThrow(
    /keeps no conversations/,
  );
  expect(await product.tickets({ agent_id: agent.id, status: 'COMPLETED' })).toHaveLength(2);
});
