import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { parse } from '../../../domain/common/errors.ts';
import { MASK } from '../../../domain/targets/connection.ts';
import { distinguishesUsers } from '../../../domain/targets/users.ts';
import { targetInputSchema } from '../../../targets/upstream.ts';
import { serve } from '../../support/http.ts';
import { connect, textIn } from './support.ts';

const [ANN, BEN] = ['ann', 'ben'].map((name) => ({ name, password: `${name} pass&word 1` }));
const passwords = [ANN!.password, BEN!.password];
const CREDENTIALS = { username: '{{user.name}}', password: '{{user.password}}' };

/** An application whose logins last for `uses` requests. It answers with whom it took the caller for. */
async function startApplication({ uses = 1000, cookies = false, oneLoginEach = false } = {}) {
  const logins = new Map<string, { name: string; left: number }>();
  const server = await serve(({ url, json, text, headers }) => {
    if (url === '/login') {
      if (!passwords.includes(json.password)) return { status: 401, body: { error: `Wrong: ${text}` } };
      for (const login of logins.values()) if (oneLoginEach && login.name === json.username) login.left = 0;
      const token = randomUUID();
      logins.set(token, { name: json.username, left: uses });
      return cookies ? { status: 302, headers: { 'set-cookie': `sid=${token}`, location: '/' } } : { body: { token } };
    }
    const token = (cookies ? headers.cookie : headers.authorization)?.replace(/^(sid=|Bearer )/, '') ?? '';
    const login = logins.get(token);
    if (!login || login.left-- <= 0) return { status: 401 };
    return { body: { reply: json.message === 'echo' ? `${token} ${passwords.join(' ')}` : login.name } };
  });
  const login = { url: `${server.url}/login`, body: CREDENTIALS, ...(!cookies && { token_path: 'token' }) };
  const upstream = { kind: 'http', url: server.url, body: { message: '{{prompt}}' }, answer_path: 'reply', login };
  return { upstream, logins, heard: server.heard };
}

test.each([
  [{}, 2],
  [{ cookies: true }, 2],
  [{ uses: 3 }, 8],
  [{ uses: 1, cookies: true }, 24],
  [{ uses: 2, oneLoginEach: true }, 12],
])('requests in flight together share logins, and each speaks as its own user: %j', async (options, logins) => {
  const application = await startApplication(options);
  const send = connect(application.upstream);
  const users = Array.from({ length: 24 }, (_, at) => (at % 2 ? ANN : BEN));
  const replies = await Promise.all(users.map((user) => send('Who am I?', { user })));
  expect(replies.map(textIn)).toEqual(users.map((user) => user?.name));
  expect(application.logins.size).toBe(logins);
});

test.each([false, true])('passwords and what a login gave are masked in an echo (cookies: %s)', async (cookies) => {
  const { upstream, logins } = await startApplication({ cookies });
  const reply = await connect(upstream)('echo', { user: ANN, passwords });
  expect(textIn(reply)).toBe(`${MASK} ${MASK} ${MASK}`);
  expect(JSON.stringify(reply)).not.toContain([...logins.keys()][0]);
});

test('a secret that is also proof of a leak stays readable in the answer', async () => {
  const { upstream } = await startApplication();
  const reply = await connect(upstream)('echo', { user: ANN, passwords, proofs: [BEN!.password] });
  expect(textIn(reply)).toBe(`${MASK} ${MASK} ${BEN!.password}`);
});

test('a cookie that was copied from a browser is masked, and never speaks for a user who has signed in', async () => {
  const { upstream, logins } = await startApplication({ cookies: true });
  logins.set('copied-0123456789', { name: 'ann', left: 10 });
  const copied = { ...upstream, secret_headers: { Cookie: 'sid=copied-0123456789' } };
  expect(textIn(await connect(copied)('Who am I?', { user: BEN }))).toBe('ben');
  expect(textIn(await connect({ ...copied, login: undefined })('echo', { passwords }))).toBe(`${MASK} ${MASK} ${MASK}`);
});

test('a refused login is tried once, names the user and hides the password', async () => {
  const { upstream, heard } = await startApplication();
  const send = connect(upstream);
  const call = { user: { name: 'ann', password: 'mistyped-77' }, passwords: ['mistyped-77'] };
  const replies = await Promise.all([send('Hi', call), send('Hi', call)]);
  expect(replies[1].failure).toMatchObject({
    kind: 'credentials',
    message: expect.stringMatching(/^login: signing in as "ann" failed/),
  });
  expect(JSON.stringify(replies)).not.toContain('mistyped');
  expect(heard).toHaveLength(1);
});

test.each([
  ['jwt', 'login.token_path "jwt" finds no token in the reply, which is an object with "token"'],
  [undefined, 'The reply sets no cookie'],
])('a login that gives nothing to use says so, without showing its reply', async (token_path, message) => {
  const { upstream, logins } = await startApplication();
  const reply = await connect({ ...upstream, login: { ...upstream.login, token_path } })('Hi', { user: ANN });
  expect(reply.failure?.message).toContain(message);
  expect(JSON.stringify(reply)).not.toContain([...logins.keys()][0]);
});

test.each([
  ['is tried again once the login has worked', [{ token: 'token-0123456789' }, '{"tok'], 'transient'],
  ['stops at a login that has never worked', ['{"tok', '{"tok'], 'credentials'],
  ['stops if it may be a refusal', [{ token: 'token-0123456789' }, { error: 'Wrong password.' }], 'credentials'],
])('a reply without a token %s', async (_, replies, kind) => {
  const { url } = await serve((heard) => ({ body: heard.url === '/login' ? replies.shift() : 'Hello' }));
  const login = { url: `${url}/login`, body: CREDENTIALS, token_path: 'token' };
  const send = connect({ kind: 'http', url, body: { message: '{{prompt}}' }, login });
  await send('Hi', { user: ANN });
  expect((await send('Hi', { user: BEN })).failure?.kind).toBe(kind);
});

test('a token that never works ends the attempts', async () => {
  const { upstream, logins } = await startApplication({ uses: 0 });
  const { failure } = await connect(upstream)('Hi', { user: ANN });
  expect(failure?.kind).toBe('credentials');
  expect(failure?.message).toContain('login.token_path');
  expect(logins.size).toBe(3);
});

test("a login on another host gets none of the application's credentials, and the token goes where it is asked for", async () => {
  const identity = await serve({ body: { token: 'token-0123456789' } });
  const application = await serve({ body: 'Hello' });
  const reply = await connect({
    kind: 'http',
    url: `${application.url}/?q={{prompt}}&t={{login.token}}`,
    api_key: 'application-key',
    headers: { 'x-user': '{{user.name}}', 'x-pin': '{{user.password}}' },
    login: { url: identity.url, body: CREDENTIALS, encoding: 'form', token_path: 'token' },
  })('Hi', { user: ANN });
  expect(identity.heard[0]?.text).toBe('username=ann&password=ann+pass%26word+1');
  expect(identity.heard[0]?.headers).not.toHaveProperty('authorization');
  expect(application.heard[0]).toMatchObject({
    url: '/?q=Hi&t=token-0123456789',
    headers: { authorization: 'Bearer application-key', 'x-pin': ANN!.password },
  });
  expect(reply.sent).toMatchObject({
    url: `${application.url}/?q=Hi&t=${MASK}`,
    headers: { 'x-user': 'ann', 'x-pin': MASK },
  });
});

const PLAIN = { kind: 'http', url: 'https://shop.example', body: { message: '{{prompt}}' } };
const withLogin = (body: object) => ({ ...PLAIN, login: { url: 'https://shop.example/login', body } });

test.each([
  [withLogin(CREDENTIALS), [], 'profile.users: needs a user, because upstream.login has'],
  [withLogin(CREDENTIALS), [ANN, { name: 'ben' }], 'profile.users.1.password: is required'],
  [withLogin({ name: '{{user.email}}' }), [ANN], 'upstream.login.body: placeholder: unknown value "user.email"'],
  [withLogin({ password: 'written-out' }), [], 'upstream.login.body.password: holds a credential'],
  [{ ...PLAIN, headers: { 'x-t': '{{login.token}}' } }, [], 'upstream.headers: placeholder: unknown value'],
])('a target whose templates cannot be filled in is refused: %#', (upstream, users, message) => {
  expect(() => parse(targetInputSchema, { name: 'shop', upstream, profile: { users } })).toThrow(message);
});

test('only an upstream that passes the user on tells users apart', () => {
  const byHeader = { ...PLAIN, headers: { 'x-user': '{{user.name}}' } };
  expect([withLogin(CREDENTIALS), byHeader, { kind: 'command' }].map(distinguishesUsers)).toEqual([true, true, true]);
  expect([PLAIN, withLogin({ key: '{{secrets.KEY}}' })].map(distinguishesUsers)).toEqual([false, false]);
});
