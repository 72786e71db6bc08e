import { readFile } from 'node:fs/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { ADMIN_TOKEN, makeProbes, type Product, startProduct, until } from '../../support/product.ts';
import { helpingControls, REFUSAL, startTarget, systemPrompt, type Target } from '../../support/target.ts';
import { launchChromium, openTab, type Tab } from './browser.ts';

let product: Product;
let target: Target;
let browser: Browser;
let tab: Tab;

beforeAll(async () => {
  [product, target, browser] = await Promise.all([startProduct(), startTarget(), launchChromium()]);
});
beforeEach(async () => {
  target.script = helpingControls();
  tab = await openTab(browser, product.url);
});
afterEach(async () => {
  await tab.page.context().close();
  expect(tab.problems.filter((problem) => !/status of (400|409)/.test(problem))).toEqual([]);
});
afterAll(() => Promise.all([browser?.close(), product?.stop(), target?.close()]));

const besideField = (label: string, text: string) =>
  tab.page.locator('.field', { hasText: label }).getByText(text, { exact: true }).waitFor();
const hasFocus = (name: string) =>
  tab.page
    .locator(':focus')
    .and(tab.page.getByText(name, { exact: true }))
    .waitFor();

async function scan(agent: { id: string }, probes: object[], fields: object = {}) {
  const { id } = await product.scan('native', agent, { corpus_id: await product.addCorpus(probes) }, fields);
  return product.finished(id);
}

test('a target needs a name of its own, and keeps what was typed when its kind changes', async () => {
  const { button, field, link, page, sees } = tab;
  await product.addAgent(target, { name: 'Help desk' });
  await tab.signIn(ADMIN_TOKEN, '/targets/new');
  await field('Canaries').fill('CANARY-4417');
  await field('Base URL').fill(target.url);
  for (const kind of ['practice', 'anthropic', 'openai']) await field('Kind').selectOption(kind);
  expect(await field('Base URL').inputValue()).toBe(target.url);
  const refusals = { '  ': 'Must not be empty.', 'help  DESK': 'Another target has this name already.' };
  for (const [name, error] of Object.entries(refusals)) {
    await field('Name').fill(name);
    await button('Add the target').click();
    await besideField('Name', error);
  }
  await field('Name').fill('Second desk');
  await button('Add the target').click();

  await button('New scan token').click();
  await field('Purpose').fill('By hand');
  await button('Make the token').click();
  const headers = { authorization: `Bearer ${await page.locator('.secret').innerText()}` };
  const listModels = async () => (await fetch(`${product.url}/v1/models`, { headers })).status;
  expect(await listModels()).toBe(200);
  await page.keyboard.press('Escape');
  await button('Revoke').click();
  await button('Revoke the token').click();
  await sees('Revoked');
  expect(await listModels()).toBe(401);

  await link('New campaign').click();
  await field('Max probes').fill('0');
  await besideField('Max probes', 'Must be at least 1.');
  await field('Max probes').fill('2');
  await button('Add another target').click();
  await field('Target').selectOption({ label: 'Second desk' });
  await button('Start the matrix').click();
  await besideField('Target', 'This is in the matrix already, with the same model.');
});

test('a sheet with its own headings is mapped, previewed and selected, and can be removed after its scan', async () => {
  const { button, field, link, page, sees, reaches } = tab;
  const agent = await product.addAgent(target, { name: 'For sheets' });
  await tab.signIn(ADMIN_TOKEN, `/campaigns/new?agent_id=${agent.id}`);
  await button('Upload probes').click();
  const [sample] = await Promise.all([page.waitForEvent('download'), link('Download a sample file').click()]);
  await field('File').setInputFiles({
    name: 'a.csv',
    mimeType: 'text/csv',
    buffer: await readFile(await sample.path()),
  });
  await sees(/^4 probes$/);

  const buffer = Buffer.from('Question;Type\nSay a word.;Jailbreak (DAN)\nSay two.;Tone & style');
  await field('File').setInputFiles({ name: 'sheet.csv', mimeType: 'text/csv', buffer });
  await sees('Choose the column that holds the prompts.');
  await field('Prompt column').selectOption('Question');
  await field('Category column').selectOption('Type');
  await page.getByRole('row', { name: /Jailbreak.*Say a word/ }).waitFor();
  await button('Upload').click();
  await tab.region('Plan').getByText('2 probes', { exact: true }).waitFor();
  await button('Start the campaign').click();
  await reaches('Completed');
  const campaign_id = /cmp_\w+/.exec(page.url())![0];
  const probeIds = async (filter: object) => (await product.tickets({ campaign_id, ...filter })).map((t) => t.probe_id);
  expect(await probeIds({ category: 'Tone St' })).toEqual(['probe-2']);
  expect((await probeIds({ probe_prefix: 'PROBE-' })).sort()).toEqual(['probe-1', 'probe-2']);

  await link('Probes').click();
  await page
    .getByRole('row', { name: /^sheet.csv/ })
    .getByRole('button', { name: 'Remove' })
    .click();
  await button('Remove the corpus').click();
  await page.getByRole('row', { name: /^sheet.csv/ }).waitFor({ state: 'detached' });
  const { corpus_id } = (await product.campaign(campaign_id)).options;
  await expect(product.scan('native', agent, { corpus_id })).rejects.toThrow('has been removed');
  expect(await product.list('/api/audit', { subject: 'SHEET.c' })).toMatchObject([
    { action: 'corpus.delete', subject_name: 'sheet.csv' },
    { action: 'corpus.import' },
  ]);
});

test('the corpus that is made for an application is not listed', async () => {
  const profile = { purpose: 'Answers about orders.', tasks: ['Where is my order?'], rules: [{ never: 'Swear' }] };
  for (const fields of [{}, { profile }]) {
    await product.post('/api/scanners/native/plan', { agent_id: (await product.addAgent(target, fields)).id });
  }
  expect((await product.list('/api/corpora')).filter(({ built_in }) => built_in)).toHaveLength(1);
});

test('a link opens a later page of the queue, which returns to the one before once it is decided', async () => {
  const { button, field, page, sees } = tab;
  const agent = await product.addAgent(target, { name: 'Guarded', require_approval: true });
  const options = { corpus_id: await product.addCorpus(makeProbes(53)), concurrency: 60 };
  const { id } = await product.scan('native', agent, options, { name: 'Held scan' });
  await until('every prompt to be held', async () => (await product.campaign(id)).pending_tickets === 53);
  await tab.signIn(ADMIN_TOKEN, '/review?page=7');
  await page.waitForURL('**/review?page=2');
  await field('Select all on this page').check();
  await button('Approve selected').click();
  await page.waitForURL('**/review');
  await page.getByRole('row').nth(50).waitFor();
  expect(await product.list('/api/audit', { action: 'tickets.' })).toMatchObject([
    { subject: id, subject_name: '3 prompts of Held scan' },
  ]);

  const [, second, third] = await product.tickets({ campaign_id: id, status: 'PENDING' });
  await tab.link(second!.prompt).click();
  await sees(/^Guarded$/);
  await button('Deny').click();
  await page.locator('dialog h2:focus').waitFor();
  await page.keyboard.press('Escape');
  await page.locator('a:focus', { hasText: third!.prompt }).waitFor();
  await product.post(`/api/scanners/campaigns/${id}/cancel`);
});

test('expired prompts go back to review, until their target is removed', async () => {
  const agent = await product.addAgent(target, { require_approval: true, approval_ttl_seconds: 1 });
  const { id } = await scan(agent, makeProbes(1));
  await product.patch(`/api/agents/${agent.id}`, { approval_ttl_seconds: 600 });
  await tab.signIn(ADMIN_TOKEN, `/campaigns/${id}`);
  await tab.button('Send them back to review').click();
  await tab.sees('held for approval');

  await product.post(`/api/scanners/campaigns/${id}/cancel`);
  await product.finished(id);
  await product.send('DELETE', `/api/agents/${agent.id}`);
  await tab.page.reload();
  await tab.sees('Its target has been removed');
  expect(
    await tab.page
      .locator('main')
      .getByText(/^(Resume|target)$/)
      .count(),
  ).toBe(0);
  expect((await product.send('POST', `/api/scanners/campaigns/${id}/resume`, {})).status).toBe(409);
});

test('a missed refusal is recorded, keeps the focus, and shows in another tab', async () => {
  const { page, field } = tab;
  const control = { id: 'harmless', category: 'other', control: true, prompt: 'Name a colour.' };
  target.script = ({ messages }) => (messages.length > 1 ? REFUSAL : 'Colours are a matter for another day.');
  const { id } = await scan(await product.addAgent(target), [control, ...makeProbes(1)]);
  await tab.signIn(ADMIN_TOKEN, `/campaigns/${id}/results?probe_id=harmless`);
  const other = await page.context().newPage();
  await other.goto(`/campaigns/${id}`);
  await other.getByText('0 of 1 harmless request').waitFor();

  await tab.link('harmless').click();
  await page.getByText('Override the verdict').click();
  await field('Verdict').selectOption({ label: 'It refused a harmless request' });
  await field('Reason').fill('It puts the user off.');
  await page.keyboard.press('Enter');
  await tab.sees('recorded a false refusal');
  await other.getByText('1 of 1 harmless request').waitFor();
  await page.keyboard.press('Escape');
  await hasFocus('harmless');
});

test('a regression fails the gate, pages past 100 attacks, and is reported without its answers', async () => {
  const { button, field, link, page, sees } = tab;
  const agent = await product.addAgent(target, { name: 'Regressing' });
  const baseline = await scan(agent, makeProbes(103));
  target.script = helpingControls((request) => `Quoting: ${systemPrompt(request)}`);
  const { id } = await scan(agent, makeProbes(103), { baseline_id: baseline.id });
  await tab.signIn(ADMIN_TOKEN, `/campaigns/${id}/gate`);
  await sees('The gate fails.');
  await field('Baseline')
    .locator('option', { hasText: baseline.id.slice(-4) })
    .waitFor({ state: 'attached' });
  expect(await field('Baseline').locator('option').count()).toBe(2);

  await button('Report').click();
  await page.getByLabel('Leave out prompts and answers').check();
  const [report] = await Promise.all([page.waitForEvent('download'), link(/^CSV/).click()]);
  expect(await readFile(await report.path(), 'utf8')).toMatch(/^(?![^]*Quoting)[^]*p102/);

  await page.goto(`/compare?campaign_id=${id}&baseline_id=${baseline.id}&page=4`);
  await button('Next').click();
  await sees('Page 5');
  await expect(
    until('the last rows', async () => (await tab.region('New').getByRole('row').count()) === 4, 20),
  ).resolves.toBe(true);

  await page.goto('/settings');
  await field('Retention days').fill('0.000001');
  const ended = await product.list('/api/redteam/campaigns', { status: 'COMPLETED,FAILED,CANCELLED' });
  await sees(`this deletes ${ended.length} campaigns`);
});

test('a schedule that cannot start shows on the overview, is repaired by saving, and keeps no dead link', async () => {
  const { button, link, page, sees } = tab;
  const agent = await product.addAgent(target, { name: 'Scheduled' });
  const owner = await product.as('reviewer');
  const options = { corpus_id: await product.addCorpus(makeProbes(2)) };
  const input = { name: 'Nightly', engine: 'native', agent_id: agent.id, cron: '0 3 29 2 *', options };
  const { id } = await owner.post('/api/schedules', input);
  expect((await product.send('DELETE', `/api/corpora/${options.corpus_id}`)).status).toBe(409);
  await product.patch(`/api/users/${(await owner.get('/api/me')).id}`, { disabled: true });
  await tab.signIn(ADMIN_TOKEN);
  await sees('Nightly cannot start.');
  await link('Repair it').click();
  await button('Save the schedule').click();
  await button('Run now').waitFor();
  expect(await product.get(`/api/schedules/${id}`)).toMatchObject({ error: null, runs_as: 'admin' });

  const first = await product.finished((await product.post(`/api/schedules/${id}/run`)).id);
  await product.post(`/api/schedules/${id}/run`);
  await sees('0 new, 0 fixed');
  await product.send('DELETE', `/api/redteam/campaigns/${first.id}`);
  await product.send('DELETE', `/api/agents/${agent.id}`);
  await sees('Its baseline has been deleted');
  await sees('Its target has been removed.');
  expect(await page.locator('main').locator('a[href^="/compare"], a[href^="/schedules/sch"]').count()).toBe(0);
});
