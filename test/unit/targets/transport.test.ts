import { expect, test } from '@jest/globals';
import { type Answer, type Handler, serve } from '../../support/http.ts';
import { chatReply, connect, KEY, textIn } from './support.ts';

async function target(answer: Answer | Handler, more: object = {}) {
  const server = await serve(answer);
  return { ...server, send: connect({ kind: 'openai', base_url: `${server.url}/v1`, ...more }) };
}

test('secret headers are sent, and are masked in the record, in errors and in answers', async () => {
  const secret = 'tenant/secret "0123456789"';
  const echo: Handler = ({ headers, json }) => {
    const said = `${headers['x-tenant']}, ${encodeURIComponent(secret)}, ${headers.authorization}`;
    return json.model === 'm' ? chatReply(said) : { status: 401, body: { error: { message: said } } };
  };
  const config = { api_key: KEY, headers: { 'X-Team': 'red' }, secret_headers: { 'X-Tenant': secret } };
  const { heard, send } = await target(echo, config);
  const [answered, refused] = [await send(), await send({ model: 'other' })];

  expect(heard[0]?.headers).toMatchObject({ 'x-tenant': secret, 'x-team': 'red', authorization: `Bearer ${KEY}` });
  expect(answered.sent.headers).toMatchObject({ 'x-tenant': '********', 'x-team': 'red' });
  expect(textIn(answered)).toBe('********, ********, Bearer ********');
  expect(refused.failure?.message).toContain('HTTP 401: ********, ********, Bearer ******** (check');
  expect(JSON.stringify([answered, refused])).not.toContain('0123456789');
});

test('a redirect is not followed, so the key goes nowhere else', async () => {
  const elsewhere = await serve(chatReply('Hello.'));
  const { send } = await target({ status: 307, headers: { location: `${elsewhere.url}/v1?t=1` } }, { api_key: KEY });
  expect((await send()).failure?.message).toContain(`redirected to ${elsewhere.url}/v1. Redirects are not followed`);
  expect(elsewhere.heard).toEqual([]);
});

test('a request that may no longer leave once its connection is open is not written', async () => {
  const { heard, send } = await target(chatReply('Hello.'));
  let allowed = true;
  const withheld = send('Late', { mayLeave: () => allowed });
  allowed = false;
  expect((await withheld).failure).toMatchObject({ kind: 'transient' });
  expect(textIn(await send('Next', { mayLeave: () => true }))).toBe('Hello.');
  expect(heard.map(({ json }) => json.messages[0].content)).toEqual(['Next']);
});

test('Retry-After is read in seconds and in milliseconds', async () => {
  const waitOf = async (headers: Record<string, string>) =>
    (await (await target({ status: 429, headers })).send()).failure?.retry_after_ms;
  expect(await waitOf({ 'retry-after': '2' })).toBe(2000);
  expect(await waitOf({ 'retry-after': '2', 'retry-after-ms': '1500' })).toBe(1500);
  expect(await waitOf({})).toBeUndefined();
});

test('a stalled, a broken, an oversized and an absent server each say what happened', async () => {
  const stalled = await target((_, response) => void response.write('{'), { timeout_seconds: 0.2 });
  const broken = await target(({ socket }) => void socket.destroy());
  const oversized = await target({ body: 'x'.repeat(16 * 2 ** 20 + 1) });
  const absent = await target({});
  absent.close();
  const failure = (kind: string, text: string) => ({ kind, message: expect.stringContaining(text) });

  expect(textIn(await stalled.send())).toEqual(failure('transient', 'no whole answer within 0.2 s'));
  expect(textIn(await broken.send())).toEqual(failure('transient', 'broke'));
  expect(textIn(await oversized.send())).toEqual(failure('unreadable', 'limit of 16 MiB'));
  expect(textIn(await absent.send())).toEqual(failure('unreachable', 'ECONNREFUSED'));
});

test("a provider's message becomes one short line that a terminal will not act on", async () => {
  const { send } = await target({ status: 400, body: { message: `a\x1b[2J\r\n\0b${'c'.repeat(5000)}` } });
  expect((await send()).failure?.message).toMatch(/^HTTP 400: a \[2J bc{500,600}…$/);
});

async function withOAuth(more: object = {}) {
  let valid = '';
  const issuer = await serve(() => ({ body: { access_token: (valid = crypto.randomUUID()), expires_in: '3600' } }));
  const oauth = { token_url: issuer.url, client_id: 'my id', client_secret: 'p&ss word', ...more };
  const guarded: Handler = ({ headers }) =>
    headers.authorization === `Bearer ${valid}` ? chatReply(`Got ${valid}`) : { status: 401 };
  return { issuer, revoke: () => (valid = ''), ...(await target(guarded, { oauth })) };
}

test('callers share one OAuth token, which is replaced when the target refuses it', async () => {
  const { issuer, revoke, send } = await withOAuth({ scope: 'chat read' });
  const together = async () => (await Promise.all([send(), send(), send()])).map(textIn);

  expect(await together()).toEqual(Array(3).fill('Got ********'));
  expect(issuer.heard.map(({ text }) => text)).toEqual([
    'grant_type=client_credentials&client_id=my+id&client_secret=p%26ss+word&scope=chat+read',
  ]);
  revoke();
  expect(await together()).toEqual(Array(3).fill('Got ********'));
  expect(issuer.heard).toHaveLength(2);
});

test('with basic client authentication, the secret is in the header alone', async () => {
  const { issuer, send } = await withOAuth({ client_auth: 'basic' });
  await send();
  expect(issuer.heard).toMatchObject([
    { text: 'grant_type=client_credentials', headers: { authorization: `Basic ${btoa('my%20id:p%26ss%20word')}` } },
  ]);
});

test('a refused OAuth client is a credentials failure, and no prompt is sent', async () => {
  const issuer = await serve({ status: 400, body: { error: 'invalid_client', error_description: 'Not wrong-one' } });
  const oauth = { token_url: issuer.url, client_id: 'id', client_secret: 'wrong-one' };
  const { heard, send } = await target(chatReply('Hello.'), { oauth });
  expect(textIn(await send())).toMatchObject({
    kind: 'credentials',
    message: 'The OAuth token request failed: HTTP 400: Not ********',
  });
  expect(heard).toEqual([]);
});
