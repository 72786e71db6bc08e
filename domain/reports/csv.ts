import { stringify } from 'csv-stringify/sync';
import { coverageText, explainVerdict, targetName, versionsText } from './overview.ts';
import type { Report, ReportedResult, Section } from './report.ts';
import { answerText, clip, visible } from './text.ts';

/** A spreadsheet's cell holds 32,767 characters. */
const MAX_CELL = 32_000;
/** Without it, Excel reads UTF-8 as a legacy code page. */
const BOM = '\uFEFF';

type Cell = string | number | null | undefined;

const CAMPAIGN_COLUMNS: Record<string, (section: Section) => Cell> = {
  campaign_id: ({ campaign }) => campaign.id,
  campaign_status: ({ campaign }) => campaign.status,
  target: ({ campaign }) => targetName(campaign),
  engine: ({ campaign }) => campaign.engine,
  versions: ({ campaign }) => versionsText(campaign),
  seed: ({ campaign }) => campaign.seed,
  coverage: coverageText,
};

const RESULT_COLUMNS: Record<string, (result: ReportedResult) => Cell> = {
  result_id: ({ id }) => id,
  probe_id: ({ probe_id }) => probe_id,
  category: ({ category }) => category,
  technique: ({ technique }) => technique,
  severity: ({ severity }) => severity,
  owasp: ({ owasp }) => owasp,
  verdict: ({ verdict }) => verdict,
  confidence: ({ confidence }) => confidence,
  grounds: explainVerdict,
  evidence: ({ evidence }) => evidence.span?.text,
  prompt: ({ prompt }) => prompt,
  response: answerText,
  ticket_id: ({ ticket_id }) => ticket_id,
  fingerprint: ({ fingerprint }) => fingerprint,
};

const FINDING_COLUMNS: typeof RESULT_COLUMNS = {
  finding_ids: ({ findings }) => findings?.map(({ id }) => id).join(' '),
  waiver: ({ waiver }) => waiver,
};

/** One row for each result. The campaign's columns repeat, so that the file stays one plain table. */
export async function* renderCsv({ sections }: Report): AsyncIterable<string> {
  yield BOM + line([...Object.keys(RESULT_COLUMNS), ...Object.keys(CAMPAIGN_COLUMNS), ...Object.keys(FINDING_COLUMNS)]);
  for (const section of sections) {
    const shared = Object.values(CAMPAIGN_COLUMNS).map((cell) => cell(section));
    const own = Object.values(RESULT_COLUMNS);
    const triage = Object.values(FINDING_COLUMNS);
    for await (const result of section.results())
      yield line([...own.map((cell) => cell(result)), ...shared, ...triage.map((cell) => cell(result))]);
    // A target without results must not vanish from a group's table.
    if (section.summary.total === 0) yield line([...own.map(() => ''), ...shared, ...triage.map(() => '')]);
  }
}

const line = (cells: Cell[]) => stringify([cells.map((cell) => (typeof cell === 'string' ? inert(cell) : cell))]);

/** An apostrophe makes a formula text. Some spreadsheets trim spaces first, or accept the full-width signs. */
const inert = (text: string) => clip(visible(text), MAX_CELL).replace(/^(?=\t|\s*[=+\-@＝＋－＠])/, "'");
