import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../../runtime/package-files.ts';
import { eventually, isRunning, scratchFolders } from '../cli/embedded/support.ts';

const scratch = scratchFolders();

const MAIN = `
const [command, ...args] = process.argv.slice(2);
if (command === 'exit') process.exit(Number(args[0]));
if (command === 'cat') process.stdin.pipe(process.stdout);
if (command === 'show') console.log(JSON.stringify({ args, path: process.env.PATH, ppid: process.ppid }));
if (command === 'spin') { console.log(process.pid); for (;;); }
if (command === 'count') {
  let signals = 0;
  process.on('SIGTERM', () => { signals++; setTimeout(() => process.exit(40 + signals), 500); });
  setInterval(() => {}, 1000);
  console.log(process.pid);
}`;

/** Stands in for conda: it notes the call, and fills the prefix with this Node. */
const CONDA = `#!/bin/sh
echo "$@" >> "$CALLS"; echo "conda speaks"
while [ "$1" != --prefix ]; do shift; done
PATH=/usr/bin:/bin
mkdir -p "$2/bin"; touch "$2/bin/temporal" "$2/bin/postgres"; ln -s '${process.execPath}' "$2/bin/node"
sleep 0.3; exit "\${CONDA_EXIT:-0}"`;

/** Makes the first process, and not the one that it starts, take itself for Node 20. */
const OLD_NODE = `delete process.env.NODE_OPTIONS; Object.defineProperty(process.versions, 'node', { value: '20.19.0' });`;

/** The real launcher, installed around a small program. */
function install({ old = true, conda = true } = {}) {
  const root = scratch();
  cpSync(packageFile('bin'), join(root, 'bin'), { recursive: true });
  for (const folder of ['dist/cli', 'path']) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(root, 'dist/cli/main.js'), MAIN);
  writeFileSync(join(root, 'old.cjs'), OLD_NODE);
  symlinkSync('/bin/cat', join(root, 'path/cat'));
  if (conda) writeFileSync(join(root, 'path/micromamba'), CONDA, { mode: 0o755 });

  const [launcher, toolsDir, callsFile] = [join(root, 'bin/probeyard.js'), join(root, 'tools'), join(root, 'calls')];
  const NODE_OPTIONS = old ? `--require ${join(root, 'old.cjs')}` : '';
  const env = { PATH: join(root, 'path'), PROBEYARD_TOOLS_DIR: toolsDir, CALLS: callsFile, NODE_OPTIONS };
  return {
    toolsDir,
    calls: () => (existsSync(callsFile) ? readFileSync(callsFile, 'utf8').trim().split('\n') : []),
    run: (args: string[], extra = {}) =>
      execa(process.execPath, [launcher, ...args], { env: { ...env, ...extra }, reject: false, input: 'piped in' }),
    async start(command: string) {
      const child = spawn(process.execPath, [launcher, command], { env, detached: true });
      const [line] = await once(createInterface(child.stdout), 'line');
      return { child, real: Number(line) };
    },
  };
}

test('on a Node that is new enough the product runs in place, and nothing is provisioned', async () => {
  const product = install({ old: false });
  expect(JSON.parse((await product.run(['show'])).stdout).ppid).toBe(process.pid);
  expect(product.calls()).toEqual([]);
});

test('launchers on an old Node provision once, from conda-forge alone, and switch to the runtime', async () => {
  const product = install();
  const runs = await Promise.all([1, 2, 3].map(() => product.run(['show', 'two words', '$HOME'])));
  for (const { stdout } of runs) {
    const { args, path } = JSON.parse(stdout);
    expect(args).toEqual(['two words', '$HOME']);
    expect(path.split(':')[0]).toBe(join(product.toolsDir, 'runtime/bin'));
  }
  expect(product.calls()).toEqual([expect.stringContaining('--override-channels --channel conda-forge nodejs=24')]);
});

test('a failed installation is reported and done again, although its files look whole', async () => {
  const product = install();
  const failed = await product.run(['exit', '0'], { CONDA_EXIT: '9' });
  expect(failed).toMatchObject({ exitCode: 3, stdout: '', stderr: expect.stringContaining('failed (exit code 9)') });
  expect((await product.run(['exit', '0'])).exitCode).toBe(0);
  expect(product.calls()).toHaveLength(2);
});

test('the lock of a launcher that died does not hold up the next', async () => {
  const product = install();
  const dead = execa('/bin/sh', ['-c', ':']);
  await dead;
  mkdirSync(join(product.toolsDir, 'runtime.lock'), { recursive: true });
  writeFileSync(join(product.toolsDir, 'runtime.lock', `${dead.pid}-x`), '');
  const { exitCode, stderr } = await product.run(['exit', '0']);
  expect(exitCode).toBe(0);
  expect(stderr).not.toContain('Waiting');
});

test('an old Node without conda gets one line that says what to install', async () => {
  const { exitCode, stderr } = await install({ conda: false }).run(['show']);
  expect(exitCode).toBe(3);
  expect(stderr).toMatch(/^probeyard: Node 24 or later is needed.*micromamba.*$/);
});

test('standard input and the exit code pass through the switch', async () => {
  const product = install();
  expect((await product.run(['cat'])).stdout).toBe('piped in');
  expect((await product.run(['exit', '2'])).exitCode).toBe(2);
});

test.each([
  ['the launcher', 1],
  ['its process group', -1],
])('a signal to %s reaches the product once', async (_whom, sign) => {
  const { child } = await install().start('count');
  process.kill(sign * child.pid!, 'SIGTERM');
  expect(await once(child, 'exit')).toEqual([41, null]);
});

test('kill -9 of the launcher ends the product, even in a busy loop', async () => {
  const { child, real } = await install().start('spin');
  await sleep(100);
  expect(real).not.toBe(child.pid);
  expect(await isRunning(real)).toBe(true);
  child.kill('SIGKILL');
  await eventually(async () => !(await isRunning(real)));
});

test('the launcher ends by the signal that ended the product', async () => {
  const { child, real } = await install().start('spin');
  process.kill(real, 'SIGTERM');
  expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
});
