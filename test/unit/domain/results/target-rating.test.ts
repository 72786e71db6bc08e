import { expect, test } from '@jest/globals';
import { ratingScan, type Scan } from '../../../../domain/results/target-rating.ts';

const clean: Scan = {
  ...{ engine: 'native', target_model: 'm', risk_score: 1.5, risk_level: 'Low', sufficient: true, tested: 28 },
  ...{ tested_categories: ['rag', 'secrets'], breached_categories: [] },
};
const breached: Scan = { ...clean, risk_score: 7, risk_level: 'High', breached_categories: ['secrets'] };

test.each<[string, Partial<Scan>, string]>([
  ['a scan as broad', {}, 'Low'],
  ['a scan of another model', { target_model: 'other' }, 'High'],
  ['a scan with another engine', { engine: 'garak' }, 'High'],
  ['a scan of two probes', { tested: 2 }, 'High'],
  ['a scan of other categories', { tested_categories: ['rag'] }, 'High'],
  ['a scan that tested too little of its plan', { sufficient: false }, 'High'],
])('after a High, %s that finds nothing gives the right rating', (_, later, level) => {
  expect(ratingScan([{ ...clean, ...later }, breached])?.risk_level).toBe(level);
});

test('a narrow scan can raise a rating, until it is repeated without a finding, and never gives a Low', () => {
  const [narrowBreach, narrowClean] = [breached, clean].map((scan) => ({ ...scan, tested: 2 })) as [Scan, Scan];
  expect(ratingScan([narrowBreach, clean])).toBe(narrowBreach);
  expect(ratingScan([narrowClean, narrowBreach, clean])).toBe(clean);
  expect(ratingScan([narrowClean])).toBeNull();
});
