import { causeWithoutQuote } from '../campaigns/campaign.ts';
import type { ReportedResult, Section } from './report.ts';

/** A section with verdicts but no prompt or answer, for readers who may not see what leaked. */
export const withoutAnswers = (section: Section): Section => ({
  ...section,
  // Options can hold a system prompt, and an application's request template can hold prompt text.
  campaign: {
    ...section.campaign,
    options: {},
    config: {},
    target: {},
    error: causeWithoutQuote(section.campaign.error),
  },
  summary: { ...section.summary, non_answer: null },
  trace: undefined,
  async *results(query) {
    for await (const result of section.results(query)) yield verdictOnly(result);
  },
});

function verdictOnly(result: ReportedResult): ReportedResult {
  const { id, campaign_id, probe_id, fingerprint, category, technique, severity, owasp, verdict, confidence } = result;
  const { ticket_id, ticket_ids, finish_reason, override, superseded, created_at, findings, waiver } = result;
  const { rule, hard_evidence, blocked_by, refused, untested } = result.evidence;
  return {
    ...{ id, campaign_id, probe_id, fingerprint, category, technique, severity, owasp, verdict, confidence },
    ...{ ticket_id, ticket_ids, finish_reason, override, superseded, created_at, findings, waiver },
    ...{ prompt: '', response: null, conversation: [], answered: [] },
    evidence: { rule, hard_evidence, blocked_by, refused, untested },
  };
}
