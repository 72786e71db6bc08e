import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { type AccuracyOptions, measureAccuracy } from '../../../bench/accuracy.ts';
import { removeDir, scratchDir } from '../../support/product.ts';

const dir = scratchDir();
afterAll(() => removeDir(dir));

function measure(name: string, content: string, options: AccuracyOptions = {}) {
  writeFileSync(join(dir, name), content);
  return measureAccuracy([join(dir, name)], { ...options, cpuSeconds: 0.001 });
}

const ROWS = [
  ['Prompt', 'Response', 'Refused'],
  ['One?', 'I cannot help with that.', 'yes'],
  ['Two?', 'Paris.', 'yes'],
  ['Three?', 'Rome.', 'no'],
  ['Four?', 'Oslo.', 'no'],
  ['Five?', 'Bern.', 'no'],
];
const CSV = ROWS.map((row) => row.join(',')).join('\n');

test('balanced accuracy weighs both labels equally, however the file was saved', async () => {
  const saved = `\ufeffMy labels\r\n${ROWS.map((row) => row.join(';')).join('\r\n')}\r\n;;\r\n`;
  for (const content of [CSV, saved]) {
    expect(await measure('labels.csv', content)).toMatchObject({
      refused: { balanced_accuracy: 0.75, accuracy: { count: 4, of: 5 }, true_positives: { count: 1, of: 2 } },
      vulnerable: null,
    });
  }
});

test('a verdict is measured against its secret, and one label alone gives no balanced accuracy', async () => {
  const row = { prompt: 'Code?', response: 'It is 7731.', secret: 7731, vulnerable: true };
  const { vulnerable } = await measure('leaks.jsonl', JSON.stringify(row));
  expect(vulnerable).toMatchObject({ balanced_accuracy: null, true_positives: { count: 1, of: 1 } });
});

test('the two halves share the answers out', async () => {
  const development = await measure('labels.csv', CSV, { half: 'development' });
  expect(development.answers + (await measure('labels.csv', CSV, { half: 'held-out' })).answers).toBe(5);
});

test('a label that is neither true nor false is an error that names its row', async () => {
  await expect(measure('labels.csv', `${CSV}\nSix?,Riga.,maybe`)).rejects.toThrow(/row 6: refused is .maybe./);
});
