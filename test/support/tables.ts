import { readFileSync } from 'node:fs';
import { packageFile } from '../../runtime/package-files.ts';

export const SAMPLE_CSV = readFileSync(packageFile('examples', 'ml-sample.csv'), 'utf8');

/** The sample, with every other row marked as one that the model was trained on. */
export const SPLIT_CSV = SAMPLE_CSV.trim()
  .split('\n')
  .map((line, index) => `${line},${index === 0 ? 'split' : index % 2 ? 'train' : 'test'}`)
  .join('\n');

/** A linear model of the sample: the probabilities of fraud and of genuine. */
export function scoreRow([amount, , days, distance, payments, merchant, device]: number[]): number[] {
  const z = amount! / 95 - days! / 750 + distance! / 22 + payments! / 6 - 6 * merchant! - 5 * device! + 2.9;
  const fraud = 1 / (1 + Math.exp(-1.6 * z));
  return [fraud, 1 - fraud];
}
