import type { Comparison } from '../../results/matrix-comparison.ts';
import { CONTROL_CATEGORY } from '../../common/taxonomy.ts';
import { toTitle } from '../../common/wording.ts';
import { type Markup, markup } from '../markup.ts';
import { targetName } from '../overview.ts';
import type { Section } from '../report.ts';
import { rankingTable, share } from '../tables.ts';
import { part, table } from './parts.ts';

/** As many targets as fit across a printed page. More go into further tables. */
const COLUMNS = 5;

/** A group's ranking, and a heat map of its categories. */
export function renderComparison(comparison: Comparison, sections: Section[]): Markup {
  const { ranking, matrix } = comparison;
  const categories = comparison.categories.filter((category) => category !== CONTROL_CATEGORY);
  const cell = (category: string, id: string) => {
    const slice = matrix[category]?.[id] ?? { vulnerable: 0, tested: 0, rate: 0 };
    return markup`<span class="heat" style="--heat: ${(slice.rate ?? 0).toFixed(2)}">${share(slice)}</span>`;
  };
  const maps = [...Map.groupBy(ranking, (_, index) => Math.floor(index / COLUMNS)).values()].map((targets) => {
    const row = (category: string) => [
      toTitle(category),
      ...targets.map(({ campaign_id }) => cell(category, campaign_id)),
    ];
    return table([['Category', ...targets.map(targetName)], ...categories.map(row)], 'map');
  });
  return markup`${part('Ranking', table(rankingTable(comparison, sections)))}${part('Attacks that succeeded, by category', maps)}`;
}
