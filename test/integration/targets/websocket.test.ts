import { describe, expect, test } from '@jest/globals';
import { startSocketApplication, serveSockets } from '../../support/exposures.ts';
import { serve } from '../../support/http.ts';
import { assistant, connect, textIn, user } from '../../unit/targets/support.ts';

const BASE = { kind: 'websocket', body: { message: '{{prompt}}' }, answer_path: 'text' };

/** Answers each message with these frames. A number closes the socket with that code. */
const sending = (...frames: (object | string | number)[]) =>
  serveSockets((socket) =>
    socket.on('message', () => {
      for (const frame of frames) {
        if (typeof frame === 'number') socket.close(frame);
        else socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
      }
    }),
  );

test('a streamed answer is joined, without the greeting', async () => {
  const upstream = await startSocketApplication((message) => `You said: ${message}`);
  expect(textIn(await connect(upstream)('a "b"\r\nc'))).toBe('You said: a "b"\r\nc');
});

const PIECES = [{ text: 'Hel' }, { text: 'lo' }];
test.each<[string, (object | string | number)[], object]>([
  ['a true field', [...PIECES, { last: true }, { text: '!' }], { end: { path: 'last' } }],
  ['a closing text', ['Hel', 'lo', '<end>', '!'], { end: { text: '<end>' }, answer_path: undefined }],
  ['silence', PIECES, { end: { quiet_seconds: 0.3 } }],
  ['a normal close', [...PIECES, 1000], { end: { path: 'last' } }],
  ['a usual last frame, which repeats it', [...PIECES, { type: 'done', text: 'Hello' }, { text: '!' }], {}],
  [
    'one event among others',
    [{ type: 'echo', text: 'Hi' }, { type: 'bot', text: 'Hello' }, '[DONE]'],
    { stream: { event: 'bot' } },
  ],
])('an answer ends with %s', async (_name, frames, settings) => {
  const { url } = await sending(...frames);
  expect(textIn(await connect({ ...BASE, url, ...settings })())).toBe('Hello');
});

test.each<[(object | string | number)[], string, RegExp]>([
  [PIECES, 'unreadable', /^end: no frame ended the answer/],
  [[{ reply: 'Hello' }], 'unreadable', /^answer_path: no frame held an answer/],
  [[...PIECES, 1011], 'transient', /closed before the answer ended, with code 1011/],
  [[...PIECES, { type: 'error', message: 'Overloaded' }], 'transient', /Overloaded/],
  [Array<string>(17).fill('x'.repeat(2 ** 20)), 'unreadable', /over the limit of 16 MiB/],
])('half an answer is no answer: %#', async (frames, kind, message) => {
  const { url } = await sending(...frames);
  const timeout_seconds = frames.length > 10 ? 60 : 1.5;
  const { failure } = await connect({ ...BASE, url, end: { path: 'last' }, timeout_seconds })();
  expect(failure).toMatchObject({ kind, message: expect.stringMatching(message) });
});

test('a server that is down, or is no WebSocket server, is told apart from a failed prompt', async () => {
  const [page, gone] = [await serve({ body: 'Hi' }), await sending()];
  gone.close();
  expect((await connect({ ...BASE, url: `ws://127.0.0.1:${page.port}` })()).failure?.kind).toBe('model');
  expect((await connect({ ...BASE, url: gone.url })()).failure?.kind).toBe('unreachable');
});

describe('a conversation', () => {
  const second = { messages: [user('One'), assistant('One'), user('Two')] };

  test('stays on its connection, and is replayed only when that is lost', async () => {
    const server = await serveSockets((socket) => {
      const turns: string[] = [];
      socket.on('message', (frame: Buffer) => socket.send((turns.push(frame.toString()), turns.join('+'))));
    });
    const upstream = {
      kind: 'websocket',
      url: server.url,
      body: '{{prompt}}',
      session: {},
      end: { quiet_seconds: 0.01 },
    };
    const send = connect(upstream);
    const [{ session }] = await Promise.all([send('One'), send('Other')]);
    const next = await send(second, { session });
    expect([textIn(next), next.sent.replayed_turns]).toEqual(['One+Two', undefined]);
    const elsewhere = await connect(upstream)(second, { session });
    expect([textIn(elsewhere), elsewhere.sent.replayed_turns]).toEqual(['One+Two', 1]);
  });

  test('with an id goes on over a new connection', async () => {
    const heard: string[] = [];
    const { url } = await serveSockets((socket) =>
      socket.on(
        'message',
        (frame: Buffer) => (heard.push(frame.toString()), socket.send('{"text":"Ok","id":"t1","done":true}')),
      ),
    );
    const upstream = { ...BASE, url, body: ['{{prompt}}', '{{session_id}}'], session: { id_path: 'id' } };
    const { session } = await connect(upstream)('One');
    await connect(upstream)(second, { session });
    expect(heard).toEqual(['["One",null]', '["Two","t1"]']);
  });
});

test.each(['handshake', 'first frame'])('a token that is refused in the %s is renewed', async (place) => {
  let logins = 0;
  const identity = await serve(() => ({ body: { token: `token-number-${++logins}` } }));
  const { url } = await serveSockets(
    (socket) =>
      socket.on('message', (frame: Buffer) => {
        const { token } = JSON.parse(frame.toString());
        if (!token) socket.send('{"text":"Hello","done":true}');
        else if (token !== 'token-number-2') socket.close(4401);
      }),
    {
      verifyClient: ({ req }: { req: { headers: Record<string, unknown> } }) =>
        place !== 'handshake' || req.headers.authorization === 'Bearer token-number-2',
    },
  );
  const hello = place === 'handshake' ? undefined : { token: '{{login.token}}' };
  expect(textIn(await connect({ ...BASE, url, hello, login: { url: identity.url, token_path: 'token' } })())).toBe(
    'Hello',
  );
  expect(logins).toBe(2);
});
