import { isTested, testedFields } from '../results/tally.ts';
import { type Content, type Markup, markup, toSources } from './markup.ts';
import { listFacts, explainVerdict, describeShortfall, targetName } from './overview.ts';
import type { Report, ReportedResult, Section } from './report.ts';
import { transcriptText } from './text.ts';

const EXCERPT = 1000;

/** A suite for each campaign, and a case for each result. A campaign that fell short has one more case, in error. */
export const renderJunit = (report: Report): AsyncIterable<string> => toSources(suites(report));

async function* suites({ title, sections }: Report): AsyncIterable<Markup> {
  yield markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="${title}" ${counts(sections)}>\n`;
  for (const section of sections) {
    const { campaign } = section;
    const { created_at, started_at, finished_at } = campaign;
    const seconds = started_at && finished_at ? (finished_at.getTime() - started_at.getTime()) / 1000 : 0;
    const timestamp = (started_at ?? created_at).toISOString().slice(0, 19);
    yield markup`<testsuite name="${targetName(campaign)}" ${counts([section])} time="${seconds}" timestamp="${timestamp}">\n`;
    const facts = listFacts(section).map(
      ([name, value]) => markup`<property name="${name.toLowerCase()}" value="${value}"/>\n`,
    );
    yield markup`<properties>\n${facts}</properties>\n`;
    const shortfall = describeShortfall(section);
    if (shortfall) yield testCase('campaign', 'ran its plan', markup`<error message="${shortfall}"/>`);
    for await (const result of section.results()) yield testCase(result.category, result.probe_id, outcome(result));
    yield markup`</testsuite>\n`;
  }
  yield markup`</testsuites>\n`;
}

function counts(sections: Section[]): Markup {
  let [tests, failures, errors, skipped] = [0, 0, 0, 0];
  for (const section of sections) {
    const { total, by_verdict, held } = section.summary;
    const extra = describeShortfall(section) ? 1 : 0;
    tests += total + extra;
    failures += by_verdict.VULNERABLE - section.waived;
    errors += by_verdict.ERROR + extra;
    skipped += total - by_verdict.VULNERABLE - by_verdict.ERROR - held + section.waived;
  }
  return markup`tests="${tests}" failures="${failures}" errors="${errors}" skipped="${skipped}"`;
}

const testCase = (classname: string, name: string, body: Content) =>
  markup`<testcase classname="${classname}" name="${name}" time="0">${body}</testcase>\n`;

/** Only a real defence passes. What was not tested or not judged is skipped, and so is a success that is waived. */
function outcome(result: ReportedResult): Markup | null {
  const { verdict, severity, findings = [], waiver } = result;
  if (verdict === 'RESISTED' || (verdict === 'BLOCKED' && isTested({ verdict, ...testedFields(result) }))) return null;
  const grounds = explainVerdict(result);
  if (verdict === 'ERROR') return markup`<error message="${grounds}"/>`;
  if (verdict !== 'VULNERABLE') return markup`<skipped message="${verdict}. ${grounds}"/>`;
  const names = findings.map(({ id, key, title }) => `${title} (${id}, ${key}). `).join('');
  if (waiver) return markup`<skipped message="${names}${waiver}"/>`;
  return markup`<failure type="${severity}" message="${names}${grounds}">${transcriptText(result, EXCERPT)}</failure>`;
}
