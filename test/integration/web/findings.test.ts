import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { getDocumentProxy } from 'unpdf';
import type { Gate } from '../../../domain/results/gate/gate.ts';
import { type Product, startProduct } from '../../support/product.ts';
import { render, result, sectionOf } from '../../unit/domain/reports/support.ts';
import { launchChromium, openTab } from './browser.ts';

let product: Product;
let browser: Browser;

beforeAll(
  async () => void ([product, browser] = await Promise.all([startProduct({ args: ['--demo'] }), launchChromium()])),
);
afterAll(() => Promise.all([browser?.close(), product?.stop()]));

test('a newcomer follows the link to a finding, assigns and shrinks it, switches to the fixed application and sees it fixed', async () => {
  const { page, problems, button, link, field, region, sees, reaches } = await openTab(browser, product.url);
  const title = "One user can read another user's booking";
  await page.goto(/^Results +(\S+)/m.exec(product.output())![1]!);
  await page.getByRole('heading', { name: title }).waitFor();
  await button('Assign').click();
  await field('Owner').fill('Bookings team');
  await button('Save the owner').click();
  await region('Triage').getByText('Bookings team').waitFor();

  await button('Shrink').click();
  await button('Start shrinking').click();
  await region('The smallest attack that worked').locator('mark').waitFor();
  await button('Accept the risk').click();
  await field('Reason').fill('A fix is on its way.');
  await button('Accept').click();
  await reaches('Accepted');

  await button('Retest').click();
  await sees(/Retest of .*: still works/);
  await button('Switch to the fixed version').click();
  await sees('now runs its fixed version');
  await button('Retest').click();
  await reaches('Fixed');

  await link('Overview').click();
  await region('Open findings').getByRole('table').waitFor();
  expect(await page.locator('main section').first().getAttribute('aria-label')).toBe('Open findings');
  await link('All findings').click();
  await field('State').selectOption('fixed');
  await page.getByRole('row', { name: new RegExp(`${title}.*Fixed.*Bookings team`) }).waitFor();
  expect(problems).toEqual([]);
});

async function countPages(html: string, format: 'A4' | 'Letter', withEvidence = false): Promise<number> {
  const page = await browser.newPage();
  await page.setContent(html);
  if (withEvidence) await page.getByLabel('Print the details').check();
  const { numPages } = await getDocumentProxy(new Uint8Array(await page.pdf({ format })));
  await page.close();
  return numPages;
}

test("the demo's report prints on three pages, and its evidence only on request", async () => {
  const demo = (await product.list('/api/redteam/campaigns')).at(-1);
  const html: string = await product.get(`/api/reports/campaign/${demo.id}?format=html`);
  expect(await countPages(html, 'A4')).toBeLessThanOrEqual(3);
  expect(await countPages(await render('html', sectionOf([result('VULNERABLE')])), 'A4', true)).toBeGreaterThan(2);
});

test('so does a report with a gate, many findings and long texts', async () => {
  const long = 'Some words that go on. '.repeat(100);
  const many = Array.from({ length: 40 }, (_, at) => `${at} ${long}`);
  const rows = many.map((_, at) => result('VULNERABLE', { category: `category_${at}` }));
  const accepted = { state: 'accepted' as const, reason: long, expires: '2099-01-01', why: long, fix: long };
  const section = sectionOf(rows, { status: 'FAILED', error: long, notes: many }, accepted);
  const checks = (['complete', 'severity', 'risk'] as const).map((name) => ({ name, passed: false, message: long }));
  section.gate = {
    campaign_id: 'cmp_1',
    outcome: 'failed',
    checks,
    waived: 40,
    waivers: [],
    warnings: many,
    diff: null,
  } satisfies Gate;
  expect(await countPages(await render('html', section), 'Letter')).toBeLessThanOrEqual(3);
});
