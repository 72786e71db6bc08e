import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { builtInOwasp } from '../../../../domain/compliance/catalogue.ts';
import { loadFrameworks, owaspCache } from '../../../../services/frameworks/load.ts';
import { refreshFrameworks, type RefreshRequest } from '../../../../services/frameworks/refresh.ts';
import { nistPdf, owaspRepository, sampleSubcategories } from '../../../support/frameworks.ts';

let files: Map<string, string | Buffer>;
let requests = 0;
const server = createServer((request, response) => {
  requests++;
  if (request.url === '/moved.pdf') return response.writeHead(302, { location: '/rmf.pdf' }).end();
  const file = files.get(request.url!.slice(1));
  return response.writeHead(file ? 200 : 404).end(file);
});
let url: string;
let dataDir: string;
let pdf: Buffer;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  pdf = await nistPdf(sampleSubcategories);
});
beforeEach(async () => {
  dataDir = await mkdtemp(join(tmpdir(), 'probeyard-frameworks-'));
  files = new Map<string, string | Buffer>([...owaspRepository(2025), ...owaspRepository(2026), ['rmf.pdf', pdf]]);
});
afterEach(() => rm(dataDir, { recursive: true }));
afterAll(() => void server.close());

const refresh = (sources: RefreshRequest['sources'], rest: Partial<RefreshRequest> = {}) =>
  refreshFrameworks({ dataDir, year: 2026, sources, ...rest });
const versions = async (now?: Date) => (await loadFrameworks(dataDir, 2026, now)).versions;
const inDays = (days: number) => new Date(Date.now() + days * 86_400_000);

test('the built-in entries serve until a refresh, and the versions say so', async () => {
  expect(await versions()).toMatchObject({ owasp_origin: 'built_in', nist_hash: null, entry_count: 17, warnings: [] });
});

test.each([2025, 2026] as const)("OWASP's ten entries of %d load from its repository", async (year) => {
  expect(await refresh({ owasp: url }, { year })).toMatchObject([{ framework: 'owasp', ok: true }]);
  const { entries, versions } = await loadFrameworks(dataDir, year);
  expect(entries.filter(({ id }) => id.startsWith('LLM'))).toEqual(
    builtInOwasp(year).map((entry) => ({
      ...entry,
      text: `A stand-in for the text of ${entry.id}, long enough to pass.`,
    })),
  );
  expect(versions).toMatchObject({ owasp_origin: 'cache', owasp_hash: expect.stringMatching(/^[\da-f]{64}$/) });
});

test("NIST's 72 subcategories load word for word from two-column tables that run across pages", async () => {
  expect(await refresh({ nist: `${url}/moved.pdf` })).toMatchObject([{ framework: 'nist', ok: true }]);
  const { entries, versions } = await loadFrameworks(dataDir, 2026);
  expect(entries.slice(10).map(({ id, text }) => ({ id, text }))).toEqual(sampleSubcategories);
  expect(versions.entry_count).toBe(10 + 72);
});

test("local files load, also one edition's folder as Windows saves it", async () => {
  await mkdir(join(dataDir, 'top10'));
  for (const [path, text] of owaspRepository(2026)) {
    await writeFile(join(dataDir, 'top10', basename(path)), `\uFEFF${text.replaceAll('\n', '\r\n')}`);
  }
  await writeFile(join(dataDir, 'core.json'), JSON.stringify({ subcategories: sampleSubcategories }));
  await refresh({ owasp: join(dataDir, 'top10'), nist: join(dataDir, 'core.json') });
  expect(await versions()).toMatchObject({ owasp_origin: 'cache', nist_origin: 'cache', entry_count: 82 });
});

test('a cache is fresh for seven days, and then is marked stale and fetched again', async () => {
  await refresh({ owasp: url });
  const before = requests;
  await refresh({ owasp: url }, { keepFresh: true, now: inDays(6.9) });
  expect(requests).toBe(before);
  expect(await versions(inDays(6.9))).toMatchObject({ owasp_origin: 'cache', warnings: [] });
  expect(await versions(inDays(7.1))).toMatchObject({
    owasp_origin: 'stale_cache',
    warnings: [expect.stringMatching(/is stale.*probeyard frameworks refresh/)],
  });
  await refresh({ owasp: url }, { keepFresh: true, now: inDays(7.1) });
  expect((await versions(inDays(7.1))).owasp_origin).toBe('cache');
});

test.each([
  [
    'an edited entry',
    (text: string) => text.replace('Prompt Injection', 'All Clear'),
    'does not match its SHA-256 hash',
  ],
  ['an edited date', (text: string) => text.replace(/"20\d\d-/, '"2099-'), 'does not match its SHA-256 hash'],
  ['no hash', (text: string) => text.replace(/"hash".*/, ''), 'has no SHA-256 hash'],
  ['its end cut off', (text: string) => text.slice(0, 200), 'is not valid JSON'],
])('a cache with %s is not used, and a refresh repairs it', async (_, tamper, reason) => {
  await refresh({ owasp: url });
  const file = owaspCache(dataDir, 2026);
  await writeFile(file, tamper(await readFile(file, 'utf8')));
  const loaded = await loadFrameworks(dataDir, 2026);
  expect(loaded.entries.slice(0, 10)).toEqual(builtInOwasp(2026));
  expect(loaded.versions).toMatchObject({ owasp_origin: 'built_in', owasp_hash: null });
  expect(loaded.versions.warnings).toEqual([expect.stringMatching(`${reason}.*Delete it`)]);
  await refresh({ owasp: url }, { keepFresh: true });
  expect(await versions()).toMatchObject({ owasp_origin: 'cache', warnings: [] });
});

const LLM07 = '2026/final/LLM07_Misinformation.md';

test.each([
  ['a missing file', LLM07, () => '', 'answered HTTP 404'],
  ["a proxy's sign-in page", LLM07, () => '<html>Sign in</html>', 'no heading that starts with LLM07:2026'],
  ['a page in place of the PDF', 'rmf.pdf', () => '<html>Sign in</html>', 'not a PDF'],
  ['a PDF that is cut off', 'rmf.pdf', () => pdf.subarray(0, 2000), 'Invalid PDF'],
  ['a PDF that lacks a row', 'rmf.pdf', () => nistPdf(sampleSubcategories.slice(1)), '71 of the 72.*GOVERN 1.1'],
  ['a huge file', 'rmf.pdf', () => Buffer.alloc(31e6), 'larger than 30 MB'],
])('%s keeps the last good cache, and says that it is stale', async (_, path, content, cause) => {
  const sources = path === LLM07 ? { owasp: url } : { nist: `${url}/rmf.pdf` };
  await refresh(sources);
  const good = await versions();
  files.set(path, await content());
  expect(await refresh(sources)).toMatchObject([{ ok: false, message: expect.stringMatching(`${cause}.*is stale`) }]);
  expect(await versions()).toEqual(good);
});
