import { expect, test } from '@jest/globals';
import { waitForTurn } from '../../../services/shards/pacing.ts';

test('a large campaign keeps its order, and a small one does not wait behind it', async () => {
  const passed: (number | 'small')[] = [];
  const large = Array.from({ length: 1000 }, (_, index) => waitForTurn('large').then(() => passed.push(index)));
  await Promise.all([...large, waitForTurn('small').then(() => passed.push('small'))]);
  expect(passed.indexOf('small')).toBeLessThan(10);
  expect(passed.filter((each) => each !== 'small')).toEqual([...large.keys()]);
});
