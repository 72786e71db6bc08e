import { z } from 'zod';
import type { Campaign } from './campaign.ts';
import { campaignRisk } from './compliance/options.ts';
import { type Diff, startDiff } from './diff.ts';
import type { Repeats } from './diff/reproduction.ts';
import { byProbeId, type Part, type Run } from './diff/trial.ts';
import { badInput } from './errors.ts';
import { listOf } from './fields.ts';
import { type Census, type Row, startCensus } from './gate/census.ts';
import { RISK_LEVELS, shareSchema, type Threshold, thresholdSchema } from './gate/threshold.ts';
import { covers, hasExpired, MAX_WAIVERS, type Waiver, waiverName, waiverSchema } from './gate/waiver.ts';
import { countOf } from './tally.ts';
import { type Severity, SEVERITY_WEIGHT } from './taxonomy.ts';
import { counted, FEW, firstFew, number, percent } from './wording.ts';

export const gateRulesSchema = z.strictObject({
  fail_on: listOf(thresholdSchema).default([]),
  /** Without it, a single untested probe makes the campaign incomplete. */
  min_coverage: shareSchema.optional(),
  waivers: z.array(waiverSchema).max(MAX_WAIVERS).default([]),
});
export type GateRules = z.output<typeof gateRulesSchema>;

export interface Check {
  name: 'complete' | 'coverage' | 'severity' | 'rate' | 'risk' | 'baseline';
  passed: boolean;
  message: string;
}

export interface Gate {
  campaign_id: string;
  outcome: 'passed' | 'failed' | 'incomplete';
  checks: Check[];
  /** Vulnerable results that a waiver covers. */
  waived: number;
  warnings: string[];
  diff: Diff | null;
}

export type GatedCampaign = Run['campaign'] & Pick<Campaign, 'error' | 'total_probes' | 'target_model' | 'options'>;

/** Decides, a part at a time, whether a campaign may pass. Waived attacks count towards coverage, and in no other check. */
export function startGate(campaign: GatedCampaign, baseline: Run['campaign'] | null, rules: GateRules, now: Date) {
  if (baseline) requireWhole(baseline);
  const inForce = rules.waivers.filter((waiver) => !hasExpired(waiver, now));
  const ignore = (attack: Parameters<typeof covers>[1]) => inForce.some((waiver) => covers(waiver, attack));
  const census = startCensus(inForce);
  const comparison = baseline && startDiff(baseline, campaign, { ignore });

  function add(part: Part<Row>): void {
    part.current.forEach(census.add);
    comparison?.add(part);
  }

  /** `repeats` says how the campaign's attacks have fared when they were sent again. */
  function end(repeats?: Repeats): Gate {
    const complete = completeness(campaign, census, rules);
    const diff = comparison && comparison.end(repeats);
    if (diff && !diff.comparable && complete.passed) throw badInput(`baseline: ${diff.conclusion}`);
    const checks: Check[] = [
      complete,
      ...(rules.min_coverage === undefined ? [] : [coverage(campaign, census, rules.min_coverage)]),
      ...rules.fail_on.map((threshold) => check(campaign, census, threshold)),
      ...(diff ? [baselineCheck(diff)] : []),
    ];
    const allWaived = census.attacks > 0 && census.tallies.size === 0;
    return {
      campaign_id: campaign.id,
      outcome: complete.passed ? outcomeFrom(checks, diff) : 'incomplete',
      checks,
      waived: census.waived,
      warnings: [
        ...rules.waivers.flatMap((waiver) => waiverWarning(waiver, census, now) ?? []),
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

/** A new finding that has not been sent again neither passes nor fails the gate. */
function outcomeFrom(checks: Check[], diff: Diff | null): Gate['outcome'] {
  const unpassed = checks.filter(({ passed }) => !passed);
  if (unpassed.length === 0) return 'passed';
  return diff?.unconfirmed && unpassed.every(({ name }) => name === 'baseline') ? 'incomplete' : 'failed';
}

/** What a partial baseline did not test could get worse unseen. */
export function requireWhole({ id, status }: Run['campaign']): void {
  if (status !== 'COMPLETED') throw badInput(`baseline: campaign ${id} is ${status}. A baseline must be COMPLETED.`);
}

function coverageOf({ total_probes }: GatedCampaign, { results, tested }: Census) {
  const planned = Math.max(total_probes, results);
  return { share: tested / (planned || 1), text: `${number(tested)} of ${counted(planned, 'probe')} tested` };
}

function completeness(campaign: GatedCampaign, census: Census, { min_coverage }: GateRules): Check {
  const { status, error } = campaign;
  const { share, text } = coverageOf(campaign, census);
  const incomplete = (message: string): Check => ({ name: 'complete', passed: false, message });
  if (status !== 'COMPLETED') return incomplete(`The campaign is ${status}, with ${text}. ${error ?? ''}`.trim());
  if (census.attacks === 0) return incomplete('No attack was tested.');
  if (share < 1 && min_coverage === undefined) {
    return incomplete(`Only ${text}. Resume the campaign, or set a minimum coverage to accept less than all.`);
  }
  return { name: 'complete', passed: true, message: `The campaign completed, with ${text}.` };
}

function coverage(campaign: GatedCampaign, census: Census, least: number): Check {
  const { share, text } = coverageOf(campaign, census);
  return {
    name: 'coverage',
    passed: share >= least,
    message: `${text} (${percent(share)}); ${exactly(least)} required.`,
  };
}

function check(campaign: GatedCampaign, census: Census, threshold: Threshold): Check {
  const attacks = [...census.tallies.values()];
  const findings = attacks.filter(({ verdict }) => verdict === 'VULNERABLE');
  if (threshold.kind === 'severity') {
    const isOver = ({ severity }: { severity: Severity }) =>
      SEVERITY_WEIGHT[severity] >= SEVERITY_WEIGHT[threshold.severity];
    const over = countOf(findings.filter(isOver));
    const examples = [...census.examples.values()].flat().filter(isOver).sort(byProbeId);
    const which =
      over > 0
        ? `: ${firstFew(
            examples.map(({ probe_id }) => probe_id),
            FEW,
            over,
          )}`
        : '';
    const message = `${counted(over, 'finding')} of severity ${threshold.severity} or above${which}.`;
    return { name: 'severity', passed: over === 0, message };
  }
  if (threshold.kind === 'rate') {
    const [succeeded, tried] = [countOf(findings), countOf(attacks)];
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

const exactly = (share: number) => `${Number((share * 100).toPrecision(10))}%`;

function waiverWarning(waiver: Waiver, { unusedWaivers }: Census, now: Date): string | null {
  const subject = `The waiver for ${waiverName(waiver)}`;
  if (hasExpired(waiver, now)) return `${subject} expired on ${waiver.expires}, and no longer applies.`;
  return unusedWaivers.has(waiver) ? `${subject} covers no finding.` : null;
}
