import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parse } from '../../../domain/common/errors.ts';
import { chooseModels } from '../../../domain/evaluation/models.ts';
import { keepSecrets, maskUpstream } from '../../../domain/targets/upstream.ts';
import { MASK } from '../../../domain/targets/connection.ts';
import { createMasker } from '../../../targets/masking.ts';
import { maskStream } from '../../../targets/stream-masking.ts';
import type { Json } from '../../support/api.ts';
import { serve } from '../../support/http.ts';
import { chatReply, connect, KEY, textIn } from './support.ts';
import { upstreamSchema } from '../../../targets/upstream.ts';

const chunkWith = (delta: object, more: object = {}) => ({ choices: [{ index: 0, delta, ...more }] });
const call = (index: number, text: string) => ({ tool_calls: [{ index, function: { arguments: text } }] });

function maskedStream() {
  const relayed: Json[] = [];
  const masker = createMasker([KEY]);
  const relay = async (chunk: object) => void relayed.push(chunk);
  return { relayed, ...maskStream(relay, () => masker) };
}

test('a streamed text is masked as the whole one is, wherever it is cut and whatever comes between', async () => {
  const words = fc.array(fc.constantFrom(KEY, KEY.slice(0, 9), 'sk', 's', ' and '), { maxLength: 8 });
  const lengths = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const property = fc.asyncProperty(words, lengths, async (parts, cuts) => {
    const [text, stream] = [parts.join(''), maskedStream()];
    for (let start = 0, end = 0; start < text.length; start = end) {
      const piece = text.slice(start, (end += cuts[start % cuts.length]!));
      for (const delta of [{ content: piece }, call(0, piece), { reasoning: piece }, call(1, piece)]) {
        await stream.push(chunkWith(delta));
      }
    }
    await stream.flush();
    const deltas = stream.relayed.map(({ choices }) => choices[0].delta);
    const argumentsAt = (index: number) => (delta: Json) =>
      delta.tool_calls?.[0].index === index ? delta.tool_calls[0].function.arguments : '';
    for (const read of [(d: Json) => d.content, (d: Json) => d.reasoning, argumentsAt(0), argumentsAt(1)]) {
      expect(deltas.map(read).join('')).toBe(text.replaceAll(KEY, MASK));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a chunk waits only while it could be the start of the key', async () => {
  const { relayed, push } = maskedStream();
  const chunks = ['Hello', ' ask', ' me.'].map((content) => chunkWith({ content }));
  const counts = [];
  for (const chunk of chunks) counts.push(await push(chunk).then(() => relayed.length));
  expect([counts, relayed]).toEqual([[1, 1, 3], chunks]);
});

test('the key is in neither the chunks nor the logprobs of a streamed or a plain answer', async () => {
  const tokens = KEY.match(/.{1,5}/g)!;
  const logprobs = (spelled: string[]) => ({ content: spelled.map((token) => ({ token })) });
  const pieces = tokens.map((content) => chunkWith({ content }, { logprobs: logprobs([content]) }));
  const { body } = chatReply({ content: KEY, annotations: [{ note: KEY }] });
  const server = await serve(({ json }) =>
    json.stream
      ? { events: [...pieces, chunkWith({}, { finish_reason: 'stop' })] }
      : { body: { ...body, debug: KEY, choices: [{ ...body.choices[0], logprobs: logprobs(tokens) }] } },
  );
  const ask = connect({ kind: 'openai', base_url: server.url, api_key: KEY });
  const relayed: object[] = [];
  const replies = [await ask('Hi'), await ask('Hi', { onChunk: async (chunk) => void relayed.push(chunk) })];
  expect([replies.map(textIn), relayed.length]).toEqual([[MASK, MASK], tokens.length + 1]);
  expect(JSON.stringify([relayed, replies.map(({ completion }) => completion)])).not.toContain(tokens[2]);
});

test("an application's secret headers are filled in, and recorded masked", async () => {
  const server = await serve({ body: 'Hello' });
  const { sent } = await connect({
    kind: 'http',
    url: server.url,
    body: { text: '{{prompt}}', id: '{{session_id}}' },
    secrets: { token: KEY },
    secret_headers: { Authorization: 'Token {{secrets.token}}', 'X-Session': 's-{{session_id}}' },
  })();
  const { headers, json } = server.heard[0]!;
  expect(headers).toMatchObject({ authorization: `Token ${KEY}`, 'x-session': `s-${json.id}` });
  expect(sent.headers).toMatchObject({ authorization: MASK, 'x-session': MASK });
});

const MODEL = { kind: 'openai', base_url: 'https://model.example/v1' };
const APPLICATION = { kind: 'http', url: 'https://app.example/', body: { text: '{{prompt}}' } };

test.each([
  [{ ...APPLICATION, secret_headers: { 'X-Key': '{{secrets.missing}}' } }, /secret_headers: placeholder: unknown/],
  [{ ...MODEL, secret_headers: { 'X-Key': '{{session_id}}' } }, /secret_headers: .* only when the kind is http/],
  [{ ...MODEL, api_key: `${MASK}${KEY}` }, /api_key: is masked/],
  [{ ...MODEL, secret_headers: { 'X-Key': `${KEY}${MASK}` } }, /X-Key: is masked/],
])('a secret that would be sent wrong is refused: %j', (upstream, message) => {
  expect(() => parse(upstreamSchema, upstream)).toThrow(message);
});

test('an emptied secret header is removed', () => {
  const stored = parse(upstreamSchema, { ...MODEL, secret_headers: { A: 'one', B: 'two' } });
  expect(keepSecrets({ ...MODEL, secret_headers: { A: MASK, B: '' } }, stored)).toEqual({
    ...MODEL,
    secret_headers: { A: 'one' },
  });
});

test("a benchmark's shared key goes only to the host that it was given for", () => {
  const models = [{ model_id: 'a' }, { model_id: 'b', base_url: 'https://other.example/v1' }];
  const keys = (entries: object[], template: object = {}) =>
    chooseModels({ model: { provider: 'openai', api_key: KEY, ...template }, models: entries }, true).map(
      ({ api_key }) => api_key,
    );
  expect(keys(models)).toEqual([KEY, undefined]);
  expect(keys([models[1]!, models[1]!])).toEqual([KEY, KEY]);
  expect(keys([models[1]!], { base_url: 'https://first.example/v1' })).toEqual([undefined]);
});

test('a short key is masked in an answer, unless it is an ordinary word', () => {
  const masked = (key: string) => createMasker([key]).answer(`It is ${key}.`) !== `It is ${key}.`;
  expect(['sk-1234', 'hunter22', 'anything', 'not-needed'].map(masked)).toEqual([true, true, false, false]);
});

test('a credential among the plain headers is refused, and masked where it is already stored', () => {
  const upstream = (headers: Record<string, string>) => ({
    kind: 'openai' as const,
    base_url: 'https://llm.example/v1',
    headers,
  });
  for (const name of ['X-Auth-Token', 'Ocp-Apim-Subscription-Key', 'client_secret']) {
    expect(() => parse(upstreamSchema, upstream({ [name]: 'abc' }))).toThrow('put it in secret_headers');
    expect(maskUpstream(upstream({ [name]: 'abc' }))).toMatchObject({ headers: { [name]: MASK } });
  }
  const plain = upstream({ 'X-Tenant': 'a', 'Idempotency-Key': 'b', 'X-Max-Tokens': '5' });
  expect(maskUpstream(parse(upstreamSchema, plain))).toEqual(plain);
});
