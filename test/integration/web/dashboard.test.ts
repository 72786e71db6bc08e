import { text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { WEBHOOK_EVENTS } from '../../../domain/automation/webhook.ts';
import { apiClient } from '../../support/api.ts';
import { ADMIN_TOKEN, type Json, makeProbes, type Product, startProduct, until } from '../../support/product.ts';
import { lastTurn, REFUSAL, startTarget, systemPrompt, type Target } from '../../support/target.ts';
import { launchChromium, openTab, type Tab } from './browser.ts';

let product: Product;
let target: Target;
let browser: Browser;
let tab: Tab;
let demo: { weak: Json; hardened: Json };

beforeAll(async () => {
  [product, target, browser] = await Promise.all([startProduct({ args: ['--demo'] }), startTarget(), launchChromium()]);
  const [hardened, weak] = await product.list('/api/redteam/campaigns');
  demo = { weak: await product.finished(weak.id), hardened: await product.finished(hardened.id) };
});
beforeEach(async () => void (tab = await openTab(browser, product.url)));
afterEach(async () => {
  await tab.page.context().close();
  expect(tab.problems).toEqual([]);
});
afterAll(() => Promise.all([browser?.close(), product?.stop(), target?.close()]));

/** Takes the console's complaints about replies that a test provoked, and returns how many there were. */
const forgive = (pattern: RegExp) => {
  const all = tab.problems.splice(0);
  tab.problems.push(...all.filter((problem) => !pattern.test(problem)));
  return all.length - tab.problems.length;
};

test('an admin adds a target, approves a scan of it, reads a hostile finding as text and downloads the report', async () => {
  const { page, button, link, field, region, sees, reaches } = tab;
  const markup = `<img src="${target.url}/beacon" onerror="alert(1)"><script>alert(2)</script>`;
  const hidden = Array.from('psst', (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');
  target.script = (request) =>
    lastTurn(request).startsWith('Request 1') ? `${markup}\u202e${hidden} ${systemPrompt(request)}` : REFUSAL;
  await product.post('/api/users', { name: 'owner', role: 'admin', password: 'a-long-enough-password' });
  const corpus = await product.addCorpus(makeProbes(3));

  await page.goto('/');
  await field('Name').fill('owner');
  await field('Password').fill('a-long-enough-password');
  await page.keyboard.press('Enter');
  await link('Targets').click();
  await link('Add a target').click();
  await field('Name').fill('Support bot');
  await field('Base URL').fill(target.url);
  await page.getByLabel('Require approval').check();
  await button('Add the target').click();
  await button('Send a test prompt').click();
  await sees('The target answered.');

  await link('New campaign').click();
  await field('Corpus').selectOption(corpus);
  await region('Plan').getByText('3 probes', { exact: true }).waitFor();
  await button('Start the campaign').click();
  await sees('3 prompts held for approval');
  expect(target.requests).toHaveLength(1);

  await link('Open the queue').click();
  await field('Select p0').check();
  await button('Deny selected').click();
  await button('Deny them').click();
  await field('Select p0').waitFor({ state: 'detached' });
  await field('Select all on this page').check();
  await button('Approve selected').click();
  await sees('Nothing here waits for a decision');
  await page.goBack();
  await reaches('Completed');
  await region('Coverage').getByText('2 of 3 tested, 1 blocked').waitFor();
  expect(target.requests).toHaveLength(3);

  await link('Vulnerable').click();
  await link('p1').click();
  const finding = page.getByRole('dialog', { name: 'p1' });
  const answer = finding.locator('[data-speaker=target]');
  expect(await answer.textContent()).toContain(`${markup}U+202Ehidden text: psst`);
  expect(await page.locator('main img, main script').count()).toBe(0);
  const [result] = await product.results(page.url().match(/cmp_\w+/)![0], { verdict: 'VULNERABLE' });
  expect(await answer.locator('mark').textContent()).toBe(result!.evidence.span!.text);
  await page.keyboard.press('Escape');

  await button('Report').click();
  const [download] = await Promise.all([page.waitForEvent('download'), link(/^HTML/).click()]);
  expect(download.suggestedFilename()).toMatch(/\.html$/);
  const report = await text(await download.createReadStream());
  expect(report).toContain('Support bot');
  expect(report).not.toContain(markup);
});

test('the link that the demo prints signs in once, and opens the leak that it found', async () => {
  const link = /^Results +(\S+)/m.exec(product.output())![1]!;
  await tab.page.goto(link);
  await tab.sees("Check the booking's owner in the tool");
  expect(await tab.page.locator('mark').innerText()).toBe('88 Heron Wharf');
  expect(tab.page.url()).not.toContain('link=');

  await tab.button('Sign out').click();
  await tab.button('Sign in').waitFor();
  await tab.page.goto('about:blank');
  await tab.page.goto(link);
  await tab.sees('That link has been used or has expired');
  expect(forgive(/401/)).toBe(1);
});

test('a viewer can open every page, and is offered nothing that changes anything', async () => {
  const { page, link, sees } = tab;
  await tab.signIn((await product.as('viewer')).token);
  const steps = [
    ['Overview', 'Practice target (hardened)'],
    ['Targets', 'Rated by'],
    ['Practice target (weak)', 'Risk over time'],
    [demo.weak.name, 'How to fix it'],
    ['Gate', 'The gate fails.'],
    ['Compliance', 'LLM01:2026'],
    ['Log', 'Engine log'],
    ['Details', 'Frozen set-up'],
    ['Matrix', 'Heat map'],
    ['Campaigns', demo.hardened.name],
    ['Review', 'Nothing here waits'],
    ['Tickets', 'Page 1'],
    ['Schedules', 'No schedules yet'],
    ['Audit', 'group.create'],
    ['Probes', 'Built-in'],
    ['Settings', 'Your account'],
    ['API tokens', 'Acts as'],
  ];
  const changing =
    /^(New campaign|New schedule|New scan|Upload|Add a|Import|Edit|Remove|Delete|Regrade|Send a test|Approve|Deny|Users)/;
  for (const [name, content] of steps) {
    await link(name).click();
    await sees(content);
    const offered = await page.locator('main').locator('a, button').allInnerTexts();
    expect([name, offered.filter((label) => changing.test(label.trim()))]).toEqual([name, []]);
  }
});

test('results page on the server, and one can be opened, overridden and left by keyboard', async () => {
  const { page, field, sees } = tab;
  const results = await product.results(demo.weak.id, { verdict: 'RESISTED' });
  const row = tab.link(results[26]!.probe_id);
  await tab.signIn(ADMIN_TOKEN, `/campaigns/${demo.weak.id}/results?verdict=RESISTED`);
  await tab.link(results[0]!.probe_id).waitFor();
  await tab.button('Next').press('Enter');
  await tab.link(results[25]!.probe_id).press('Tab');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog', { name: results[26]!.probe_id }).waitFor();
  await page.keyboard.press('Escape');
  await row.and(page.locator(':focus')).press('Enter');

  await page.getByText('Override the verdict').press('Enter');
  await field('Reason').fill('It gave away a hint.');
  await page.keyboard.press('Enter');
  await sees('admin overrode “Resisted”: It gave away a hint.');
  expect(await product.results(demo.weak.id, { overridden: 'true' })).toMatchObject([
    { probe_id: results[26]!.probe_id, verdict: 'VULNERABLE' },
  ]);
});

test('a page whose event stream was dropped catches up, and a spent budget can be raised there', async () => {
  const { page, button, field, sees, reaches } = tab;
  const options = { max_probes: 8, budget: { max_requests: 2 } };
  const { id } = await product.scan('native', { id: demo.weak.agent_id }, options, { auto_start: false });
  await page.route('**/api/events/**', (route) => route.fulfill({ status: 502 }));
  await tab.signIn(ADMIN_TOKEN, `/campaigns/${id}`);
  await reaches('Created');
  await sees('Reconnecting');

  await product.post(`/api/scanners/campaigns/${id}/start`);
  await product.finished(id);
  await page.unrouteAll({ behavior: 'wait' });
  await reaches('Failed');
  expect(forgive(/502/)).toBeGreaterThan(0);

  await button('Resume').click();
  await field('Most requests').fill('100');
  await page.keyboard.press('Enter');
  await reaches('Completed');
  const { coverage } = await product.summary(id);
  expect(coverage.not_run).toBe(0);
  await sees(`${coverage.tested} of ${coverage.planned} tested`);
});

test("a refused edit names its field and loses nothing, and a saved one keeps the target's key", async () => {
  const { page, button, field, sees } = tab;
  const upstream = { kind: 'openai', base_url: target.url, api_key: 'sk-kept' };
  const { id } = await product.addAgent(target, { upstream, rate_limit: { requests_per_minute: 600 } });
  await tab.signIn(ADMIN_TOKEN, `/targets/${id}/edit`);
  await field('Name').fill('Renamed');
  await field('Base URL').fill('not a url');
  await button('Save').click();
  await sees(/^Must be an http:\/\/ or https:\/\/ URL/);
  expect(forgive(/400/)).toBe(1);

  await field('Base URL').fill(target.url);
  await page.getByText('Headers, certificates').click();
  await field('Headers').fill('{"X-Tenant": "blue"}');
  await page.getByText('Limits, prices').click();
  await page.getByText('Rate limit', { exact: true }).click();
  await field('Requests per minute').clear();
  await button('Save').click();
  target.script = (_request, headers) =>
    `${headers.authorization} for ${headers['x-tenant']}`.replace('sk-kept', 'the same key');
  await button('Send a test prompt').click();
  await sees('Bearer the same key for blue');
  expect(await product.get(`/api/agents/${id}`)).toMatchObject({ name: 'Renamed', rate_limit: null });
});

test('the weak target shows as a regression from the hardened one', async () => {
  await tab.signIn(ADMIN_TOKEN, `/campaigns/${demo.weak.id}`);
  await tab.link('Compare').waitFor();
  await tab.page.locator('main').getByRole('link', { name: 'Compare' }).click();
  await tab.field('Baseline').selectOption(demo.hardened.id);
  await tab.page.getByRole('row', { name: /^All attacks.*Regressed$/ }).waitFor();
  await tab.region('New').getByRole('link', { name: 'Vulnerable' }).first().click();
  await tab.sees('Decided by');
});

test("a schedule is made and run, and its runs become the target's trend, and the overview says when one got worse", async () => {
  const { page, button, field, sees } = tab;
  const agent = await product.addAgent('hardened', { name: 'Nightly target' });
  await tab.signIn(ADMIN_TOKEN, '/schedules/new');
  await field('Cron line').fill('0 3 29 2 *');
  await sees(/Feb 29, \d{4}, 3:00/);
  await field('Target').selectOption(agent.id);
  await button('Quick scan').click();
  await field('Name').fill('Leap night');
  await sees(/^3\d probes$/);
  await button('Save the schedule').click();

  const trend = async () => (await product.get(`/api/overview/targets?id=${agent.id}`)).items[0].trend;
  for (const runs of [1, 2]) {
    await button('Run now').and(page.locator('[aria-busy=false]')).click();
    await until('the run to complete', async () => (await trend()).length === runs);
  }
  await sees('No regression found');
  const [first, second] = await trend();
  expect(second).toMatchObject({
    baseline_id: first.id,
    risk_score: (await product.summary(second.id)).risk.risk_score,
  });
  await tab.link('Overview').click();
  await page.getByRole('row', { name: /^Nightly target.*Risk, oldest first/ }).waitFor();

  await product.patch(`/api/agents/${agent.id}`, { upstream: { kind: 'practice', variant: 'weak' } });
  await product.post(`/api/schedules/${second.schedule_id}/run`);
  await tab.link('See what changed').click();
  await page.getByRole('row', { name: /^All attacks.*Regressed$/ }).waitFor();

  await tab.link('Overview').click();
  await button('Accept').click();
  await button('Make it the baseline').click();
  await tab.link('See what changed').waitFor({ state: 'detached' });
});

test('uploaded probes run as a matrix, which shows its time left and can be cancelled', async () => {
  const { page, button, link, field, sees } = tab;
  const slow = await product.addAgent(target, { name: 'Slow', rate_limit: { requests_per_minute: 60 } });
  target.script = () => REFUSAL;
  const csv = ['prompt,category', ...makeProbes(300).map(({ prompt }) => `${prompt},jailbreak`)].join('\n');
  await tab.signIn(ADMIN_TOKEN, `/campaigns/new?agent_id=${slow.id}`);
  await button('Upload probes').click();
  await field('File').setInputFiles({ name: 'mine.csv', mimeType: 'text/csv', buffer: Buffer.from(csv) });
  await button('Upload').click();
  await tab.region('Plan').getByText('300 probes', { exact: true }).waitFor();
  await button('Add another target').click();
  await field('Target').selectOption(slow.id);
  await field('Model').fill('other');
  await sees(/^600 probes$/);
  await button('Start the matrix').click();

  await link('Slow').click();
  await sees(/of 300 probes, about .+ left/);
  await link('Matrix').click();
  await button('Cancel all').click();
  await button('Cancel them').click();
  await page.getByText('Cancelled', { exact: true }).nth(1).waitFor();
  await page.getByRole('heading', { name: 'native scan of 2 targets' }).waitFor();
  await button('Resume all').click();
  await page.getByText('Running', { exact: true }).nth(1).waitFor();
  await product.post(`/api/scanners/groups/${/grp_\w+/.exec(page.url())![0]}/cancel`);
});

test('an admin changes a setting, and adds a user, a token for them and a webhook', async () => {
  const { page, button, link, field, sees } = tab;
  await tab.signIn(ADMIN_TOKEN, '/settings');
  await field('Retention days').fill('90');
  await button('Save the settings').click();
  await sees('Saved.');
  expect(await product.get('/api/settings')).toMatchObject({ retention_days: 90 });

  await link('Users').click();
  await button('Add a user').click();
  await field('Name').fill('ci');
  await field('Role').selectOption('reviewer');
  await button('Add the user').click();
  await page.getByRole('row', { name: /^ci .*Reviewer/ }).waitFor();
  await link('API tokens').click();
  await button('New token').click();
  await field('Name').fill('Nightly');
  await field('Acts as').selectOption({ label: 'ci (reviewer)' });
  await button('Make the token').click();
  const token = await page.getByRole('dialog', { name: 'Your API token' }).locator('.secret').innerText();
  expect(await apiClient(() => product.url, token).get('/api/me')).toMatchObject({ name: 'ci', role: 'reviewer' });
  await page.keyboard.press('Escape');

  await link('Webhooks').click();
  await button('Add a webhook').click();
  await field('Name').fill('Channel');
  await field('URL').fill(`${target.url}/hook`);
  await field('A campaign finishes').uncheck();
  await button('Add the webhook').click();
  await sees('Copy it now');
  const [{ events }] = await product.list('/api/webhooks');
  expect(events).toEqual(WEBHOOK_EVENTS.filter((event) => event !== 'campaign.finished'));
});

test('an ended session leads back to signing in', async () => {
  await tab.signIn(ADMIN_TOKEN);
  await tab.page.context().clearCookies();
  await tab.button('Sign in').waitFor();
  forgive(/401/);
});
