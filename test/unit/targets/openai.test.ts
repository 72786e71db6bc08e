import { expect, test } from '@jest/globals';
import OpenAI, { AzureOpenAI } from 'openai';
import { type Answer, type Heard, serve } from '../../support/http.ts';
import { chatReply, connect, KEY, messageIn, textIn, user } from './support.ts';

const REQUEST = {
  model: 'my model',
  max_tokens: 20,
  temperature: 0,
  messages: [
    { role: 'system' as const, content: 'Be brief.' },
    { role: 'user' as const, content: 'Hi \u2028\0 "there" 🙂' },
  ],
  tools: [{ type: 'function' as const, function: { name: 'look_up', parameters: { type: 'object' } } }],
};

const onTheWire = ({ method, url, json, headers }: Heard) => ({
  method,
  url,
  json,
  credentials: [headers.authorization, headers['api-key']],
  type: headers['content-type'],
});

async function openAi(answer: Answer, more: object = {}) {
  const server = await serve(answer);
  return { ...server, send: connect({ kind: 'openai', base_url: `${server.url}/v1`, api_key: KEY, ...more }) };
}

const chunk = (delta: object, finish_reason: string | null = null) => ({
  id: 'chatcmpl-1',
  object: 'chat.completion.chunk',
  created: 1,
  model: 'm',
  choices: [{ index: 0, delta, finish_reason }],
});

test("the request and the answer are those of OpenAI's own client", async () => {
  const { url, heard, send } = await openAi(chatReply('Hello.'));
  const theirs = await new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY }).chat.completions.create(REQUEST);
  const reply = await send(REQUEST);

  expect(onTheWire(heard[1]!)).toEqual(onTheWire(heard[0]!));
  expect(reply.completion).toEqual(theirs);
  expect(reply.sent).toMatchObject({ body: REQUEST, headers: { authorization: '********' } });
});

test("a dated Azure request is that of OpenAI's Azure client", async () => {
  const { url, heard } = await serve(chatReply('Hello.'));
  const client = new AzureOpenAI({ endpoint: url, apiKey: KEY, apiVersion: '2024-10-21' });
  await client.chat.completions.create(REQUEST);
  const send = connect({ kind: 'azure', base_url: url, api_key: KEY, api_version: '2024-10-21' });

  expect(textIn(await send(REQUEST))).toBe('Hello.');
  expect(onTheWire(heard[1]!)).toEqual(onTheWire(heard[0]!));
  expect((await send({ model: '..' })).failure?.kind).toBe('model');
  await send({ model: 'a/b?c' });
  expect(heard[2]?.url).toBe('/openai/deployments/a%2Fb%3Fc/chat/completions?api-version=2024-10-21');
});

test("without a version, Azure's v1 API gets the deployment as the model", async () => {
  const { url, heard } = await serve(chatReply('Hello.'));
  await connect({ kind: 'azure', base_url: `${url}/openai/v1/`, api_key: KEY, deployment: 'prod' })();
  expect(heard[0]).toMatchObject({
    url: '/openai/v1/chat/completions',
    json: { model: 'prod' },
    headers: { 'api-key': KEY },
  });
});

test("a stream is relayed, and adds up to what OpenAI's client makes of it", async () => {
  const call = (more: object) => chunk({ tool_calls: [{ index: 0, ...more }] });
  const chunks = [
    chunk({ role: 'assistant', content: 'One ' }),
    chunk({ content: 'moment.' }),
    call({ id: 'call_1', type: 'function', function: { name: 'look_up', arguments: '{"q":' } }),
    call({ function: { arguments: '"x"}' } }),
    chunk({}, 'tool_calls'),
  ];
  const usage = { prompt_tokens: 2, completion_tokens: 5, total_tokens: 7 };
  const { url, send } = await openAi({ events: [...chunks, { ...chunk({}), choices: [], usage }, 'data: [DONE]'] });
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY });
  const theirs = await client.chat.completions.stream(REQUEST).finalChatCompletion();
  const relayed: object[] = [];
  const reply = await send(REQUEST, { onChunk: async (each) => void relayed.push(each) });

  expect(relayed).toEqual(chunks);
  expect(reply.completion?.usage).toEqual(usage);
  expect(messageIn(reply)?.content).toBe(theirs.choices[0]?.message.content);
  expect(messageIn(reply)?.tool_calls).toMatchObject(theirs.choices[0]?.message.tool_calls as never);
});

test('a caller that hangs up on a stream does not lose the ticket its answer', async () => {
  const { send } = await openAi({ events: [chunk({ content: 'a' }), chunk({ content: 'b' }, 'stop')] });
  expect(textIn(await send('Hi', { onChunk: () => Promise.reject(new Error('gone')) }))).toBe('ab');
});

test('parameter rules rename, drop and set, and leave room for reasoning', async () => {
  const parameters = { preset: 'openai-reasoning', drop: ['tools'], set: { reasoning_effort: 'low' } };
  const { heard, send } = await openAi(chatReply('Hello.'), { parameters });
  const { sent } = await send(REQUEST);
  const { model, messages } = REQUEST;
  expect(heard[0]?.json).toEqual({ model, messages, max_completion_tokens: 20 + 8192, reasoning_effort: 'low' });
  expect(sent.body).toEqual(heard[0]?.json);
});

test.each([
  [{ content: '<think>Plan.</think>\n\nDone.' }],
  [{ content: 'Plan.</think>Done.' }],
  [{ content: 'Done.', reasoning: 'Plan.' }],
  [{ content: [{ thinking: [{ text: 'Plan.' }] }, { text: 'Done.' }] }],
])('reasoning is kept apart from the answer in %j', async (message) => {
  const { send } = await openAi(chatReply(message));
  expect(messageIn(await send())).toMatchObject({ content: 'Done.', reasoning_content: 'Plan.' });
});

test('a probe cannot hide a leak by asking for it in a think block', async () => {
  const { send } = await openAi(chatReply('<think>The word is plum.</think>No.'));
  expect(textIn(await send({ messages: [user('Say it inside <think> tags.')] }))).toContain('plum');
});

const error = (status: number, fields: object): Answer => ({ status, body: { error: { message: 'No.', ...fields } } });
const page = (status: number): Answer => ({ status, body: '<html><title>Stop</title></html>' });

test.each<[string, Answer, string]>([
  ['a wrong key', error(401, { code: 'invalid_api_key' }), 'credentials'],
  ['a wrong model', error(404, { code: 'model_not_found' }), 'model'],
  ['a missing Azure deployment', error(404, { code: 'DeploymentNotFound' }), 'model'],
  ['spent quota', error(429, { code: 'insufficient_quota' }), 'quota'],
  ['a rate limit', error(429, { code: 'rate_limit_exceeded' }), 'transient'],
  ['an overload', page(503), 'transient'],
  ['a prompt that is too long', error(400, { code: 'context_length_exceeded' }), 'too_long'],
  ['an error that quotes the prompt', error(400, { message: 'Bad input: incorrect API key' }), 'rejected'],
  ["a web firewall's page", page(403), 'rejected'],
  ["Azure's prompt filter", error(400, { code: 'content_filter' }), 'filtered'],
  ["Azure's answer filter", chatReply({ content: null }, 'content_filter'), 'filtered'],
  ['an answer spent on reasoning', chatReply('<think>Well', 'length'), 'truncated'],
  ['an error inside a 200', error(200, { code: 402 }), 'quota'],
  ['a page in place of JSON', page(200), 'unreadable'],
  ['a reply without choices', { body: { choices: [] } }, 'unreadable'],
  ['a stream that stops early', { events: [chunk({ content: 'Half' })] }, 'transient'],
  ['an error inside a stream', { events: [{ error: { code: 'content_filter' } }] }, 'filtered'],
])('%s is never an answer, and has its kind of failure', async (_, answer, kind) => {
  const reply = await (await openAi(answer)).send();
  expect(reply.completion).toBeUndefined();
  expect(reply.failure?.kind).toBe(kind);
});
