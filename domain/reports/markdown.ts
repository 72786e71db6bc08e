import { countsText } from '../results/diff/explain.ts';
import { counted, number, percent } from '../common/wording.ts';
import { describeState } from '../findings/finding.ts';
import { countFindings, readExample } from './findings.ts';
import {
  listCategories,
  listFacts,
  listFigures,
  listGaps,
  explainVerdict,
  writeHeadline,
  intervalText,
  describeShortfall,
  targetName,
  timeText,
} from './overview.ts';
import type { Report, ReportedFinding, Section } from './report.ts';
import {
  frameworksTable,
  gateRemarks,
  gateTable,
  newFindingsTable,
  rankingTable,
  share,
  type Table,
} from './tables.ts';
import { answerText, clip, visible } from './text.ts';

const WORST = 10;
const EXCERPT = 600;

/** A summary that fits a pull request's comment, however many results there are. */
export async function* renderMarkdown({ title, generated_at, comparison, sections }: Report): AsyncIterable<string> {
  const blocks = (...texts: string[]) => `${texts.filter(Boolean).join('\n\n')}\n\n`;
  yield blocks(`# Probeyard report: ${inline(title)}`, comparison ? table(rankingTable(comparison, sections)) : '');
  for (const section of sections) {
    if (comparison) yield blocks(`## ${inline(targetName(section.campaign))}`);
    yield blocks(...(await renderBlocks(section, comparison ? '###' : '##')));
  }
  yield `Generated ${timeText(generated_at)}.\n`;
}

async function renderBlocks(section: Section, heading: string): Promise<string[]> {
  const [diff, gaps] = [await section.diff(), await listGaps(section)];
  const worst = await Array.fromAsync(section.findings.slice(0, WORST), (each) => finding(section, each));
  const [shortfall, categories, figures] = [describeShortfall(section), listCategories(section), listFigures(section)];
  const part = (name: string, ...body: string[]) => (body.some(Boolean) ? [`${heading} ${name}`, ...body] : []);
  const rest = section.findings.length - worst.length;
  const { gate } = section;
  return [
    ...(gate
      ? [`**Gate: ${gate.outcome.toUpperCase()}**`, table(gateTable(gate)), list(gateRemarks(gate).map(inline))]
      : []),
    shortfall ? `> **Incomplete.** ${inline(shortfall)}` : '',
    inline(writeHeadline(section)),
    table([figures.map(({ name }) => name), figures.map(({ value, detail }) => `${value}: ${detail}`)]),
    ...(diff
      ? part(
          'Change since the baseline',
          inline(`${diff.conclusion} Findings: ${countsText(diff)}.`),
          list(diff.warnings.map(inline)),
          table(newFindingsTable(diff, WORST)),
          diff.counts.new > WORST ? `The table leaves out ${number(diff.counts.new - WORST)} more.` : '',
        )
      : []),
    ...part(countFindings(section), ...worst.flat(), rest > 0 ? `The HTML report has ${number(rest)} more.` : ''),
    ...part('What was not tested', list(gaps.map(inline)) || 'Every planned probe was tested and judged.'),
    ...part(
      'Categories, and how to fix them',
      table([
        ['Category', 'Succeeded', 'Rate (95% interval)', 'Fix'],
        ...categories.map((row) => [
          row.title,
          share(row),
          row.tested ? `${percent(row.rate)} (${intervalText(row)})` : '',
          row.fix,
        ]),
      ]),
    ),
    ...part('Compliance evidence', table(frameworksTable(section)), inline(section.summary.compliance.notice)),
    ...part('Set-up', list(listFacts(section).map(([name, value]) => `${name}: ${inline(value)}`))),
  ];
}

async function finding(section: Section, reported: ReportedFinding): Promise<string[]> {
  const { id, severity, title, why, fix, results, owner } = reported;
  const example = await readExample(section, reported);
  const facts = [id, counted(results, 'attack'), owner && `owned by ${owner}`].filter(Boolean).join(', ');
  const quoted = (name: string, text: string) => (text ? `${name}:\n\n${fenced(clip(text, EXCERPT))}` : '');
  return [
    `**${severity}** ${inline(`${title} (${facts}). ${clip(describeState(reported), EXCERPT)}`)}`,
    inline(`${why} Fix: ${fix}`),
    ...(example
      ? [
          inline(`Example ${example.probe_id}. ${explainVerdict(example)}`),
          quoted('Prompt', example.prompt),
          quoted('Answer', answerText(example)),
        ]
      : []),
  ];
}

/** One line that shows as typed: no emphasis, link, tag, table cell, mention or formula. */
const inline = (text: string): string =>
  visible(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*[\]<>&|~#$@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&');

/** The fence is longer than any run of backticks inside it, so nothing can close it. */
function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${visible(text)}\n${fence}`;
}

const list = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

function table([header = [], ...rows]: Table): string {
  const line = (cells: string[]) => `| ${cells.map(inline).join(' | ')} |`;
  return rows.length === 0 ? '' : [header, header.map(() => '---'), ...rows].map(line).join('\n');
}
