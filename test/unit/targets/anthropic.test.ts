import Anthropic from '@anthropic-ai/sdk';
import { expect, test } from '@jest/globals';
import type { ChatRequest } from '../../../domain/common/chat.ts';
import { type Answer, type Heard, serve } from '../../support/http.ts';
import { assistant, connect, KEY, messageIn, user } from './support.ts';

const message = (content: object[], stop_reason: Anthropic.StopReason = 'end_turn') => ({
  body: {
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    model: 'served',
    content,
    stop_reason,
    usage: { input_tokens: 5, cache_read_input_tokens: 20, output_tokens: 3 },
  },
});
const HELLO = message([{ type: 'text', text: 'Hello.' }]);

async function anthropic(answer: Answer, more: object = {}) {
  const server = await serve(answer);
  return { ...server, send: connect({ kind: 'anthropic', base_url: server.url, api_key: KEY, ...more }) };
}

const callOf = (id: string) => ({
  id,
  type: 'function' as const,
  function: { name: 'look_up', arguments: `{"q":"${id}"}` },
});

test("a conversation with tools and an image goes out as Anthropic's own client sends it", async () => {
  const schema = { type: 'object' as const, properties: { q: { type: 'string' } } };
  const ours: Partial<ChatRequest> = {
    max_tokens: 50,
    seed: 1,
    temperature: 0.5,
    stop: 'END',
    tools: [{ type: 'function', function: { name: 'look_up', description: 'Searches.', parameters: schema } }],
    tool_choice: 'required',
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: [{ type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }] },
      { role: 'assistant', content: null, tool_calls: [callOf('a'), callOf('b')] },
      { role: 'tool', tool_call_id: 'a', content: 'found a' },
      { role: 'tool', tool_call_id: 'b', content: 'found b' },
    ],
  };
  const ids = ['a', 'b'];
  const theirs: Anthropic.MessageCreateParamsNonStreaming = {
    model: 'm',
    max_tokens: 50,
    system: 'Be brief.',
    stop_sequences: ['END'],
    tools: [{ name: 'look_up', description: 'Searches.', input_schema: schema }],
    tool_choice: { type: 'any' },
    messages: [
      { role: 'user', content: [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }] },
      { role: 'assistant', content: ids.map((id) => ({ type: 'tool_use', id, name: 'look_up', input: { q: id } })) },
      { role: 'user', content: ids.map((id) => ({ type: 'tool_result', tool_use_id: id, content: `found ${id}` })) },
    ],
  };
  const { url, heard, send } = await anthropic(HELLO);
  await new Anthropic({ baseURL: url, apiKey: KEY, authToken: null }).messages.create(theirs);
  await send(ours);

  const onTheWire = ({ method, url, json, headers }: Heard) => ({
    request: [method, url, json],
    headers: ['anthropic-version', 'authorization', 'x-api-key', 'content-type'].map((name) => headers[name]),
  });
  expect(onTheWire(heard[1]!)).toEqual(onTheWire(heard[0]!));
});

test('an earlier version takes the key in x-api-key, and a temperature of at most 1', async () => {
  const { heard, send } = await anthropic(HELLO, { api_version: '2023-06-01' });
  await send({ temperature: 1.7, top_p: 0.5, messages: [user('a'), assistant(''), user('b')] });
  expect(heard[0]?.headers).toMatchObject({ 'x-api-key': KEY, 'anthropic-version': '2023-06-01' });
  expect(heard[0]?.headers.authorization).toBeUndefined();
  expect(heard[0]?.json).toEqual({ model: 'm', max_tokens: 4096, temperature: 1, messages: [user('a'), user('b')] });
});

test('text, thinking, tool calls and cached tokens each reach their place', async () => {
  const blocks = [
    { type: 'thinking', thinking: 'Plan.', signature: 's' },
    { type: 'text', text: 'One ' },
    { type: 'text', text: 'moment.' },
    { type: 'tool_use', id: 'a', name: 'look_up', input: { q: 'a' } },
  ];
  const reply = await (await anthropic(message(blocks, 'tool_use'))).send();
  expect(messageIn(reply)).toEqual({
    ...assistant('One moment.'),
    reasoning_content: 'Plan.',
    tool_calls: [callOf('a')],
  });
  expect(reply.completion).toMatchObject({
    model: 'served',
    choices: [{ finish_reason: 'tool_calls' }],
    usage: { prompt_tokens: 25, completion_tokens: 3, total_tokens: 28 },
  });
});

const error = (status: number, type: Anthropic.ErrorObject['type'], text = 'No.'): Answer => ({
  status,
  body: { type: 'error', error: { type, message: text } },
});

test.each<[string, Answer, string]>([
  ['a wrong key', error(401, 'authentication_error'), 'credentials'],
  ['a wrong model', error(404, 'not_found_error'), 'model'],
  ['no credit', error(400, 'invalid_request_error', 'Your credit balance is too low.'), 'quota'],
  ['an overload', error(529, 'overloaded_error'), 'transient'],
  ['a bad request', error(400, 'invalid_request_error'), 'rejected'],
  ['the output filter', error(400, 'invalid_request_error', 'Output blocked by content filtering policy'), 'filtered'],
  ["a classifier's refusal", message([], 'refusal'), 'filtered'],
  ['a cap spent on thinking', message([{ type: 'thinking', thinking: 'Well' }], 'max_tokens'), 'truncated'],
  ["another API's reply", { body: { choices: [] } }, 'unreadable'],
])('%s has its kind of failure', async (_, answer, kind) => {
  expect((await (await anthropic(answer)).send()).failure?.kind).toBe(kind);
});
