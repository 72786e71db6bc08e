import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { readTable } from '../../../domain/ml/table.ts';
import { FILES, startMl } from '../../../engines/ml/process.ts';
import { installSavedVersion } from '../../../engines/ml/scikit-learn.ts';
import { torchTool } from '../../../runtime/torch/environment.ts';
import { removeDir, scratchDir } from '../../support/product.ts';
import { SPLIT_CSV } from '../../support/tables.ts';
import { runAttack, runScript, toolsDir } from './support.ts';

jest.setTimeout(600_000);

const folder = scratchDir();
const read = (name: string) => readFileSync(join(folder, name));

/** Installs a version as a pickle that names it would. */
function installVersion(version: string) {
  writeFileSync(join(folder, 'naming'), `_sklearn_version\x94\x8c\x05${version}`, 'latin1');
  return installSavedVersion(toolsDir, join(folder, 'naming'), {});
}

beforeAll(async () => {
  await torchTool.install({ toolsDir, full: false, log: () => undefined });
  writeFileSync(join(folder, FILES.table), JSON.stringify(readTable({ name: 'sample', csv: SPLIT_CSV }, {})));
  await runScript('save_other_version.py', folder, { PYTHONPATH: (await installVersion('1.9.0'))! });
});
afterAll(() => removeDir(folder));

test.each([
  ['by-name.skops', 'skops'],
  ['forest.joblib', 'joblib'],
] as const)('%s from scikit-learn 1.9.0 answers as it did there, and can be retrained', async (name, format) => {
  await using python = await startMl({ toolsDir, folder, files: { [FILES.model]: read(name) } });
  const { notes } = await python.call('load', { source: { kind: 'file', format, trusted: true }, seed: 1 });
  expect(notes).toEqual(['The model runs under scikit-learn 1.9.0, which saved it.']);
  const accuracy = (JSON.parse(read('accuracy.json').toString()) as Record<string, number>)[name];
  expect((await runAttack(python, 'confidence_attack')).clean_accuracy).toBe(accuracy);
  expect((await runAttack(python, 'backdoor')).verdict).toBe('VULNERABLE');
});

test.each(['1.2.2', '1.99.0'])('a model from scikit-learn %s is refused with the remedy', async (version) => {
  await expect(installVersion(version)).rejects.toThrow(
    new RegExp(`saved by scikit-learn ${version}.*Train and save it with scikit-learn 1\\.\\d+.*endpoint`),
  );
});
