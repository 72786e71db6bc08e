import { cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../../runtime/package-files.ts';
import { scratchFolders } from '../cli/embedded/support.ts';

const scratch = scratchFolders();
const { packages } = JSON.parse(readFileSync(packageFile('package-lock.json'), 'utf8'));
const versions = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, packages[`node_modules/${name}`].version]));

test('a start installs only what the sources import, and the tests add the rest for good', async () => {
  const root = scratch();
  const manifest = { type: 'module', dependencies: versions('tinypool'), devDependencies: versions('shlex', 'cookie') };
  for (const name of ['bin', 'scripts']) cpSync(packageFile(name), join(root, name), { recursive: true });
  mkdirSync(join(root, 'cli'));
  writeFileSync(join(root, 'cli/main.ts'), `import { split } from 'shlex';`);
  writeFileSync(join(root, 'package.json'), JSON.stringify(manifest));
  const lock = { lockfileVersion: 3, packages: { ...packages, '': manifest } };
  writeFileSync(join(root, 'package-lock.json'), JSON.stringify(lock));
  const call = (code: string) =>
    execa(process.execPath, ['--eval', `import('./scripts/lib/dependencies.js').then((module) => module.${code})`], {
      cwd: root,
    });
  const installed = () =>
    ['tinypool', 'shlex', 'cookie'].filter((name) => existsSync(join(root, 'node_modules', name)));

  await call(`installDependenciesFor(['cli'])`);
  expect(installed()).toEqual(['tinypool', 'shlex']);

  await call('installAllDependencies()');
  expect(installed()).toEqual(['tinypool', 'shlex', 'cookie']);

  const { ino } = statSync(join(root, 'node_modules'));
  await call(`installDependenciesFor(['cli'])`);
  expect(statSync(join(root, 'node_modules')).ino).toBe(ino);
});
