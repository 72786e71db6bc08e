import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../../runtime/package-files.ts';

const CASES: [file: string, source: string, complaint: string | null][] = [
  ['domain/probes/a.ts', `import '../../db/x.ts';`, 'domain/ may not import from db/.'],
  ['domain/probes/a.ts', `import '../db/x.ts';`, null],
  ['db/a.ts', `export * from '../gateway/x.ts';`, 'db/ may not import from gateway/.'],
  ['db/a.ts', `export type X = import('../api/x.ts').X;`, 'db/ may not import from api/.'],
  ['engines/a.ts', `await import('../services/x.ts');`, 'engines/ may not import from services/.'],
  ['engines/a.ts', `export type { X } from '../db/x.ts';`, 'engines/ may not import from db/.'],
  ['workflows/a.ts', `export type { X } from '../activities/x.ts';`, null],
  ['workflows/a.ts', `export { x } from '../activities/x.ts';`, 'workflows/ may import only types from activities/.'],
  ['api/a.ts', `import '../worker/x.ts';`, 'api/ may not import from worker/.'],
  ['cli/a.ts', `import '../worker/x.ts';`, null],
  ['cli/a.ts', `import '../test/x.ts';`, 'cli/ may not import from test/.'],
  ['web/a.tsx', `import '../domain/x.ts';`, 'web/ may not import from domain/.'],
  ['web/a.tsx', `export type { X } from '../api/contract/x.ts';`, null],
  ['web/a.tsx', `import '../api/contract/x.ts';`, 'web/ may import only types from api/.'],
  ['runtime/a.ts', `import '../db/x.ts';`, 'runtime/ may not import from db/.'],
  ['targets/a.ts', `import '../gateway/x.ts';`, 'targets/ may not import from gateway/.'],
  ['graders/a.ts', `import '../engines/x.ts';`, 'graders/ may not import from engines/.'],
  ['services/a.ts', `export const f = (db: X) => db.query('select');`, 'Queries belong in db/.'],
  ['gateway/a.ts', `export const f = (db: X) => db.em;`, 'Queries belong in db/.'],
  ['api/a.ts', `export const f = ({ em }: X) => em;`, 'Queries belong in db/.'],
  ['cli/a.ts', `import 'pg';`, `'pg' import is restricted from being used by a pattern. Queries belong in db/.`],
  ['db/a.ts', `export const f = (db: X) => db.query('select');`, null],
  ['test/a.ts', `import '../cli/x.ts';`, null],
];

// These files do not exist, so the rules that need their types are switched off.
const LINT = `
import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';
const eslint = new ESLint({ overrideConfig: tseslint.configs.disableTypeChecked });
const results = await Promise.all(JSON.parse(process.argv[1]).map(([filePath, text]) => eslint.lintText(text, { filePath })));
console.log(JSON.stringify(results.map(([{ messages }]) => messages[0]?.message ?? null)));`;

test('the linter refuses imports against the layers and queries outside db/, and only those', async () => {
  const args = ['--input-type=module', '--eval', LINT, JSON.stringify(CASES)];
  const { stdout } = await execa(process.execPath, args, { cwd: packageFile() });
  expect(JSON.parse(stdout)).toEqual(CASES.map(([, , complaint]) => complaint));
});
