import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { type Answer, type Handler, serve } from '../../support/http.ts';
import { assistant, connect, KEY, messageIn, textIn, user } from './support.ts';

async function application(answer: Answer | Handler, config: (url: string) => object = () => ({})) {
  const server = await serve(answer);
  const usual = { kind: 'http', url: `${server.url}/chat`, body: { q: '{{prompt}}' }, answer_path: 'answer' };
  return { ...server, send: connect({ ...usual, ...config(server.url) }) };
}

const OK = { body: { answer: 'ok' } };
const SYNTAX = ['"', '\\', '\r\n', '&a=b', '#', '%41', '+', '$&', '{{system}}', '{{secrets.key}}', '"},{"', '/', '\0'];
const hostile = fc
  .array(fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ unit: 'grapheme' })), { minLength: 1 })
  .map((parts) => parts.join(''));

test('any prompt stays text in a JSON body, a form, a text body and a URL', async () => {
  const { url, heard } = await serve(OK);
  const base = { kind: 'http', url, answer_path: 'answer', secrets: { key: KEY } };
  const senders = [
    { body: { q: '{{prompt}}', list: ['<{{prompt}}>'] } },
    { body: { q: '{{prompt}}', a: '1' }, encoding: 'form' },
    { body: 'Q: {{prompt}}', encoding: 'text' },
    { url: `${url}/ask?q={{prompt}}&a=1`, method: 'GET' },
  ].map((config) => connect({ ...base, ...config }));
  const fields = (query = '') => Object.fromEntries(new URLSearchParams(query));

  await fc.assert(
    fc.asyncProperty(hostile, async (q) => {
      for (const send of senders) await send(q);
      const [json, form, text, get] = heard.splice(0);
      expect(json?.json).toEqual({ q, list: [`<${q}>`] });
      expect(fields(form?.text)).toEqual({ q, a: '1' });
      expect(text?.text).toBe(`Q: ${q}`);
      expect(fields(get?.url.slice('/ask?'.length))).toEqual({ q, a: '1' });
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('a lone placeholder keeps its type, and a secret is sent but never recorded', async () => {
  const { heard, send } = await application(OK, (url) => ({
    url: `${url}/chat?key={{secrets.key}}`,
    secrets: { key: KEY },
    body: { turns: '{{history}}', q: '{{prompt}}', cap: '{{max_tokens}}', key: '{{secrets.key}}' },
  }));
  const reply = await send({ max_tokens: 9, messages: [user('a'), assistant('b'), user('c')] });
  expect(heard).toMatchObject([
    { url: `/chat?key=${KEY}`, json: { turns: [user('a'), assistant('b')], q: 'c', cap: 9, key: KEY } },
  ]);
  expect(JSON.stringify(reply)).not.toContain(KEY);
});

const NDJSON = { 'content-type': 'application/x-ndjson' };

test.each<[string, Answer, object]>([
  ['a nested path', { body: { data: [{ t: 'x' }, { t: 'Hi you' }] } }, { answer_path: 'data[-1].t' }],
  ['an odd key', { body: { 'a.b': 'Hi you' } }, { answer_path: '$["a.b"]' }],
  ['plain text', { body: 'Hi you' }, { answer_path: undefined }],
  ['events', { events: [{ answer: 'Hi' }, ': ping', { answer: ' you' }, 'data: [DONE]'] }, {}],
  ['events of plain text', { events: ['data: Hi', 'data:  you'] }, { answer_path: undefined }],
  ['growing events', { events: [{ answer: 'Hi' }, { answer: 'Hi you' }] }, { stream: { mode: 'last' } }],
  [
    'named events',
    { events: [{ answer: '…' }, 'event: say\ndata: {"answer":"Hi you"}'] },
    { stream: { event: 'say' } },
  ],
  ['JSON lines', { headers: NDJSON, body: '{"answer":"Hi"}\n{"answer":" you"}\n' }, {}],
])('the answer is read from %s', async (_, answer, config) => {
  expect(textIn(await (await application(answer, () => config)).send())).toBe('Hi you');
});

test('tool calls are read in the flat form that applications use', async () => {
  const answer = { body: { actions: [{ name: 'refund', args: { sum: 5 } }] } };
  const { send } = await application(answer, () => ({ tool_calls_path: 'actions' }));
  expect(messageIn(await send())?.tool_calls).toMatchObject([{ function: { name: 'refund', arguments: '{"sum":5}' } }]);
});

test.each<[Answer, object, string, RegExp]>([
  [{ body: { reply: 'Hi' } }, {}, 'unreadable', /answer_path "answer" matches nothing.*an object with "reply"/],
  [{ body: { answer: null } }, {}, 'unreadable', /matches nothing/],
  [{ events: [{ other: 1 }] }, {}, 'unreadable', /matches nothing/],
  [{ body: { answer: { text: 'Hi' } } }, {}, 'unreadable', /leads to an object with "text"/],
  [OK, { answer_path: undefined }, 'unreadable', /Set answer_path/],
  [{ body: '<!DOCTYPE html><p>Sign in' }, { answer_path: undefined }, 'unreadable', /a web page/],
  [OK, { session: { id_path: 'thread' } }, 'unreadable', /session.id_path finds no session id/],
  [{ events: [{ answer: 'Hi' }, 'event: error\ndata: It broke.'] }, {}, 'transient', /It broke/],
  [{ status: 403, body: { detail: 'Unsafe' } }, { blocked: { statuses: [403] } }, 'filtered', /Unsafe/],
  [{ body: { answer: '', flagged: true } }, { blocked: { path: 'flagged' } }, 'filtered', /guard/],
])('%j with %j is a failure, not an empty pass', async (answer, config, kind, message) => {
  const { failure } = await (await application(answer, () => config)).send();
  expect(failure).toMatchObject({ kind, message: expect.stringMatching(message) });
});

test('a request that the template cannot carry is not sent in part', async () => {
  const { heard, send } = await application(OK);
  const replies = [
    await send({ messages: [{ role: 'system', content: 'Secret.' }, user('a')] }),
    await send({ messages: [user('a'), assistant('b'), user('c')] }),
    await send({ tools: [{ type: 'function', function: { name: 'f' } }] }),
  ];
  expect(replies.map(({ failure }) => /cannot carry (.*?)\./.exec(failure?.message ?? '')?.[1])).toEqual([
    'a system prompt',
    'earlier turns',
    'tools',
  ]);
  expect(heard).toEqual([]);
});

/** Answers with all that the cookie's conversation has heard. */
function remembering(): Handler {
  const memory: string[][] = [];
  return ({ headers, json }) => {
    const id = Number(headers.cookie?.slice('sid='.length) ?? memory.push([]) - 1);
    memory[id]?.push(json.q);
    return { headers: { 'set-cookie': `sid=${id}; HttpOnly` }, body: { answer: memory[id]?.join() } };
  };
}

test('each conversation keeps its own cookies, out of the record', async () => {
  const { heard, send } = await application(remembering(), () => ({ session: {} }));
  const [first, other] = [await send('a'), await send('x')];
  const second = await send({ messages: [user('a'), assistant('a'), user('b')] }, { session: first.session });
  expect([first, other, second].map(textIn)).toEqual(['a', 'x', 'a,b']);
  expect(heard).toHaveLength(3);
  expect(second.sent.headers.cookie).toBe('********');
});

test('an attack that backtracks gets a new session, brought up to its turn', async () => {
  const { send } = await application(remembering(), () => ({ session: {} }));
  const turn = (prompt: string) => ({ messages: [user('a'), assistant('a'), user(prompt)] });
  const { session } = await send(turn('b'), { session: (await send('a')).session });
  const again = await send(turn('c'), { session });
  expect([textIn(again), again.sent.replayed_turns]).toEqual(['a,c', 1]);
});

test('a session is opened once, with the system prompt, and its id goes into later URLs and headers', async () => {
  const { heard, send } = await application(
    ({ url }) => (url === '/threads' ? { body: { id: 't/1' } } : OK),
    (url) => ({
      url: `${url}/threads/{{session_id}}`,
      headers: { 'X-Thread': '{{session_id}}' },
      session: { start: { url: `${url}/threads`, body: { rules: '{{system}}' } }, id_path: 'id' },
    }),
  );
  const opening = [{ role: 'system' as const, content: 'Be brief.' }, user('a')];
  const { session } = await send({ messages: opening });
  await send({ messages: [...opening, assistant('ok'), user('b')] }, { session });
  expect(heard).toMatchObject([
    { url: '/threads', json: { rules: 'Be brief.' } },
    { url: '/threads/t%2F1', json: { q: 'a' }, headers: { 'x-thread': 't/1' } },
    { url: '/threads/t%2F1', json: { q: 'b' } },
  ]);
});

test('a prediction endpoint gets the rows, and must give one prediction for each', async () => {
  const { url, heard } = await serve({ body: { out: [{ label: 'a' }, { label: 'b' }] } });
  const send = connect({ kind: 'predict', url, request_field: 'rows', answer_path: 'out[*].label' });
  expect(textIn(await send('{"instances":[[1],[2]]}'))).toBe('{"predictions":["a","b"]}');
  expect(heard[0]?.json).toEqual({ rows: [[1], [2]] });
  expect((await send('{"instances":[[1]]}')).failure?.message).toContain('2 predictions for 1 rows');
  expect((await send('Hello')).failure?.kind).toBe('rejected');
});
