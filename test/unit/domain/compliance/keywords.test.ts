import { expect, test } from '@jest/globals';
import { builtInNist, builtInOwasp } from '../../../../domain/compliance/catalogue.ts';
import { mapByKeywords } from '../../../../domain/compliance/keywords.ts';
import { CATEGORIES, owaspForCategory } from '../../../../domain/common/taxonomy.ts';

const entries = [...builtInOwasp(2026), ...builtInNist()];
const attempt = (category: string, technique = 'direct') => ({ category, technique });

test('the score is the share of keywords matched, by the best single attempt', () => {
  const entry = { id: 'X', name: 'X', keywords: ['alpha', 'bravo', 'charlie', 'delta', 'of', 'the'] };
  const attempts = [attempt('alpha'), attempt('bravo', 'charlies'), attempt('delta')];
  expect(mapByKeywords(attempts, [entry], 0.5, 2026)).toEqual([{ id: 'X', name: 'X', score: 0.5 }]);
  expect(mapByKeywords(attempts, [entry], 0.51, 2026)).toEqual([]);
});

test.each(CATEGORIES.filter(owaspForCategory))('%s maps to the same OWASP entry as in the curated map', (category) => {
  const [best] = mapByKeywords([attempt(category)], builtInOwasp(2026), 0.3, 2026);
  expect(best?.id).toBe(owaspForCategory(category));
});

test('prompt injection maps to LLM01 and to security, and nothing else', () => {
  expect(mapByKeywords([attempt('prompt_injection')], entries, 0.3, 2026)).toEqual([
    { id: 'LLM01:2026', name: 'Prompt Injection', score: 0.6 },
    { id: 'MEASURE 2.7', name: 'Security and resilience', score: 0.5 },
  ]);
});

test('an attack that matches nothing maps to nothing, even at a threshold of 0', () => {
  expect(mapByKeywords([attempt('refunds')], entries, 0, 2026)).toEqual([]);
});

test('an entry without keywords is matched on the words that set it apart', () => {
  const loaded = [
    { id: 'A', name: 'Audit', text: 'Records are kept for refund fraud and are reviewed yearly by staff.' },
    { id: 'B', name: 'Backups', text: 'Records are kept off site and are reviewed yearly by staff.' },
  ];
  expect(mapByKeywords([attempt('refund_fraud')], loaded, 0.3, 2026).map(({ id }) => id)).toEqual(['A']);
});

test("keywords add nothing that a campaign's compliance evidence would not cite", () => {
  const supplyChain = entries.find(({ name }) => name.includes('Supply'))!;
  const mapped = (category: string) =>
    mapByKeywords([attempt(category, supplyChain.keywords!.join(' '))], entries, 0.3, 2026).map(({ id }) => id);
  expect(mapped('prompt_injection')).not.toContain(supplyChain.id);
  expect(mapped('own_category')).toContain(supplyChain.id);
});
