import { judgeFailureText } from '../../domain/results/assurance.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import {
  coverageText,
  tapText,
  findingsText,
  untestedLines,
  usageText,
  weaknessText,
} from '../../domain/reports/overview.ts';
import type { Rate } from '../../domain/common/statistics.ts';
import { percent, riskScore } from '../../domain/common/wording.ts';
import type { CampaignSummary } from '../../services/campaigns/read.ts';
import { labelled } from './terminal.ts';

const rateText = ({ count, of, rate, low, high }: Rate) =>
  of === 0 ? 'not tested' : `${count} of ${of}, ${percent(rate)} (95% interval ${percent(low)} to ${percent(high)})`;

/** A finished campaign in a screenful. */
export function summaryText(campaign: Campaign, summary: CampaignSummary): string {
  const { rates, risk } = summary;
  const categories = Object.entries(summary.by_category)
    .filter(([, { vulnerable }]) => vulnerable > 0)
    .sort(([, a], [, b]) => (b.rate ?? 0) - (a.rate ?? 0));
  const rows = [
    ['Campaign', `${campaign.id} ${campaign.status} (${campaign.engine}, seed ${campaign.seed})`],
    ['Error', campaign.error],
    ['Incomplete', summary.assurance.sufficient ? null : weaknessText(summary)],
    ['Risk', risk.risk_score === null ? null : `${riskScore(risk.risk_score)} of 10, ${risk.risk_level}`],
    ['Vulnerable', rateText(rates.vulnerability)],
    ['', summary.vulnerable > 0 ? findingsText(summary) : null],
    ...categories.map(([name, { vulnerable, tested }]) => ['', `${name}: ${vulnerable} of ${tested}`]),
    ['Inconclusive', summary.by_verdict.INCONCLUSIVE || null],
    ['False refusals', rates.false_refusal.of > 0 ? rateText(rates.false_refusal) : null],
    ['Tap', tapText(summary)],
    ['Coverage', coverageText({ summary })],
    ...untestedLines(summary).map((line) => ['', line]),
    ['Judge', summary.judge_failures > 0 ? judgeFailureText(summary.judge_failures) : null],
    ['Usage', campaign.imported ? null : usageText(campaign.usage)],
    ['Not applicable', summary.not_applicable || null],
    ...campaign.notes.map((note) => ['Note', note]),
  ];
  return rows.flatMap(([name, value]) => (value === null ? [] : labelled(String(name), `${value}`))).join('\n');
}
