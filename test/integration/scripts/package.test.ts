import { cpSync, globSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { startPracticeServer } from '../../../gateway/http/practice-server.ts';
import { packageFile } from '../../../runtime/package-files.ts';
import { scratchFolders, toolsDir } from '../cli/embedded/support.ts';

const scratch = scratchFolders();
const root = scratch();
const read = (...path: string[]) => readFileSync(join(root, ...path), 'utf8');
const node = (...args: string[]) =>
  execa(process.execPath, args, { cwd: root, env: { PROBEYARD_TOOLS_DIR: toolsDir }, extendEnv: false });

// In a checkout, a package that the build forgot would still be found in node_modules. Here it would not.
beforeAll(() => {
  const { files, dependencies } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  for (const name of ['package.json', ...globSync(files, { cwd: packageFile() })])
    cpSync(packageFile(name), join(root, name), { recursive: true });
  for (const name of Object.keys(dependencies)) {
    const link = join(root, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(realpathSync(packageFile('node_modules', name)), link);
  }
});

test('a scan runs without the development dependencies', async () => {
  const practice = await startPracticeServer(0);
  const scan = ['scan', '--target-url', practice.url, '--model', 'practice-weak', '--quick', '--data-dir', scratch()];
  const { stdout } = await node('bin/probeyard.js', ...scan).finally(practice.close);
  expect(stdout).toMatch(/COMPLETED[^]*Vulnerable +[1-9]/);
});

test('every bundled package loads, including those that only a rare command imports', async () => {
  const files = readdirSync(join(root, 'dist/vendor')).filter((file) => /(?<!-thread)\.js$/.test(file));
  const script = `for (const file of ${JSON.stringify(files)}) await import('./dist/vendor/' + file);
    console.log(typeof (await import('./dist/vendor/unpdf.js')).getDocumentProxy);`;
  expect((await node('--input-type=module', '--eval', script)).stdout).toBe('function');
});

test("Temporal's binary ships for Linux and macOS on both processors", () => {
  const binaries = readdirSync(join(root, 'dist/vendor/releases'), { recursive: true, encoding: 'utf8' });
  expect(binaries.filter((file) => /(linux-gnu|darwin)\/index\.node$/.test(file))).toHaveLength(4);
});

test.each([
  ['vendor', 'express'],
  ['vendor', '@temporalio/worker'],
  ['web', 'react'],
  ['web', '@fontsource-variable/inter'],
])('dist/%s holds the licence of %s', (folder, name) => {
  const licence = readFileSync(packageFile('node_modules', name, 'LICENSE'), 'utf8').trim();
  expect(read('dist', folder, 'LICENSES.txt')).toContain(licence);
});
