import { execa } from 'execa';
import { type Browser, chromium, type Page } from 'playwright-core';

const PATIENCE_MS = 90_000;

/** The system's Chromium, or the one that `CHROMIUM` names. No browser is downloaded. */
export async function launchChromium(): Promise<Browser> {
  const found = await execa(
    'sh',
    ['-c', 'command -v chromium || command -v chromium-browser || command -v google-chrome'],
    { reject: false },
  );
  const executablePath = process.env.CHROMIUM ?? found.stdout;
  if (!executablePath) throw new Error('These tests need Chromium. Install it, or set CHROMIUM to its path.');
  return chromium.launch({ executablePath, timeout: PATIENCE_MS });
}

/** A fresh profile. `problems` collects console errors, uncaught errors, alerts and requests to any other origin. */
export async function openTab(browser: Browser, baseURL: string) {
  const context = await browser.newContext({ baseURL, locale: 'en-US', timezoneId: 'UTC' });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const problems: string[] = [];
  page.on('console', (message) => message.type() === 'error' && problems.push(`console: ${message.text()}`));
  page.on('pageerror', ({ message }) => problems.push(`uncaught: ${message}`));
  page.on('dialog', (dialog) => problems.push(`alert: ${dialog.message()}`) && void dialog.dismiss());
  context.on(
    'request',
    (request) => request.url().startsWith(`${baseURL}/`) || problems.push(`outside: ${request.url()}`),
  );
  return { page, problems, ...controlsOf(page) };
}

export type Tab = Awaited<ReturnType<typeof openTab>>;

/** Finds things as a person or a screen reader would: by role and name. */
function controlsOf(page: Page) {
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const link = (name: string | RegExp) => page.getByRole('link', { name, exact: true }).first();
  const field = (label: string) =>
    page.getByLabel(label, { exact: true }).and(page.locator('input, select, textarea')).last();
  return {
    button,
    link,
    field,
    region: (name: string) => page.getByRole('region', { name, exact: true }),
    sees: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    reaches: (status: string) => page.locator('h1 + .badge', { hasText: status }).waitFor(),
    async signIn(token: string, path = '/') {
      await page.goto(path);
      await button('Use an API token instead').click();
      await field('API token').fill(token);
      await button('Sign in').click();
      await button('Sign out').waitFor();
    },
  };
}
