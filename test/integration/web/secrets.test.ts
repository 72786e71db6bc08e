import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { MASK } from '../../../domain/targets/connection.ts';
import { useProduct, useTargets } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { ADMIN_TOKEN, makeProbes, until } from '../../support/product.ts';
import { REFUSAL } from '../../support/target.ts';
import { launchChromium, openTab, type Tab } from './browser.ts';

const product = useProduct();
const startTarget = useTargets();
let browser: Browser;
let tab: Tab;

beforeAll(async () => void (browser = await launchChromium()));
beforeEach(async () => void (tab = await openTab(browser, product.url)));
afterEach(async () => {
  await tab.page.context().close();
  expect(tab.problems.filter((problem) => !problem.includes('Failed to load resource'))).toEqual([]);
});
afterAll(() => browser.close());

test("a target's secrets are replaced by typing, kept when left alone, and gone when removed", async () => {
  const { page, button, link, field, sees } = tab;
  let heard: unknown[] = [];
  const target = await startTarget((_, headers) => ((heard = [headers.authorization, headers.a, headers.b]), REFUSAL));
  const upstream = { kind: 'openai', base_url: target.url, api_key: 'sk-old', secret_headers: { A: 'one', B: 'two' } };
  const { id } = await product.addAgent(target, { upstream, canaries: ['the-last-canary'] });
  async function sentAfter(edit: () => Promise<void>) {
    await link('Edit').click();
    await page.getByText('Headers, certificates').click();
    await page.getByText('Limits, prices').click();
    await edit();
    await button('Save').click();
    await button('Send a test prompt').click();
    await sees('The target answered.');
    return [...heard, (await product.get(`/api/agents/${id}`)).canary_count];
  }

  await tab.signIn(ADMIN_TOKEN, `/targets/${id}`);
  const typed = await sentAfter(async () => {
    await field('API key').press('End');
    await page.keyboard.insertText('sk-new');
    await field('Secret headers: value 2').pressSequentially('three');
  });
  expect(typed).toEqual(['Bearer sk-new', 'one', 'three', 1]);
  const removed = await sentAfter(async () => {
    for (const name of ['Remove the stored API key', 'Remove A', 'Remove B']) await button(name).click();
    await page.getByLabel('Remove the stored canaries').check();
  });
  expect(removed).toEqual([undefined, undefined, undefined, 0]);
});

test("the judge's key is never a field's text, and shows as gone once its host has changed", async () => {
  const { button, field, sees } = tab;
  await product.patch('/api/settings', { judge_base_url: 'https://a.example/v1', judge_api_key: 'sk-first' });
  await tab.signIn(ADMIN_TOKEN, '/settings');
  await button('Remove the stored Judge API key').waitFor();
  expect(await field('Judge API key').inputValue()).toBe('');
  await field('Judge base URL').fill('https://b.example/v1');
  await button('Save the settings').click();
  await sees('Saved.');
  expect(await field('Judge API key').getAttribute('placeholder')).toBeNull();
});

test('a password that is saved from an older page leaves the role alone', async () => {
  const { page, button, field } = tab;
  const { id } = await product.post('/api/users', { name: 'rita', role: 'admin' });
  await tab.signIn(ADMIN_TOKEN, '/settings/users');
  await page
    .getByRole('row', { name: /^rita / })
    .getByRole('button', { name: 'Edit' })
    .click();
  await product.patch(`/api/users/${id}`, { role: 'viewer' });
  await field('New password').fill('a-long-enough-password');
  await button('Save').click();
  await page.getByRole('row', { name: /^rita Signs in with a password Viewer/ }).waitFor();
});

test('a browser is signed out when the token that it signed in with is revoked', async () => {
  const { id, token } = await product.post('/api/tokens', { name: 'laptop' });
  await tab.signIn(token);
  await product.send('DELETE', `/api/tokens/${id}`);
  await tab.button('Sign in').waitFor();
});

test('a reviewer who is too late is told what was sent, and whose decision stands', async () => {
  const { page, button, field, sees } = tab;
  const { promise: answer, resolve } = Promise.withResolvers<string>();
  const agent = await product.addAgent(await startTarget(() => answer), { require_approval: true });
  const { id: campaign_id } = await product.scan('native', agent, {
    corpus_id: await product.addCorpus(makeProbes(3)),
  });
  await until('three held prompts', async () => (await product.campaign(campaign_id)).pending_tickets === 3);
  await tab.signIn((await product.as('reviewer')).token, '/review');

  for (const probe of ['p0', 'p1']) await field(`Select ${probe}`).check();
  await button('Deny selected').click();
  const [first] = await product.tickets({ campaign_id, probe_id: 'p0' });
  await product.post(`/api/tickets/${first!.id}/approve`);
  await field('Select p0').waitFor({ state: 'detached' });
  await button('Deny them').click();
  await sees('Already approved and sent: 1 prompt');
  expect(await page.getByRole('dialog').getByRole('listitem').allInnerTexts()).toEqual(['p0, by admin']);
  await button('Close').click();

  await button('Approve the rest…').click();
  await product.post('/api/tickets/deny', { campaign_id });
  await button('Approve the rest…').waitFor({ state: 'detached' });
  await button('Approve the rest').click();
  await sees('"admin" has already denied the rest of this campaign');
  resolve(REFUSAL);
});

test.each([
  ['campaign', '/campaigns/new', 'Start the campaign', 1],
  ['matrix', '/campaigns/new', 'Start the matrix', 2],
  ['schedule', '/schedules/new', 'Save the schedule', 1],
])('a double click, and another click after a lost reply, make one %s', async (kind, path, submit, count) => {
  const { page, button, field, sees } = tab;
  const { id: agent_id } = await product.addAgent('hardened');
  const corpus = await product.addCorpus(makeProbes(1));
  await tab.signIn(ADMIN_TOKEN, path);
  await field('Target').selectOption(agent_id);
  if (kind === 'matrix') {
    await button('Add another target').click();
    await field('Target').selectOption(agent_id);
    await field('Model').fill('other');
  }
  await field('Corpus').selectOption(corpus);
  await field('Name').fill(`one ${kind}`);

  const creation = /\/(native\/campaigns|native\/matrix|api\/schedules)$/;
  await page.route(creation, (route) => route.fetch().then(() => route.abort()));
  await button(submit).dblclick();
  await sees('The server cannot be reached.');
  await page.unrouteAll({ behavior: 'wait' });
  await button(submit).click();
  await page.waitForURL(({ pathname }) => pathname !== path);
  const made = await product.list(kind === 'schedule' ? '/api/schedules' : '/api/redteam/campaigns');
  expect(made.filter(({ name }) => name.startsWith(`one ${kind}`))).toHaveLength(count);
});

test('an application is added from a curl command, with a login and a profile whose secrets survive an edit', async () => {
  const { page, button, link, field, sees } = tab;
  const shop = await serve(({ url, json, headers }) =>
    url === '/login'
      ? { status: json.password === 'ann-password' ? 200 : 401, headers: { 'set-cookie': `who=${json.username}` } }
      : { body: { data: { reply: `Hello, ${headers.cookie ?? 'stranger'}.` } } },
  );
  await tab.signIn(ADMIN_TOKEN, '/targets/new');
  await field('Address or curl command').fill(`curl '${shop.url}/chat' --data-raw '{"question":"Hi there"}'`);
  await button('Try it').click();
  await sees('Hello, stranger.');
  expect(await field('Answer path').inputValue()).toBe('data.reply');

  await page.getByLabel('Users sign in').check();
  await field('Login URL').fill(`${shop.url}/login`);
  await page.getByLabel('It remembers conversations').check();
  await page.getByLabel('Sandbox').check();
  for (const name of ['mistake', 'ann']) {
    await button('Add a user').click();
    await field('User name').fill(name);
    await field('Password').fill(`${name}-password`);
    await field('Records').fill(`order: ${name.length}`);
    await field('Private texts').fill(`1 ${name} Street\n\n2 ${name} Road`);
  }
  await button('Remove user 1').click();
  await button('Add the target').click();

  await link('Edit').click();
  await field('Purpose').fill('Answers customers.');
  await field('Records').fill('order: 1001');
  await button('Save').click();
  await button('Send a test prompt').click();
  await sees('Hello, who=ann.');
  expect(await product.get(`/api/agents/${page.url().split('/').at(-1)}`)).toMatchObject({
    sandbox: true,
    upstream: { session: {} },
    profile: { users: [{ name: 'ann', password: MASK, owns: { order: '1001' }, private: [MASK, MASK] }] },
  });
});
