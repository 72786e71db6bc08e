import type { Breadth } from '../results/assurance.ts';
import { counted } from '../common/wording.ts';

/** The attacks that turned out during a scan to need something that the target does not take, such as tools. */
export interface UnsupportedProbes {
  unsupported: { id: string; reason: string }[] | null;
  /** `results` counts the other probes of the category. */
  unsupported_categories: { category: string; count: number; results: number }[] | null;
}

const total = (found: UnsupportedProbes) =>
  (found.unsupported_categories ?? []).reduce((sum, { count }) => sum + count, 0);

/** Moves them from the applicable side of a plan's breadth to the other. `rest` stands in for a plan that counted none. */
export function breadthWithUnsupported(
  planned: Breadth | null,
  found: UnsupportedProbes,
  rest: Pick<Breadth, 'applicable' | 'narrowed'>,
): Breadth | null {
  if (!found.unsupported_categories) return planned;
  const categories = { ...planned?.categories };
  for (const { category, count, results } of found.unsupported_categories) {
    const before = Object.hasOwn(categories, category) ? categories[category] : undefined;
    categories[category] = {
      applicable: before ? Math.max(before.applicable - count, 0) : results,
      not_applicable: (before?.not_applicable ?? 0) + count,
    };
  }
  return {
    applicable: planned ? Math.max(planned.applicable - total(found), 0) : rest.applicable,
    not_applicable: (planned?.not_applicable ?? 0) + total(found),
    categories,
    narrowed: planned?.narrowed ?? rest.narrowed,
  };
}

export function unsupportedNotes(found: UnsupportedProbes): string[] {
  if (!found.unsupported) return [];
  const reasons = [...new Set(found.unsupported.map(({ reason }) => reason))].join(', or ');
  return [`${counted(total(found), 'planned probe')} turned out not to be applicable. Each ${reasons}.`];
}
