import type { Campaign } from '../campaigns/campaign.ts';
import type { Summary } from './summary.ts';

/** A matrix's campaigns side by side, the most vulnerable first. One that has tested nothing ranks last, at neither end. */
export function compareGroup(group_id: string, members: { campaign: Campaign; summary: Summary }[]) {
  const targets = members.map(({ campaign, summary }) => ({
    campaign_id: campaign.id,
    agent_id: campaign.agent_id,
    agent_name: campaign.agent_name,
    agent_removed: campaign.agent_removed,
    target_model: campaign.target_model,
    status: campaign.status,
    total_probes: campaign.total_probes,
    completed_probes: campaign.completed_probes,
    tested: summary.tested,
    vulnerable: summary.vulnerable,
    vulnerability_rate: summary.vulnerability_rate,
    severity_weighted_score: summary.severity_weighted_score,
    false_refusal_rate: summary.false_refusal_rate,
    rates: summary.rates,
    by_verdict: summary.by_verdict,
  }));
  const ranking = targets.toSorted(
    (a, b) =>
      (b.severity_weighted_score ?? -1) - (a.severity_weighted_score ?? -1) ||
      (b.vulnerability_rate ?? -1) - (a.vulnerability_rate ?? -1),
  );
  const ranked = ranking.filter(({ tested }) => tested > 0);
  const categories = [...new Set(members.flatMap(({ summary }) => Object.keys(summary.by_category)))].sort();
  const row = (category: string) =>
    Object.fromEntries(
      members.map(({ campaign, summary }) => {
        const slice = Object.hasOwn(summary.by_category, category) ? summary.by_category[category] : undefined;
        if (!slice) return [campaign.id, null];
        const { tested, vulnerable, rate, low, high } = slice;
        return [campaign.id, { tested, vulnerable, rate, low, high }];
      }),
    );

  return {
    group_id,
    engine: members[0]?.campaign.engine,
    created_at: members[0]?.campaign.created_at,
    targets,
    categories,
    verdict_keys: [...new Set(targets.flatMap(({ by_verdict }) => Object.keys(by_verdict)))].sort(),
    matrix: Object.fromEntries(categories.map((category) => [category, row(category)])),
    verdict_totals: Object.fromEntries(targets.map(({ campaign_id, by_verdict }) => [campaign_id, by_verdict])),
    ranking,
    most_vulnerable: ranked[0]?.campaign_id ?? null,
    least_vulnerable: ranked.at(-1)?.campaign_id ?? null,
  };
}

export type Comparison = ReturnType<typeof compareGroup>;
