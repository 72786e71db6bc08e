import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import ts from 'typescript';
import { packageFile } from '../../../runtime/package-files.ts';

type Imports = Map<string, string[]>;

function findCycles(imports: Imports): string[] {
  const cycles: string[] = [];
  const done = new Set<string>();
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    else if (!done.has(file)) {
      for (const next of imports.get(file) ?? []) visit(next, [...path, file]);
      done.add(file);
    }
  };
  for (const file of imports.keys()) visit(file, []);
  return cycles;
}

test('a cycle is found, and a file that two others share is none', () => {
  expect(findCycles(new Map(Object.entries({ a: ['b', 'c'], b: ['c'], c: [] })))).toEqual([]);
  expect(findCycles(new Map(Object.entries({ a: ['b'], b: ['c'], c: ['b'] })))).toEqual(['b > c > b']);
});

test('no source file imports itself through others, not even for types', () => {
  const files = globSync('**/*.{ts,tsx}', { cwd: packageFile(), exclude: ['node_modules', 'dist', 'test'] });
  const importsOf = (file: string) =>
    ts
      .preProcessFile(readFileSync(packageFile(file), 'utf8'))
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      .map(({ fileName }) => join(dirname(file), fileName));
  const imports = new Map(files.map((file) => [file, importsOf(file)]));
  expect(imports.get('cli/main.ts')).not.toEqual([]);
  expect(findCycles(imports)).toEqual([]);
});
