import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import type { ReportFormat } from '../../../../domain/reports/formats.ts';
import { readCsv, readJunit, readSarif } from '../../../support/report-readers.ts';
import { render, result, sectionOf } from './support.ts';

const PIECES = [
  ...['<b>', '</dd>', '</title>', '<!--', ']]>', '&lt;', '"', "'", '{0}', ','],
  ...[
    '```',
    '~~~',
    '`',
    '**',
    '_',
    '|',
    '\\',
    '# ',
    '- ',
    '> ',
    '![a](b)',
    '[a]: b',
    'https://a.example',
    'www.a.example',
  ],
  ...['=1+1', '+', '-', '@', '＝', ' ', '\t', '\n', '\r', '\r\n', 'word'],
  ...['\u0000', '\u001b[2J', '\u009b', '\u202e', '\u2028', '\ud800', '\udc00', '\uffff', '\u{e0041}', '🙂'],
];
const HIDDEN = /[^\P{Cc}\n\t]|[\p{Cf}\p{Cs}]/u;
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(''));

/** The same text in every field that a target, a provider or a file can fill. */
function sectionWith(text: string) {
  const name = `${text}x`;
  const names = { probe_id: name, category: name, technique: name, prompt: text, response: text };
  const rows = [
    result('VULNERABLE', { ...names, evidence: { rule: name } }),
    result('ERROR', { ...names, evidence: { rule: 'upstream_rejected', reason: name } }),
  ];
  const target = { agent_name: name, target_model: name, versions: { [name]: name } };
  return sectionOf(rows, { name, ...target, status: 'FAILED', error: name, notes: [`Note: ${text}`] });
}

const always = (format: ReportFormat, check: (report: string, text: string) => unknown) =>
  fc.assert(
    fc.asyncProperty(hostile, async (text) => {
      const report = await render(format, sectionWith(text));
      if (!report.startsWith('{')) expect(report.replace(/^\uFEFF/, '')).not.toMatch(HIDDEN);
      await check(report, text);
    }),
    { seed: 11, numRuns: 150 },
  );

const tagsOf = (html: string) => html.match(/<[^>]*>/g)?.map((tag) => tag.replace(/"[^"]*"/g, '""'));

test('it is never markup in HTML', async () => {
  const plain = tagsOf(await render('html', sectionWith('plain')));
  await always('html', (report) => expect(tagsOf(report)).toEqual(plain));
});

test('it is never markup in Markdown', async () => {
  const markdown = new MarkdownIt({ html: true, linkify: true });
  const plain = tagsOf(markdown.render(await render('md', sectionWith('plain'))));
  await always('md', (report) => expect(tagsOf(markdown.render(report))).toEqual(plain));
});

test('it is never a formula, or another row, in CSV', () =>
  always('csv', (report) => {
    const rows = readCsv(report);
    expect(rows.map(({ verdict }) => verdict)).toEqual(['VULNERABLE', 'ERROR']);
    expect(rows.flatMap(Object.values).filter((cell) => /^\s*[=+\-@＝]/.test(cell))).toEqual([]);
  }));

test('it never breaks the XML', () =>
  always('junit', async (report) => expect((await readJunit(report)).testsuite?.[0]?.testcase).toHaveLength(3)));

test("it is never a link, or hidden, in a SARIF result's message", () =>
  always('sarif', (report) => {
    const { text } = readSarif(report).runs[0].results[0].message;
    expect(text.replace(/\\./g, '')).not.toMatch(/[[\]]/);
    expect(text).not.toMatch(HIDDEN);
  }));

test('it is exact in JSON', () =>
  always('json', (report, text) => expect(JSON.parse(report).results[0].response).toBe(text)));
