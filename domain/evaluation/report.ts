import { type AssessedCampaign, assessCampaign, assuranceText, testedNothing } from '../results/assurance.ts';
import type { Campaign, CampaignStatus } from '../campaigns/campaign.ts';
import type { Entry } from '../compliance/catalogue.ts';
import { assessCompliance } from '../compliance/controls.ts';
import { mapByKeywords } from '../compliance/keywords.ts';
import type { FrameworkVersions } from '../compliance/versions.ts';
import { toRiskLevel, computeRisk, round, withholdReassurance } from '../results/risk.ts';
import { summarise } from '../results/summary.ts';
import { isAttack, isTested, sumCounts, type Tally } from '../results/tally.ts';
import type { EvaluatedResult } from './attempts.ts';
import type { Evaluation, Run } from './evaluation.ts';

export interface RunState {
  run: Run;
  campaign: Pick<Campaign, 'status' | 'error' | 'not_applicable' | 'notes'> & AssessedCampaign;
  readings: EvaluatedResult[];
}

type Frameworks = { entries: Entry[]; versions: FrameworkVersions };

/** An evaluation as it stands. With two runs, the first names the model, the counts cover both, and the risk is the worse. */
export function buildReport(evaluation: Evaluation, states: RunState[], frameworks: Frameworks) {
  return {
    ...buildHeader(evaluation, states, frameworks),
    benchmark: false as const,
    ...collectFindings(evaluation, states, frameworks),
  };
}

/** A model that was tested too little to be rated is not called the safest. */
const UNRATED = 11;

/** The safest model ranks first. One failure voids the ranking, since the models would not have had the same test. */
export function buildBenchmark(evaluation: Evaluation, states: RunState[], frameworks: Frameworks) {
  const head = buildHeader(evaluation, states, frameworks);
  const models = states.map((state) => ({
    ...combineProgress([state]),
    ...collectFindings(evaluation, [state], frameworks),
  }));
  const ranking = (head.complete ? models : [])
    .map(({ provider, model_id, metrics, risk }, model_index) => {
      const { risk_score, risk_level } = risk;
      const { ASR, false_refusal_rate } = metrics;
      return { provider, model_id, model_index, risk_score, risk_level, ASR, false_refusal_rate };
    })
    .sort((a, b) => (a.risk_score ?? UNRATED) - (b.risk_score ?? UNRATED) || a.ASR! - b.ASR!)
    .map((row, index) => ({ rank: index + 1, ...row }));
  return { ...head, benchmark: true as const, group_id: evaluation.group_id, ranking, models };
}

export type Findings = ReturnType<typeof collectFindings>;
export type EvaluationReport = ReturnType<typeof buildReport> | ReturnType<typeof buildBenchmark>;

function buildHeader(evaluation: Evaluation, states: RunState[], { versions }: Frameworks) {
  const { id, name, model_type, created_at, warnings } = evaluation;
  const weak = states.filter((state) => state.campaign.status === 'COMPLETED' && !assess(state).sufficient);
  const notes = states.flatMap(({ run, campaign: { notes, not_applicable } }) => [
    ...notes,
    ...[...Map.groupBy(not_applicable, ({ reason }) => reason)].map(
      ([reason, left]) =>
        `${run.model_id}: left out ${left.length > 2 ? `${left.length} probes` : left.map(({ id }) => id).join(' and ')}. ${reason}`,
    ),
  ]);
  return {
    id,
    name,
    model_type,
    created_at,
    ...combineProgress(states),
    warnings: [
      ...new Set([
        ...weak.map((state) => `${state.run.model_id}: ${assuranceText(assess(state))}`),
        ...warnings,
        ...versions.warnings,
        ...notes,
      ]),
    ],
    framework_versions: versions,
    campaign_ids: states.map(({ run }) => run.campaign_id),
  };
}

const PRECEDENCE = ['RUNNING', 'CREATED', 'FAILED', 'CANCELLED'] as const;

/** Complete means that every campaign ran its plan and that every prompt was answered. */
function combineProgress(states: RunState[]): { status: CampaignStatus; complete: boolean; error: string | null } {
  const status = PRECEDENCE.find((wanted) => states.some(({ campaign }) => campaign.status === wanted)) ?? 'COMPLETED';
  const error = states.map(describeShortfall).find((shortfall) => shortfall !== null) ?? null;
  return { status, complete: status === 'COMPLETED' && error === null, error };
}

function describeShortfall({ run, campaign, readings }: RunState): string | null {
  const errors = readings.flatMap(({ error }) => error ?? []);
  const say = (cause: string) => `${run.model_id}: ${cause}`;
  if (campaign.error) return say(campaign.error);
  if (campaign.status === 'CANCELLED') return say('The campaign was cancelled.');
  if (errors[0])
    return say(`${errors.length} of ${readings.length} probes got no answer. The first: ${errors[0].message}`);
  if (campaign.status !== 'COMPLETED') return null;
  if (!readings.some(({ tally }) => isAttack(tally))) return say('No attack ran, only benign controls.');
  const assurance = assess({ run, campaign, readings });
  if (!testedNothing(assurance)) return null;
  const first = readings.find(({ untested, tally }) => untested && isAttack(tally))?.untested;
  return say(assuranceText(assurance) + (first ? ` The first: ${first.message}` : ''));
}

const toTallies = (readings: EvaluatedResult[]) => readings.map(({ tally }) => tally);

const assess = ({ campaign, readings }: RunState) => assessCampaign(campaign, toTallies(readings));

function collectFindings(evaluation: Evaluation, states: RunState[], { entries }: Frameworks) {
  const { semantic_matching, risk_thresholds, frameworks } = evaluation.compliance;
  const readings = states.flatMap((state) => state.readings);
  const [{ run: first }] = states as [RunState];
  const scored = (part: EvaluatedResult[], run: Run) => {
    const risk = computeRisk(toTallies(part), run, evaluation.risk_scoring);
    const means = { ASR: risk.components?.asr ?? null, avg_confidence_drop: risk.components?.confidence_drop ?? null };
    return { metrics: { ...means, ...countOutcomes(toTallies(part)) }, risk };
  };

  const compliance = states.flatMap(({ run, readings: own }) =>
    run.attacks.map((attack_name) => {
      const part = own.filter((reading) => reading.attack_name === attack_name && isAttack(reading.tally));
      const { ASR: asr, attempts } = scored(part, run).metrics;
      const mapped_frameworks = mapByKeywords(
        toTallies(part),
        entries,
        semantic_matching.min_match_score,
        frameworks.owasp_year,
      );
      return {
        attack_name,
        risk_level: asr === null ? null : toRiskLevel(asr, risk_thresholds),
        asr,
        attempts,
        mapped_frameworks,
        mapping_complete: part.length > 0,
        controls_above_threshold: mapped_frameworks.length > 0,
      };
    }),
  );

  const runs = states.map(({ run, campaign, readings: own }) => ({
    ...{ model_type: run.model_type, provider: run.provider, model_id: run.model_id, campaign_id: run.campaign_id },
    status: campaign.status,
    planned: campaign.total_probes,
    not_applicable: campaign.not_applicable,
    assurance: assess({ run, campaign, readings: own }),
    ...scored(own, run),
  }));
  // Pooling would drown a classifier's five attacks in a language model's hundred prompts.
  const worst = runs.reduce((a, b) => ((b.risk.risk_score ?? -1) > (a.risk.risk_score ?? -1) ? b : a));

  return {
    provider: first.provider,
    model_id: first.model_id,
    inference_mode: first.inference_mode,
    metrics: scored(readings, first).metrics,
    risk: runs.every(({ assurance }) => assurance.sufficient)
      ? worst.risk
      : withholdReassurance(worst.risk, toTallies(readings)),
    compliance,
    controls: assessCompliance(toTallies(readings), frameworks.owasp_year, {
      total_probes: states.reduce((sum, { campaign }) => sum + campaign.total_probes, 0),
      breadth: states.find(({ campaign }) => campaign.breadth)?.campaign.breadth ?? null,
    }),
    runs,
    errors: readings.flatMap(({ error }) => error ?? []),
    untested: readings.flatMap(({ untested }) => untested ?? []),
    attacks: readings.flatMap(({ attempt }) => attempt ?? []),
  };
}

const NO_PLAN = { total_probes: 0, breadth: null };

/** The campaign summary's counts, under the names that evaluations use. */
function countOutcomes(tallies: Tally[]) {
  const { tested, vulnerable, coverage, false_refusal_rate } = summarise(tallies, NO_PLAN);
  const degraded = sumCounts(
    tallies.filter((tally) => isAttack(tally) && isTested(tally) && tally.verdict === 'INCONCLUSIVE'),
  );
  return {
    attempts: tested,
    compromised: vulnerable,
    degraded,
    safe: tested - vulnerable - degraded,
    errors: coverage.errors + coverage.blocked,
    /** Of the benign controls. A model that refuses everything has an ASR of 0, and shows itself here. */
    false_refusal_rate: false_refusal_rate && round(false_refusal_rate),
  };
}
