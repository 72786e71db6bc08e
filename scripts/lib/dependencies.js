import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { runInstaller } from '../../bin/lib/child.js';
import { withLock } from '../../bin/lib/lock.js';
import { progress } from '../../bin/lib/set-up.js';
import { ROOT, filesUnder, readJson } from './files.js';
import { MANIFEST, packageName } from './packages.js';

const MODULES = join(ROOT, 'node_modules');
const LOCKED = join(ROOT, 'package-lock.json');
/** npm's record of what it installed. It is written last, so an interrupted install has none. */
const INSTALLED = join(MODULES, '.package-lock.json');
const STAGING = join(ROOT, '.install');

/** Installs everything in the lock file, including what only the tests and linters use. */
export const installAllDependencies = () => install(Object.keys(MANIFEST.devDependencies));

/** Installs the product's dependencies, and those development dependencies that the sources in `folders` import. */
export function installDependenciesFor(folders) {
  const sources = filesUnder(folders).filter((file) => /\.(tsx?|js|css)$/.test(file));
  const imports = sources.flatMap((file) => [...readFileSync(join(ROOT, file), 'utf8').matchAll(IMPORT)]);
  return install(imports.map(([, specifier]) => packageName(specifier)));
}

const IMPORT = /\b(?:from|import|url)[ (]'([^'.][^']*)'/g;

export const hasDependencies = () => existsSync(INSTALLED);

/** A linked node_modules is someone else's to manage. */
async function install(wanted) {
  if (lstatSync(MODULES, { throwIfNoEntry: false })?.isSymbolicLink() || areInstalled(wanted)) return;
  await withLock(join(ROOT, '.install.lock'), 'install the dependencies', async () => {
    if (areInstalled(wanted)) return;
    progress('Installing the npm dependencies...');
    const present = installedPackages();
    await stage(pickDevDependencies((name) => wanted.includes(name) || `node_modules/${name}` in present));
    // `npm ci` empties node_modules first. Swapping whole folders leaves a running server its packages.
    if (existsSync(MODULES)) renameSync(MODULES, join(STAGING, 'replaced'));
    renameSync(join(STAGING, 'node_modules'), MODULES);
    await rm(STAGING, { recursive: true });
  });
}

function areInstalled(wanted) {
  const [installed, locked] = [installedPackages(), readJson(LOCKED).packages];
  const direct = Object.keys({ ...MANIFEST.dependencies, ...pickDevDependencies((name) => wanted.includes(name)) });
  return (
    direct.every((name) => `node_modules/${name}` in installed) &&
    Object.entries(installed).every(([path, { version }]) => !locked[path] || locked[path].version === version)
  );
}

const installedPackages = () => (hasDependencies() ? readJson(INSTALLED).packages : {});

const pickDevDependencies = (keep) =>
  Object.fromEntries(Object.entries(MANIFEST.devDependencies).filter(([name]) => keep(name)));

/** Runs `npm ci` in a folder of its own. npm leaves out the locked packages that nothing there depends on. */
async function stage(devDependencies) {
  await rm(STAGING, { recursive: true, force: true });
  mkdirSync(STAGING);
  writeFileSync(join(STAGING, 'package.json'), JSON.stringify({ ...MANIFEST, devDependencies }));
  writeFileSync(join(STAGING, 'package-lock.json'), JSON.stringify(withTarballAddresses(readJson(LOCKED))));
  // Under `prepare`, npm hands down the flags of the outer command, such as --global.
  const local = ['--global=false', '--dry-run=false', `--prefix=${STAGING}`, '--include=dev'];
  const quiet = ['--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'];
  await runInstaller('npm', ['ci', '--ignore-scripts', ...local, ...quiet], STAGING);
}

/**
 * The lock file names no registry, so npm would first download every package's whole list of versions. npm reads the
 * address below as "the registry that the user has configured", and still checks each tarball against the locked hash.
 */
function withTarballAddresses(lock) {
  for (const [path, entry] of Object.entries(lock.packages)) {
    if (!entry.integrity) continue;
    const name = entry.name ?? path.split('node_modules/').at(-1);
    entry.resolved ??= `https://registry.npmjs.org/${name}/-/${name.split('/').at(-1)}-${entry.version}.tgz`;
  }
  return lock;
}
