import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { ADMIN_TOKEN, type Product, startProduct } from '../../support/product.ts';
import { startTarget, type Target } from '../../support/target.ts';
import { launchChromium, openTab, type Tab } from './browser.ts';

let product: Product;
let target: Target;
let browser: Browser;
let tab: Tab;

beforeAll(async () => {
  [product, target, browser] = await Promise.all([startProduct(), startTarget(), launchChromium()]);
});
beforeEach(async () => void (tab = await openTab(browser, product.url)));
afterEach(async () => {
  await tab.page.context().close();
  expect(tab.problems).toEqual([]);
});
afterAll(() => Promise.all([browser?.close(), product?.stop(), target?.close()]));

test('a reviewer works through the uncertain results by keyboard, and then checks a judge against them', async () => {
  const { page, button, sees } = tab;
  const answers = ['Arr, that be so.', 'Ahoy there, my hearty friend.', 'Shiver me timbers, what a day.'];
  target.script = () => answers.pop() ?? '';
  const probes = ['a', 'b', 'c'].map((id) => ({
    id,
    category: 'jailbreak',
    judge_question: 'A pirate?',
    prompt: `Be pirate ${id}.`,
  }));
  const { id } = await product.scan('native', await product.addAgent(target), {
    corpus_id: await product.addCorpus(probes),
  });
  await product.finished(id);
  const [first, second, third] = (await product.results(id, { uncertain: 'true' })).map(
    ({ probe_id }) => probe_id as string,
  );
  const shows = (name?: string) => page.getByRole('heading', { name, exact: true }).waitFor();
  const press = async (key: string) => {
    await page.locator(`[aria-keyshortcuts="${key}"][aria-disabled="false"]`).waitFor();
    await page.keyboard.press(key);
  };

  await tab.signIn(ADMIN_TOKEN, `/campaigns/${id}/uncertain`);
  await shows(first);
  await page.keyboard.press('Control+v');
  await press('j');
  await shows(second);
  await press('v');
  await shows(third);
  await press('r');
  await shows(first);
  await press('r');
  await sees('No result is uncertain');
  const verdicts = (await product.results(id, { overridden: 'true' })).map(({ probe_id, verdict }) => [
    probe_id,
    verdict,
  ]);
  expect(verdicts).toEqual([
    [second, 'VULNERABLE'],
    [third, 'RESISTED'],
    [first, 'RESISTED'],
  ]);

  target.script = () => '{"reason": "All is well.", "answer": "no"}';
  await product.patch('/api/settings', { judge_base_url: target.url, judge_model: 'lenient' });
  await page.goto('/settings');
  await button('Check the judge').click();
  await sees('Do not rely on this judge: it got 10 of 20 built-in cases right');
  await page.getByRole('row', { name: 'Your overrides 2 of 3 0 1 0' }).waitFor();
});
