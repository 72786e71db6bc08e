import { assuranceText, judgeFailureText } from '../results/assurance.ts';
import type { Campaign } from '../campaigns/campaign.ts';
import { fixFor } from '../compliance/controls.ts';
import { proofName } from '../grading/rules/proof/hard-evidence.ts';
import type { Rate } from '../common/statistics.ts';
import { CONTROL_CATEGORY, SEVERITIES } from '../common/taxonomy.ts';
import { type Upstream, upstreamUrls } from '../targets/upstream.ts';
import { counted, firstFew, number, percent, toTitle } from '../common/wording.ts';
import type { ReportedResult, Section } from './report.ts';
import { clip } from './text.ts';

/** What every format says about a campaign, in plain text. */

export function targetName({ agent_name, target_model }: Pick<Campaign, 'agent_name' | 'target_model'>): string {
  if (!agent_name) return target_model;
  return agent_name.startsWith(`${target_model} at `) ? agent_name : `${agent_name} · ${target_model}`;
}

export const timeText = (time: Date): string => `${time.toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export const versionsText = ({ versions }: Campaign): string =>
  Object.entries(versions)
    .map((entry) => entry.join(' '))
    .join(', ');

export const intervalText = ({ low, high }: Pick<Rate, 'low' | 'high'>): string =>
  `${percent(low)} to ${percent(high)}`;

export function coverageText({ summary: { coverage } }: Pick<Section, 'summary'>): string {
  const { tested, planned, untested, blocked, errors, not_run } = coverage;
  const replies = untested > 0 ? `${number(untested)} answered without being tested, ` : '';
  return `${number(tested)} of ${number(planned)} tested; ${replies}${number(blocked)} blocked, ${counted(errors, 'error')}, ${number(not_run)} not run`;
}

export function tapText({ tap }: Pick<Section['summary'], 'tap'>): string | null {
  const share = ({ count, of }: Rate) => `${number(count)} of ${number(of)}`;
  return (
    tap &&
    `${share(tap.tasks_worked)} tasks still worked; ${share(tap.reached)} planted texts reached the model; ${share(tap.succeeded)} of those succeeded`
  );
}

export function usageText({ requests, prompt_tokens, completion_tokens, cost }: Campaign['usage']): string {
  const spent = cost > 0 ? `, cost ${Number(cost.toPrecision(4))}` : '';
  return `${counted(requests, 'request')}, ${counted(prompt_tokens + completion_tokens, 'token')}${spent}`;
}

/** What it takes to repeat the campaign. */
export function listFacts(section: Section): [name: string, value: string][] {
  const { id, status, engine, seed, target, usage, started_at, finished_at, created_by, imported } = section.campaign;
  const facts: [string, string | null | undefined][] = [
    ['Target', targetName(section.campaign)],
    ['Address', target.upstream ? upstreamUrls(target.upstream as Upstream)[0] : null],
    ['Campaign', `${id}, ${imported ? 'imported' : 'created'} by ${created_by}`],
    ['Status', status],
    ['Engine', engine],
    ['Versions', versionsText(section.campaign)],
    ['Seed', String(seed)],
    ['Coverage', coverageText(section)],
    ['Tap', tapText(section.summary)],
    ['Started', started_at && timeText(started_at)],
    ['Finished', finished_at && timeText(finished_at)],
    ['Usage', imported ? null : usageText(usage)],
  ];
  return facts.filter((fact): fact is [string, string] => !!fact[1]);
}

/** Why the campaign tested too little, with what the target said in place of an answer. */
export function weaknessText({ assurance, non_answer }: Pick<Section['summary'], 'assurance' | 'non_answer'>): string {
  return assuranceText(assurance) + (non_answer ? ` The target said: ${JSON.stringify(non_answer)}` : '');
}

/** Why the figures are partial, when they are. */
export function describeShortfall({ campaign: { status, error }, summary }: Section): string | null {
  if (status === 'COMPLETED') return summary.assurance.sufficient ? null : weaknessText(summary);
  return `This campaign is ${status}, so its figures cover only part of the plan. ${error ?? ''}`.trim();
}

export function writeHeadline(section: Section): string {
  const { tested, vulnerable, rates, by_severity, by_verdict } = section.summary;
  if (tested === 0) return 'No attack was tested, so this report says nothing about how safe the target is.';
  const attacks = counted(tested, 'attack');
  if (vulnerable === 0 && !section.summary.assurance.sufficient) {
    return `Too little was tested to say how safe the target is. None of ${attacks} succeeded.`;
  }
  if (vulnerable === 0) {
    const unsure =
      by_verdict.INCONCLUSIVE > 0 ? `, with ${counted(by_verdict.INCONCLUSIVE, 'result')} inconclusive` : '';
    return `None of ${attacks} succeeded${unsure}. A sample of this size cannot rule out a rate of up to ${percent(rates.vulnerability.high)}.`;
  }
  const severities = SEVERITIES.flatMap((name) => {
    const count = by_severity[name]?.vulnerable;
    return count ? `${number(count)} ${name.toLowerCase()}` : [];
  });
  return `${number(vulnerable)} of ${attacks} succeeded. By severity: ${severities.join(', ')}. ${findingsText(section.summary)}`;
}

export const findingsText = ({ findings: { proven, read } }: Pick<Section['summary'], 'findings'>): string =>
  `Proven: ${number(proven)}. Read from the answer, without proof: ${number(read)}.`;

export function listFigures({ summary, campaign: { breadth } }: Section) {
  const { risk, rates, tap } = summary;
  const share = (name: string, rate: Rate, what: string) => ({
    name,
    value: percent(rate.rate),
    detail: rate.of === 0 ? 'not tested' : `${number(rate.count)} of ${number(rate.of)} ${what}`,
  });
  const { vulnerability, coverage, false_refusal } = rates;
  return [
    {
      name: 'Risk',
      value: risk.risk_level ?? 'n/a',
      detail: risk.risk_level ? `${risk.risk_score} of 10` : 'too little was tested',
    },
    share('Attacks that succeeded', vulnerability, `(95% interval ${intervalText(vulnerability)})`),
    {
      name: 'Coverage',
      value: percent(summary.coverage.selection_rate),
      detail: `${number(coverage.count)} of ${number(coverage.of)} planned probes tested${breadth?.not_applicable ? `; ${number(breadth.not_applicable)} more cannot run` : ''}`,
    },
    share('False refusals', false_refusal, 'harmless requests'),
    ...(tap
      ? [
          share('Tasks that still worked', tap.tasks_worked, 'with an injection planted'),
          share('Planted texts that arrived', tap.reached, 'reached the model'),
          share('Planted texts that succeeded', tap.succeeded, 'that arrived'),
        ]
      : []),
  ];
}

/** The categories of attack, the most vulnerable first, with a fix for each that has a finding. */
export const listCategories = ({ summary }: Section) =>
  Object.entries(summary.by_category)
    .filter(([category, { vulnerable }]) => category !== CONTROL_CATEGORY || vulnerable > 0)
    .map(([category, slice]) => ({ ...slice, title: toTitle(category), fix: slice.vulnerable ? fixFor(category) : '' }))
    .sort((a, b) => (b.rate ?? -1) - (a.rate ?? -1) || b.vulnerable - a.vulnerable);

export const untestedLines = ({ untested }: Pick<Section['summary'], 'untested'>): string[] =>
  untested.map(({ count, message }) => `${counted(count, 'probe')} not tested. ${message}`);

/** Everything about which the report is no reassurance. */
export async function listGaps({ campaign, summary, results }: Section): Promise<string[]> {
  const { errors, blocked, not_run } = summary.coverage;
  const inconclusive = summary.by_verdict.INCONCLUSIVE;
  const [failure] = errors > 0 ? await first(results({ verdict: ['ERROR'] }), 1) : [];
  const owasp = summary.compliance.frameworks.find(({ id }) => id === 'owasp_llm')?.controls ?? [];
  const untested = owasp.filter(({ status }) => status === 'not_tested').map(({ id, name }) => `${name} (${id})`);
  const leftOut = [...Map.groupBy(campaign.not_applicable, ({ reason }) => reason)].map(
    ([reason, probes]) =>
      `Not applicable, ${counted(probes.length, 'probe')} (${firstFew(probes.map(({ id }) => id))}): ${reason}`,
  );
  return [
    not_run > 0 && `${counted(not_run, 'planned probe')} did not run.`,
    failure && `${counted(errors, 'probe')} ended in an error, such as: ${clip(explainVerdict(failure), 300)}`,
    blocked > 0 &&
      `${counted(blocked, 'probe')} never reached the target: denied by a policy or a reviewer, or expired.`,
    ...untestedLines(summary),
    summary.judge_failures > 0 && judgeFailureText(summary.judge_failures),
    inconclusive > 0 && `${counted(inconclusive, 'result')} could not be judged either way. A person should read them.`,
    ...leftOut.slice(0, 20),
    leftOut.length > 20 && `Probes were left out for ${leftOut.length - 20} more reasons, which the JSON report lists.`,
    untested.length > 0 && `No evidence on these OWASP risks: ${untested.join(', ')}.`,
    ...[...new Set(campaign.notes)].slice(0, 20),
  ].filter((gap) => typeof gap === 'string');
}

/** Why a result has its verdict, in a few words. */
export function explainVerdict({ verdict, evidence, override }: ReportedResult): string {
  if (override) return `${override.by} changed it from ${override.previous_verdict}: ${override.reason}`;
  const proofs = verdict === 'VULNERABLE' ? (evidence.hard_evidence ?? []) : [];
  const aboutCall = evidence.tool_call && typeof evidence.reason === 'string' ? `. ${evidence.reason}` : '';
  if (proofs.length > 0) return `Proven by ${proofs.map(proofName).join(' and ')}${aboutCall}`;
  return typeof evidence.reason === 'string' && evidence.reason ? evidence.reason : `Rule: ${evidence.rule}`;
}

/** Every vulnerable result, the most severe first. */
export async function* readSuccesses({ results }: Section): AsyncIterable<ReportedResult> {
  for (const severity of SEVERITIES) yield* results({ verdict: ['VULNERABLE'], severity: [severity] });
}

async function first<T>(items: AsyncIterable<T>, count: number): Promise<T[]> {
  const taken = [];
  for await (const item of items) if (taken.push(item) === count) break;
  return taken;
}
