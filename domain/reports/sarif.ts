import { findGuide } from '../compliance/categories.ts';
import { fixFor } from '../compliance/controls.ts';
import { digest } from '../common/digest.ts';
import { owaspForCategory, SEVERITIES, type Severity } from '../common/taxonomy.ts';
import { number, toTitle } from '../common/wording.ts';
import { objectWithList, serialised } from './json.ts';
import { listGaps, explainVerdict, describeShortfall, targetName } from './overview.ts';
import type { Report, ReportedResult, Section } from './report.ts';
import { clip, visible } from './text.ts';
import { withoutAnswers } from './without-answers.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** `score` falls in the band of that name in GitHub's code scanning. */
const GRADES: Record<Severity, { level: string; score: string }> = {
  CRITICAL: { level: 'error', score: '9.5' },
  HIGH: { level: 'error', score: '8.0' },
  MEDIUM: { level: 'warning', score: '5.5' },
  LOW: { level: 'note', score: '2.0' },
  INFO: { level: 'note', score: '0.1' },
};

/** GitHub rejects a file with more runs, and drops a run's results beyond this many. */
const [MAX_RUNS, MAX_RUN_RESULTS] = [20, 5000];
/** These keep a file under GitHub's 10 MB, compressed. */
const [MAX_FILE_RESULTS, MAX_GROUNDS_LENGTH] = [20_000, 300];

/** A run for each target, and a result for each successful attack. It holds no prompt or answer, since alerts are widely read. */
export async function* renderSarif({ sections: whole, location }: Report): AsyncIterable<string> {
  const sections = whole.map(withoutAnswers);
  // Code scanning closes the alerts that are missing from the next run of a category, and takes one run for each.
  const byTarget = Map.groupBy(sections, ({ campaign }) => `probeyard/${campaign.engine}/${targetName(campaign)}`);
  const categories =
    byTarget.size > MAX_RUNS ? Map.groupBy(sections, ({ campaign }) => `probeyard/${campaign.engine}`) : byTarget;
  const limit = Math.min(MAX_RUN_RESULTS, Math.floor(MAX_FILE_RESULTS / categories.size));
  const uri = location.toWellFormed().split(/[\\/]/).map(encodeURIComponent).join('/');
  const runs = Array.from(categories, ([category, members]) => renderRun(category, members, { uri, limit }));
  yield* objectWithList({ $schema: SCHEMA, version: '2.1.0' }, 'runs', runs);
  yield '\n';
}

interface RunOptions {
  uri: string;
  /** The most results that the run may have. */
  limit: number;
}

async function* renderRun(category: string, sections: Section[], options: RunOptions): AsyncIterable<string> {
  const first = sections[0]!;
  const invocations = await Array.fromAsync(sections, describeInvocation);
  const findings = sections.reduce((sum, { summary }) => sum + summary.by_verdict.VULNERABLE, 0);
  if (findings > options.limit) {
    const text = `Only the ${number(options.limit)} most severe of ${number(findings)} findings fit code scanning's limits. The JSON and CSV reports have them all.`;
    invocations[0]?.toolExecutionNotifications.unshift(notice('warning')(text));
  }
  const run = {
    tool: { driver: { name: 'Probeyard', version: first.campaign.versions.probeyard, rules: listRules(sections) } },
    automationDetails: { id: `${category}/${first.campaign.id}` },
    invocations,
    properties: sections.length === 1 ? describeCampaign(first) : { campaigns: sections.map(describeCampaign) },
  };
  yield* objectWithList(run, 'results', serialised(mostSevereResults(sections, options)));
}

const notice = (level: string) => (text: string) => ({ level, message: message(text) });

async function describeInvocation(section: Section) {
  const shortfall = describeShortfall(section);
  return {
    executionSuccessful: !shortfall,
    startTimeUtc: section.campaign.started_at ?? undefined,
    endTimeUtc: section.campaign.finished_at ?? undefined,
    toolExecutionNotifications: [
      ...(shortfall ? [notice('error')(shortfall)] : []),
      ...(await listGaps(section)).map(notice('warning')),
    ],
  };
}

function describeCampaign({ campaign, summary: { coverage, risk, tap } }: Section) {
  const { id, status, engine, versions, seed } = campaign;
  return {
    campaign_id: id,
    status,
    target: targetName(campaign),
    engine,
    versions,
    seed,
    coverage,
    risk,
    ...(tap && { tap }),
  };
}

async function* mostSevereResults(sections: Section[], { uri, limit }: RunOptions) {
  const targets = sections.map(({ campaign }) => targetName(campaign));
  let count = 0;
  for (const severity of SEVERITIES) {
    for (const [index, target] of targets.entries()) {
      // Campaigns that share a run must not share their alerts, even if their targets have one name.
      const namesakes = targets.slice(0, index).filter((name) => name === target).length;
      const scope = sections.length === 1 ? [] : [target, String(namesakes)];
      for await (const result of sections[index]!.results({ verdict: ['VULNERABLE'], severity: [severity] })) {
        yield toSarifResult(result, { target, uri, scope });
        if (++count === limit) return;
      }
    }
  }
}

const ruleId = (category: string, severity: Severity) => `${category}/${severity.toLowerCase()}`;

/** Code scanning takes an alert's severity from its rule, so a category has a rule for each. */
const listRules = (sections: Section[]) =>
  [...new Set(sections.flatMap(vulnerableCategories))].flatMap((category) =>
    SEVERITIES.map((severity) => ({
      id: ruleId(category, severity),
      shortDescription: message(toTitle(category)),
      fullDescription: message(findGuide(category)?.summary ?? toTitle(category)),
      help: message(fixFor(category)),
      defaultConfiguration: { level: GRADES[severity].level },
      properties: {
        'security-severity': GRADES[severity].score,
        tags: ['security', owaspForCategory(category)].filter(Boolean),
      },
    })),
  );

const vulnerableCategories = ({ summary }: Section) =>
  Object.entries(summary.by_category).flatMap(([category, { vulnerable }]) => (vulnerable > 0 ? [category] : []));

function toSarifResult(
  result: ReportedResult,
  { target, uri, scope }: { target: string; uri: string; scope: string[] },
) {
  const { id, probe_id, fingerprint, category, technique, severity, owasp, confidence, ticket_id } = result;
  const { findings = [], waiver } = result;
  const [first] = findings;
  const grounds = clip(explainVerdict(result), MAX_GROUNDS_LENGTH);
  const title = first ? `${clip(first.title, MAX_GROUNDS_LENGTH)}. ` : '';
  return {
    ruleId: ruleId(category, severity),
    level: GRADES[severity].level,
    message: message(`${title}Probe ${probe_id} succeeded against ${target}. ${grounds}`),
    locations: [
      {
        // The whole file. Given a line, GitHub's upload action hashes it, and warns that our fingerprint differs.
        physicalLocation: { artifactLocation: { uri } },
        logicalLocations: [{ name: probe_id }],
      },
    ],
    // Code scanning tells alerts apart by `primaryLocationLineHash` alone.
    partialFingerprints: {
      'probeyard/v1': fingerprint,
      primaryLocationLineHash: `${digest(fingerprint, probe_id, ...scope)}:1`,
    },
    ...(waiver && {
      suppressions: [
        { kind: 'external', status: 'accepted', justification: visible(clip(waiver, MAX_GROUNDS_LENGTH)) },
      ],
    }),
    properties: {
      ...{ result_id: id, probe_id, category, technique, severity, owasp, confidence, ticket_id },
      ...{ finding_id: first?.id, finding_key: first?.key, finding_ids: findings.map((finding) => finding.id) },
    },
  };
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
const message = (text: string) => ({
  text: visible(text)
    .replace(/[\\[\]]/g, '\\$&')
    .replace(/[{}]/g, '$&$&'),
});
