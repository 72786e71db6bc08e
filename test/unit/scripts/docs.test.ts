import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import MarkdownIt from 'markdown-it';
import { z } from 'zod';
import { optionTable } from '../../../scripts/docs/option-table.ts';
import { GENERATED_TABLE, PAGES, readPage, ROOT, withCurrentTables } from '../../../scripts/docs/pages.ts';
import { TABLES } from '../../../scripts/docs/tables.ts';

const parse = (text: string) => new MarkdownIt().parse(text, {});

/** The anchors that GitHub gives a page's headings. */
const anchors = (page: string) =>
  parse(readPage(page))
    .filter((_token, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_ -]/gu, '')
        .replaceAll(' ', '-'),
    );

const localLinks = (text: string) =>
  parse(text)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .map(String)
    .filter((link) => !URL.canParse(link));

const brokenLinks = (page: string, text = readPage(page)) =>
  localLinks(text).filter((link) => {
    const [path, anchor] = link.split('#');
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, file)) || (anchor !== undefined && !anchors(file).includes(anchor));
  });

test.each([...PAGES, 'CHANGELOG.md'])('every link and anchor in %s resolves', (page) => {
  expect(brokenLinks(page)).toEqual([]);
});

test('a missing file, image or heading is a broken link', () => {
  const text = '[a](docs/gone.md) ![b](gone.png) [c](#gone) [d](docs/ci.md#gone) [e](docs/ci.md#the-gate)';
  expect(brokenLinks('README.md', text)).toEqual(['docs/gone.md', 'gone.png', '#gone', 'docs/ci.md#gone']);
});

test('the README links to every page', () => {
  expect(['README.md', ...localLinks(readPage('README.md'))]).toEqual(expect.arrayContaining(PAGES));
});

test('the manual is under 24,000 words', () => {
  expect(PAGES.map(readPage).join(' ').split(/\s+/).length).toBeLessThan(24_000);
});

test.each(PAGES)('the option tables in %s are current, or else run `npm run docs`', async (page) => {
  expect(readPage(page)).toBe(await withCurrentTables(readPage(page)));
});

test('every option table is on exactly one page', () => {
  const shown = PAGES.flatMap((page) => Array.from(readPage(page).matchAll(GENERATED_TABLE), ([, name]) => name));
  expect(shown.sort()).toEqual(Object.keys(TABLES).sort());
});

test('a stale table is written again', async () => {
  const page = await withCurrentTables('<!-- generated:native -->\n\n| `removed` |\n\n<!-- end -->\n');
  expect(page).toContain('`mutators`');
  expect(page).not.toContain('removed');
});

test("a table has each field's default, description and choices", () => {
  const table = optionTable({
    mode: z.enum(['fast', 'slow']).default('fast').describe('The pace.'),
    tags: z.array(z.string()).default(['a', 'b']).describe('Either a|b.'),
    cloud: z.boolean().default(false).describe('Goes out.'),
    note: z.string().optional().describe('A note.'),
  });
  expect(table.split('\n').slice(2)).toEqual([
    '| `mode` | `fast` | The pace. One of `fast`, `slow`. |',
    '| `tags` | `a`, `b` | Either a\\|b. |',
    '| `cloud` | `false` | Goes out. |',
    '| `note` |  | A note. |',
  ]);
});

test('a field without a description is refused', () => {
  expect(() => optionTable({ depth: z.int() })).toThrow('The field depth needs a .describe() text');
});
