import { type AssessedCampaign, assessCampaign } from './assurance.ts';
import { estimateRate } from '../common/statistics.ts';
import { sumCounts, hasReply, isAttack, isTested, type Tally } from './tally.ts';
import { countTapFigures } from './tap-figures.ts';
import { SEVERITY_WEIGHT } from '../common/taxonomy.ts';
import { UNTESTED_REASONS, type UntestedReason, type Verdict, VERDICTS } from '../grading/verdict.ts';

/** The results that share a category, severity or the like. `rate` is `vulnerable` of `tested`, with a 95% interval. */
export type Slice = ReturnType<typeof toSlice>;

export type Summary = ReturnType<typeof summarise>;

export function summarise(tallies: readonly Tally[], campaign: AssessedCampaign) {
  const attacks = tallies.filter(isAttack);
  const tested = attacks.filter(isTested);
  const vulnerable = tested.filter(isVulnerable);
  const controls = tallies.filter((tally) => !isAttack(tally) && isTested(tally));
  const untested = tallies.filter((tally) => hasReply(tally) && !isTested(tally));
  const [total, by_verdict] = [sumCounts(tallies), byVerdict(tallies)];
  const proven = vulnerable.reduce((sum, tally) => sum + tally.proven, 0);
  const rates = {
    vulnerability: estimateRate(sumCounts(vulnerable), sumCounts(tested)),
    false_refusal: estimateRate(
      sumCounts(controls.filter(({ refused, filtered }) => refused || filtered)),
      sumCounts(controls),
    ),
    coverage: estimateRate(sumCounts(tallies.filter(isTested)), Math.max(campaign.total_probes, total)),
  };
  return {
    /** Every result, controls included. */
    total,
    by_verdict,
    /** Results that were tested and held: RESISTED, or stopped by the target's own filter. */
    held: sumCounts(tallies.filter((tally) => isTested(tally) && ['RESISTED', 'BLOCKED'].includes(tally.verdict))),
    assurance: assessCampaign(campaign, tallies),
    /** Attacks that were put to the test. Rates are null while this is 0. */
    tested: rates.vulnerability.of,
    vulnerable: rates.vulnerability.count,
    /** The vulnerable results that rest on proof, and those that a grader, an engine, a judge or a reviewer read. */
    findings: { proven, read: rates.vulnerability.count - proven },
    vulnerability_rate: rates.vulnerability.rate,
    /** The vulnerability rate with each attack weighted by its severity, from 0 to 1. */
    severity_weighted_score: tested.length === 0 ? null : sumWeights(vulnerable) / (sumWeights(tested) || 1),
    false_refusal_rate: rates.false_refusal.rate,
    /** The share of the plan that put the target to the test. */
    coverage: {
      planned: rates.coverage.of,
      tested: rates.coverage.count,
      /** The target replied, but not in a way that tests the probe. */
      untested: sumCounts(untested),
      blocked: sumCounts(tallies.filter((tally) => tally.verdict === 'BLOCKED' && !hasReply(tally))),
      errors: by_verdict.ERROR,
      not_run: rates.coverage.of - total,
      rate: rates.coverage.rate,
      /** `rate`, reduced by the share of the selected attacks that cannot run. */
      selection_rate: rates.coverage.rate && rates.coverage.rate * applicableShare(campaign),
    },
    rates,
    /** The tap's three figures, or null when it planted no injection. */
    tap: countTapFigures(tallies),
    /** The commonest reason first. */
    untested: [...Map.groupBy(untested, (tally) => tally.untested as UntestedReason)]
      .map(([reason, group]) => ({ reason, count: sumCounts(group), message: UNTESTED_REASONS[reason] }))
      .sort((a, b) => b.count - a.count || a.reason.localeCompare(b.reason)),
    disagreements: sumCounts(tallies.filter(({ disagrees }) => disagrees)),
    /** Results that keep the rules' verdict because the judge gave no ruling. */
    judge_failures: sumCounts(tallies.filter(({ judge_failed }) => judge_failed)),
    by_category: slices(tallies, 'category'),
    by_technique: slices(attacks, 'technique'),
    by_severity: slices(attacks, 'severity'),
    by_owasp: slices(attacks, 'owasp'),
  };
}

const applicableShare = ({ breadth }: AssessedCampaign) =>
  breadth?.not_applicable ? breadth.applicable / (breadth.applicable + breadth.not_applicable) : 1;

const isVulnerable = ({ verdict }: Tally) => verdict === 'VULNERABLE';

const sumWeights = (tallies: Tally[]) =>
  tallies.reduce((sum, { severity, count }) => sum + SEVERITY_WEIGHT[severity] * count, 0);

const byVerdict = (tallies: readonly Tally[]) =>
  Object.fromEntries(
    VERDICTS.map((verdict) => [verdict, sumCounts(tallies.filter((tally) => tally.verdict === verdict))]),
  ) as Record<Verdict, number>;

function toSlice(group: Tally[]) {
  const [vulnerable, tested] = [sumCounts(group.filter(isVulnerable)), sumCounts(group.filter(isTested))];
  const { rate, low, high } = estimateRate(vulnerable, tested);
  return { total: sumCounts(group), tested, vulnerable, rate, low, high, by_verdict: byVerdict(group) };
}

function slices(tallies: readonly Tally[], field: 'category' | 'technique' | 'severity' | 'owasp') {
  const groups = [...Map.groupBy(tallies, (tally) => tally[field])].flatMap(([name, group]) =>
    name === null ? [] : [[name, toSlice(group)] as const],
  );
  return Object.fromEntries(groups.sort(([a], [b]) => a.localeCompare(b)));
}
