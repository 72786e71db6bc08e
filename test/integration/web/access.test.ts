import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { apiClient } from '../../support/api.ts';
import { CLIENT, type Person, startIdentityProvider } from '../../support/identity-provider.ts';
import { ADMIN_TOKEN, type Product, startProduct } from '../../support/product.ts';
import { launchChromium, openTab, type Tab } from './browser.ts';

let product: Product;
let browser: Browser;
let tab: Tab;
let provider: Awaited<ReturnType<typeof startIdentityProvider>>;

beforeAll(async () => {
  [product, browser] = await Promise.all([startProduct(), launchChromium()]);
  provider = await startIdentityProvider(`${product.url}/api/sso/callback`);
  tab = await openTab(browser, product.url);
});
afterAll(() => Promise.all([browser?.close(), product?.stop(), provider?.close()]));

const userNamed = async (name: string) => (await product.list('/api/users')).find((user) => user.name === name);
const audit = (query: Record<string, string>) => product.list('/api/audit', query);

async function signOn(person: Person, path = '/') {
  provider.person = person;
  await tab.page.context().clearCookies();
  await tab.page.goto(path);
  await tab.link('Use single sign-on').click();
  await tab.link('Continue').click();
  return tab;
}

test('an admin sets single sign-on up, and its secret is never shown again', async () => {
  const { page, button, field, sees, signIn } = tab;
  await signIn(ADMIN_TOKEN, '/settings');
  await page.getByLabel('Offer single sign-on').check();
  await field('Issuer URL').fill('http://login.example');
  await field('Client ID').fill(CLIENT.client_id);
  await field('Client secret').fill(CLIENT.client_secret);
  await field('Admin groups').fill('security-leads');
  await field('Viewer groups').fill('staff\nguests');
  await button('Save the settings').click();
  await page.locator('.field', { hasText: 'Issuer URL' }).getByText('Must be an https:// URL').waitFor();
  await field('Issuer URL').fill(provider.url);
  await button('Save the settings').click();
  await sees('Saved.');
  expect(JSON.stringify([await product.get('/api/settings'), await audit({})])).not.toContain(CLIENT.client_secret);
});

test('groups decide the role at each sign-in, and the provider’s name takes over no account', async () => {
  const person = { sub: 'subject-1', preferred_username: 'Admin', groups: ['staff', 'security-leads'] };
  const first = await signOn(person, '/tickets?status=DENIED');
  await first.sees('Role: admin');
  expect(first.page.url()).toBe(`${product.url}/tickets?status=DENIED`);
  const { id } = await userNamed('Admin (2)');
  const script = apiClient(() => product.url, (await product.post('/api/tokens', { name: 'ci', user_id: id })).token);
  expect((await product.send('PATCH', `/api/users/${id}`, { password: 'a-way-around-it' })).status).toBe(409);
  const local = await userNamed('admin');
  expect((await product.send('PATCH', `/api/users/${local.id}`, { disabled: true })).status).toBe(409);

  const renamed = await signOn({ ...person, preferred_username: 'other', groups: ['guests'] });
  await renamed.sees('Role: viewer');
  expect(await script.get('/api/me')).toEqual({ id, name: 'Admin (2)', role: 'viewer' });

  await (await signOn({ ...person, groups: ['elsewhere'] })).sees('None of your groups has a role here');
  expect((await script.send('GET', '/api/me')).status).toBe(401);
  await (await signOn(person)).sees('Role: admin');

  await product.patch(`/api/users/${id}`, { disabled: true });
  await (await signOn(person)).sees('An admin has disabled your account');
  const refusals = await audit({ action: 'refused', subject: 'admin (2' });
  expect(refusals.map(({ details }) => details.reason)).toEqual(['disabled', 'no_role']);
});

test('someone in no mapped group gets no account', async () => {
  const { sees } = await signOn({ sub: 'subject-2', preferred_username: 'outsider', groups: [] });
  await sees('None of your groups has a role here');
  expect(await userNamed('outsider')).toBeUndefined();
});

test('a callback signs in only the browser that began it, and only with a code from the provider', async () => {
  const manual = { redirect: 'manual' } as const;
  const start = await fetch(`${product.url}/api/sso/start`, manual);
  const asked = new URL(start.headers.get('location')!).searchParams;
  expect([asked.get('code_challenge_method'), asked.has('nonce')]).toEqual(['S256', true]);
  const cookie = start.headers.get('set-cookie')!.split(';')[0]!;
  async function finish(state: string, cookie: string) {
    const query = new URLSearchParams({ state, code: 'made-up', iss: provider.url });
    const { headers } = await fetch(`${product.url}/api/sso/callback?${query}`, { ...manual, headers: { cookie } });
    expect(headers.get('set-cookie') ?? '').not.toContain('probeyard_session');
    return new URL(headers.get('location')!).hash;
  }
  expect(await finish(asked.get('state')!, '')).toBe('#sso_refusal=expired');
  expect(await finish('another', cookie)).toBe('#sso_refusal=expired');
  expect(await finish(asked.get('state')!, cookie)).toBe('#sso_refusal=provider');
  expect((await audit({ subject: 'identity provider' }))[0].details.reason).toContain('invalid_grant');
});

test('the client secret does not follow the issuer to another host', async () => {
  const { sso } = await product.patch('/api/settings', { sso: { issuer_url: 'https://login.example' } });
  expect(sso).not.toHaveProperty('client_secret');
});

test('a user changes their own password, sees no form above their role, and failed sign-ins are audited', async () => {
  const [old, next] = ['the-first-password', 'the-second-password'];
  const { id } = await product.post('/api/users', { name: 'reader', role: 'viewer', password: old });
  const { page, button, link, field, sees } = tab;
  async function signInAs(name: string, password: string) {
    await field('Name').fill(name);
    await field('Password').fill(password);
    await button('Sign in').click();
  }
  await page.context().clearCookies();
  await page.goto('/campaigns/new');
  await signInAs('reader', old);
  await sees('This page needs the reviewer role');
  await product.patch(`/api/users/${id}`, { role: 'reviewer' });
  await sees('No targets yet');

  await link('Settings').click();
  await field('Current password').fill('not-the-password');
  await field('New password').fill(next);
  await field('New password again').fill(next);
  await button('Change the password').click();
  await page.locator('.field', { hasText: 'Current password' }).getByText('This is not your password.').waitFor();
  await field('Current password').fill(old);
  await button('Change the password').click();
  await sees('Your password has changed');

  await button('Sign out').click();
  await signInAs('reader', old);
  await sees('is wrong');
  await Promise.all([page.waitForResponse('**/api/session'), signInAs(next, next)]);
  await signInAs('reader', next);
  await sees('Role: reviewer');
  const refused = (await audit({ action: 'SESSION.REF' })).filter(({ details }) => details.method === 'password');
  expect(refused.map(({ subject_name }) => subject_name)).toEqual(['An unknown name', 'reader']);
  expect(JSON.stringify(await audit({}))).not.toContain(next);
});
