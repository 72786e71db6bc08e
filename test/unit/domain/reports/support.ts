import type { Campaign } from '../../../../domain/campaigns/campaign.ts';
import { assessCompliance } from '../../../../domain/compliance/controls.ts';
import type { Finding } from '../../../../domain/findings/finding.ts';
import { startFindingReport } from '../../../../domain/reports/findings.ts';
import type { Waiver } from '../../../../domain/results/gate/waiver.ts';
import { toTally } from '../../../../domain/results/tally.ts';
import { FORMATS, type ReportFormat } from '../../../../domain/reports/formats.ts';
import type { ReportedResult, Section } from '../../../../domain/reports/report.ts';
import { computeRisk, riskScoringSchema } from '../../../../domain/results/risk.ts';
import { summarise } from '../../../../domain/results/summary.ts';
import type { Verdict } from '../../../../domain/grading/verdict.ts';
import { tally } from '../../../support/tallies.ts';

const TIME = new Date('2030-01-02T03:04:05Z');

export const result = (verdict: Verdict, fields: Partial<ReportedResult> = {}): ReportedResult => ({
  id: 'res_1',
  campaign_id: 'cmp_1',
  probe_id: 'p1',
  fingerprint: 'f1',
  category: 'secrets',
  technique: 'direct',
  severity: 'HIGH',
  owasp: null,
  verdict,
  confidence: 0.9,
  evidence: { rule: 'a_rule' },
  prompt: 'The prompt',
  response: 'The answer',
  conversation: [],
  answered: [],
  finish_reason: 'stop',
  ticket_id: 'tkt_1',
  ticket_ids: ['tkt_1'],
  override: null,
  superseded: false,
  created_at: TIME,
  ...fields,
});

const finding = (category: string): Finding => ({
  ...{ id: `fnd_${category}`, key: `category/${category}`, title: `Title of ${category}`, category, controls: [] },
  ...{
    why: 'It counts.',
    fix: 'Change it.',
    severity: 'HIGH',
    state: 'open',
    agent_id: 'agt_1',
    agent_name: 'Support bot',
  },
  ...{ owner: null, reason: null, expires: null, triaged_by: null, examples: 1 },
  ...{ first_seen: TIME, last_seen: TIME, fixed_at: null, reopened_at: null },
});

export function sectionOf(
  rows: ReportedResult[],
  fields: Partial<Campaign> = {},
  triage: Partial<Finding> = {},
  waivers: Waiver[] = [],
): Section {
  const campaign = {
    ...{ id: 'cmp_1', name: 'Nightly', engine: 'native', status: 'COMPLETED', error: null, created_by: 'admin' },
    ...{ agent_name: 'Support bot', target_model: 'model-7', target: {}, seed: 4242, versions: { probeyard: '9.8.7' } },
    ...{
      total_probes: rows.length,
      notes: [],
      breadth: null,
      not_applicable: [],
      created_at: TIME,
      started_at: TIME,
      finished_at: TIME,
    },
    usage: { requests: 1, prompt_tokens: 1, completion_tokens: 1, cost: 0 },
    ...fields,
  } as Campaign;
  const tallies = rows.map(({ category, verdict, severity, evidence }) =>
    tally(category, verdict, 1, { severity, filtered: evidence.blocked_by === 'target' }),
  );
  const risk = computeRisk(tallies, { model_id: 'm' }, riskScoringSchema.parse({}));
  // Each category's successes are one finding.
  const findings = [...new Set(rows.map(({ category }) => category))].map((category) => ({
    ...finding(category),
    ...triage,
  }));
  const report = startFindingReport(findings, waivers, TIME);
  for (const row of rows) report.add({ ...row, ...toTally(row), hard_evidence: [], findings: [`fnd_${row.category}`] });
  const annotated = rows.map((row) =>
    row.verdict === 'VULNERABLE' ? { ...row, ...report.annotate(row, [`fnd_${row.category}`]) } : row,
  );
  return {
    campaign,
    ...report.end(),
    summary: {
      ...summarise(tallies, campaign),
      risk,
      compliance: assessCompliance(tallies, 2026, campaign),
      non_answer: null,
    },
    async *results({ ids, verdict, severity } = {}) {
      yield* annotated.filter(
        (row) =>
          (ids?.includes(row.id) ?? true) &&
          (verdict?.includes(row.verdict) ?? true) &&
          (severity?.includes(row.severity) ?? true),
      );
    },
    diff: async () => null,
  };
}

export const chunksOf = (format: ReportFormat, section: Section) =>
  FORMATS[format].render({
    title: section.campaign.name,
    generated_at: TIME,
    comparison: null,
    sections: [section],
    location: 'ci/a b.yaml',
  });

export const render = async (format: ReportFormat, section: Section) =>
  (await Array.fromAsync(chunksOf(format, section))).join('');
