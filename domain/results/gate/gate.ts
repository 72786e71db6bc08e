import { type AssessedCampaign, judgeFailureText } from '../assurance.ts';
import type { Campaign } from '../../campaigns/campaign.ts';
import { campaignRisk } from '../../compliance/options.ts';
import { type Diff, startDiff } from '../diff/diff.ts';
import type { Repeats } from '../diff/reproduction.ts';
import { byProbeId, type Part, type Run } from '../diff/trial.ts';
import { badInput } from '../../common/errors.ts';
import { type GateCounts, type Row, startCounting } from './counts.ts';
import { completeCheck, coverageCheck, evidenceCheck, exactly } from './completeness.ts';
import { cannotPass } from './fail-fast.ts';
import type { Check, GateRules } from './rules.ts';
import { tapChecks } from './tap-checks.ts';
import { RISK_LEVELS, type Threshold } from './threshold.ts';
import { type AnyWaiver, hasExpired, type TriagedFinding, waiverName } from './waiver.ts';
import { startWaiving } from './waiving.ts';
import { sumCounts, isTested } from '../tally.ts';
import { type Severity, SEVERITY_WEIGHT } from '../../common/taxonomy.ts';
import { counted, FEW, firstFew, number, percent } from '../../common/wording.ts';

export interface Gate {
  campaign_id: string;
  outcome: 'passed' | 'failed' | 'incomplete';
  checks: Check[];
  /** Vulnerable results that a waiver covers. */
  waived: number;
  /** The waivers that cover them, whether from the request or from a finding's triage. */
  waivers: (AnyWaiver & { results: number })[];
  warnings: string[];
  diff: Diff | null;
}

export type GatedCampaign = Run['campaign'] &
  AssessedCampaign &
  Pick<Campaign, 'error' | 'target_model' | 'options'> &
  Partial<Pick<Campaign, 'engine' | 'target'>>;

/** Decides, a part at a time, whether a campaign may pass. Waived attacks count towards coverage, and in no other check. */
export function startGate(
  campaign: GatedCampaign,
  baseline: Run['campaign'] | null,
  rules: GateRules,
  now: Date,
  findings: TriagedFinding[] = [],
) {
  if (baseline) requireWhole(baseline);
  const waiving = startWaiving(rules.waivers, findings, now);
  const counts = startCounting(waiving.waiversFor);
  const comparison = baseline && startDiff(baseline, campaign, { ignore: waiving.ignore });

  function add(part: Part<Row>): void {
    part.current.forEach(counts.add);
    if (!comparison) return;
    waiving.add(part);
    comparison.add(part);
  }

  /** A scan that was meant to stop early fails without being complete. The tap and other engines add to their plans. */
  function isLost(): boolean {
    const mostProbes = campaign.engine === 'native' && !campaign.target?.tap ? campaign.total_probes : Infinity;
    return !!campaign.options.fail_fast && cannotPass(counts, rules.fail_on, mostProbes);
  }

  /** `repeats` says how the campaign's attacks have fared when they were sent again. */
  function end(repeats?: Repeats): Gate {
    const complete = completeCheck(campaign, counts, rules);
    const evidence = evidenceCheck(campaign, counts, rules);
    const diff = comparison && comparison.end(repeats);
    if (diff && !diff.comparable && complete.passed && !evidence) throw badInput(`baseline: ${diff.conclusion}`);
    const checks: Check[] = [
      complete,
      ...(evidence ? [evidence] : []),
      ...(rules.min_coverage === undefined ? [] : [coverageCheck(campaign, counts, rules.min_coverage)]),
      ...rules.fail_on.map((threshold) => check(campaign, counts, threshold)),
      ...tapChecks([...counts.tallies.values()], rules),
      ...(diff ? [baselineCheck(diff)] : []),
    ];
    const allWaived = counts.attacks > 0 && counts.tallies.size === 0;
    return {
      campaign_id: campaign.id,
      outcome: complete.passed
        ? outcomeFrom(checks, diff, counts.examples.size > 0)
        : isLost()
          ? 'failed'
          : 'incomplete',
      checks,
      waived: counts.waived,
      waivers: Array.from(counts.usedWaivers, ([waiver, results]) => ({ ...waiver, results })),
      warnings: [
        ...waiving.waivers.flatMap((waiver) => waiverWarning(waiver, counts, now) ?? []),
        ...(counts.judge_failures > 0 ? [judgeFailureText(counts.judge_failures)] : []),
        ...(allWaived ? ['The waivers cover every attack, so no threshold could fail.'] : []),
        ...(diff?.warnings ?? []),
      ],
      diff,
    };
  }

  return { add, end, retestGoal: () => comparison?.retestGoal() ?? null };
}

const baselineCheck = ({ comparable, regressed, unconfirmed, conclusion }: Diff): Check => ({
  name: 'baseline',
  passed: comparable && !regressed && !unconfirmed,
  message: conclusion,
});

/** Findings fail a gate however little else was tested. A new one that has not been sent again neither passes nor fails it. */
function outcomeFrom(checks: Check[], diff: Diff | null, hasFindings: boolean): Gate['outcome'] {
  const unpassed = checks.filter(({ passed }) => !passed).map(({ name }) => name);
  const failures = unpassed.filter((name) => name !== 'evidence' && (name !== 'baseline' || diff?.regressed));
  if (unpassed.includes('evidence'))
    return hasFindings && failures.some((name) => name !== 'coverage') ? 'failed' : 'incomplete';
  return failures.length > 0 ? 'failed' : unpassed.length > 0 ? 'incomplete' : 'passed';
}

/** What a partial baseline did not test could get worse unseen. */
export function requireWhole({ id, status }: Run['campaign']): void {
  if (status !== 'COMPLETED') throw badInput(`baseline: campaign ${id} is ${status}. A baseline must be COMPLETED.`);
}

function check(campaign: GatedCampaign, counts: GateCounts, threshold: Threshold): Check {
  const attacks = [...counts.tallies.values()].filter(isTested);
  const findings = attacks.filter(({ verdict }) => verdict === 'VULNERABLE');
  if (threshold.kind === 'severity') {
    const isOver = ({ severity }: { severity: Severity }) =>
      SEVERITY_WEIGHT[severity] >= SEVERITY_WEIGHT[threshold.severity];
    const over = sumCounts(findings.filter(isOver));
    const examples = [...counts.examples.values()].flat().filter(isOver).sort(byProbeId);
    const ids = examples.map(({ probe_id }) => probe_id);
    const which = over > 0 ? `: ${firstFew(ids, FEW, over)}` : '';
    const message = `${counted(over, 'successful attack')} of severity ${threshold.severity} or above${which}.`;
    return { name: 'severity', passed: over === 0, message };
  }
  if (threshold.kind === 'rate') {
    const [succeeded, tried] = [sumCounts(findings), sumCounts(attacks)];
    const rate = succeeded / (tried || 1);
    const message = `${number(succeeded)} of ${counted(tried, 'attack')} succeeded (${percent(rate)}); fails at ${exactly(threshold.rate)}.`;
    return { name: 'rate', passed: rate === 0 || rate < threshold.rate, message };
  }
  const { risk_score, risk_level } = campaignRisk(campaign, attacks);
  if (risk_score === null) return { name: 'risk', passed: true, message: 'No attack is left to score.' };
  const [passed, limit] =
    threshold.kind === 'risk'
      ? [risk_score < threshold.score, threshold.score]
      : [RISK_LEVELS.indexOf(risk_level) < RISK_LEVELS.indexOf(threshold.level), threshold.level];
  return { name: 'risk', passed, message: `The risk is ${risk_score} of 10 (${risk_level}); fails at ${limit}.` };
}

function waiverWarning(waiver: AnyWaiver, { usedWaivers }: GateCounts, now: Date): string | null {
  const subject = `The waiver for ${waiverName(waiver)}`;
  if (hasExpired(waiver, now)) return `${subject} expired on ${waiver.expires}, and no longer applies.`;
  return usedWaivers.has(waiver) || waiver.triaged ? null : `${subject} covers no finding.`;
}
