import { owaspForCategory } from '../common/taxonomy.ts';
import { isOwaspId, NIST_TESTABLE, owaspIdIn, type OwaspYear } from './catalogue.ts';
import { findGuide } from './categories.ts';

interface Classified {
  category: string;
  owasp?: string | null;
}

/** Every control on which a result is evidence. A result's own OWASP id, such as an engine gave it, wins. */
export function mapToControls(result: Classified, year: OwaspYear): string[] {
  const owasp = result.owasp ?? owaspForCategory(result.category);
  return [...(owasp ? [owaspIdIn(year, owasp)] : []), ...(findGuide(result.category)?.controls ?? [])];
}

/** Whether the map knows both this category and this control, and does not link them. */
export function rulesOut(result: Classified, controlId: string, year: OwaspYear): boolean {
  const isCurated = controlId in NIST_TESTABLE || isOwaspId(year, controlId);
  return isCurated && findGuide(result.category) !== undefined && !mapToControls(result, year).includes(controlId);
}
