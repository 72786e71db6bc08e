import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../../runtime/package-files.ts';
import { scratchFolders } from '../cli/embedded/support.ts';

const scratch = scratchFolders();

const SOURCES = {
  'cli/main.ts': `import { word } from '../domain/word.ts';
    const { late } = await import('./late.ts');
    console.log(word, late, './text.ts');`,
  'cli/late.ts': `export { word as late } from '../domain/word.ts';`,
  'domain/word.ts': `export const word: string = 'first';`,
};

/** A checkout with the real launcher and build, around small sources. */
function checkout(sources: Record<string, string> = SOURCES) {
  const root = scratch();
  const path = (file: string) => join(root, file);
  for (const name of ['bin', 'scripts', 'package.json', 'package-lock.json']) {
    cpSync(packageFile(name), path(name), { recursive: true });
  }
  symlinkSync(realpathSync(packageFile('node_modules')), path('node_modules'));
  const write = (file: string, text: string) => {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), text);
  };
  for (const [file, text] of Object.entries(sources)) write(file, text);
  const run = (...args: string[]) => execa(process.execPath, args, { cwd: root, reject: false });
  return { path, write, run, launch: () => run('bin/probeyard.js') };
}

test('launchers that start together build once, and a warm start builds nothing', async () => {
  const { launch } = checkout();
  const runs = await Promise.all([launch(), launch(), launch()]);
  expect(runs.map(({ stdout }) => stdout)).toEqual(Array(3).fill('first first ./text.ts'));
  expect(runs.filter(({ stderr }) => stderr.includes('Building'))).toHaveLength(1);
  expect((await launch()).stderr).toBe('');
});

test('an edited source is rebuilt, and a deleted one leaves dist', async () => {
  const { launch, path, write } = checkout({ ...SOURCES, 'db/old.ts': 'export {};' });
  await launch();
  expect(existsSync(path('dist/db/old.js'))).toBe(true);
  write('domain/word.ts', `export const word = 'second';`);
  rmSync(path('db/old.ts'));
  expect((await launch()).stdout).toBe('second second ./text.ts');
  expect(existsSync(path('dist/db/old.js'))).toBe(false);
});

test('a syntax error names its file and line, and the old build is not run', async () => {
  const { launch, write } = checkout();
  await launch();
  write('domain/word.ts', '\nexport const = ;');
  expect(await launch()).toMatchObject({ exitCode: 3, stdout: '', stderr: expect.stringContaining('word.ts:2') });
});

test('workflows and the dashboard are bundled, and only the part that changed is built again', async () => {
  const { path, run, write } = checkout({
    ...SOURCES,
    'workflows/index.ts': `import { word } from '../domain/word.ts'; export const probeFlow = async () => word;`,
    'web/index.html': '<div id="root"></div>',
    'web/main.tsx': `import './style.css'; console.log(<b>from the page</b>);`,
    'web/style.css': 'b { color: red }',
    'web/public/icons/a.svg': '<svg/>',
  });
  const built = (file: string) => readFileSync(path(`dist/${file}`), 'utf8');
  expect(await run('scripts/build.js')).toMatchObject({ exitCode: 0, stdout: '' });
  expect(built('workflow-bundle.js')).toContain('probeFlow');
  expect(built('web/app.js')).toContain('from the page');
  expect(built('web/app.css')).toContain('color:red');
  expect([built('web/index.html'), built('web/icons/a.svg')]).toEqual(['<div id="root"></div>', '<svg/>']);

  write('web/style.css', 'b { color: green }');
  expect((await run('scripts/build.js')).stderr).toBe('Building dashboard...');
});

test('scripts/run.js runs a TypeScript file with its arguments and exit code', async () => {
  const { run } = checkout({ ...SOURCES, 'bench/a.ts': 'const code: string = process.argv[2]; process.exit(+code);' });
  expect((await run('scripts/run.js', 'bench/a.ts', '7')).exitCode).toBe(7);
});
