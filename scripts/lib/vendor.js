// Bundles the packages that the server imports into dist/vendor/, which leaves out their types, source maps, unused
// code and build tools. Packages under `dependencies` stay as they are: MikroORM reads its own class names, which a
// bundler changes, and tinypool starts its own files.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { DIST, ROOT, fingerprint, filesUnder, replaceFolders, writeOutput } from './files.js';
import { collectLicences } from './licences.js';
import { MANIFEST, isVendored } from './packages.js';

/** An import or re-export as esbuild prints it, or a dynamic import. */
const IMPORT = /(^(?:import|export) ([^;"]*) from |^import |\bimport\()"([^".][^"]*)"/gm;
const STAMP = join('.stamps', 'vendor');
/** Probeyard needs a POSIX system, so Temporal's binary for Windows is left out. */
const PLATFORMS = ['x86_64', 'aarch64'].flatMap((cpu) => [`${cpu}-unknown-linux-gnu`, `${cpu}-apple-darwin`]);

/** Points the imports in `[path, code]` pairs at dist/vendor/, and makes sure that it has what they import. */
export async function vendorImports(modules) {
  const exports = new Map();
  const rewritten = modules.map(([path, code]) => [
    path,
    code.replace(IMPORT, (statement, start, clause, specifier) => {
      if (!isVendored(specifier)) return statement;
      exports.set(specifier, [...(exports.get(specifier) ?? []), ...importedNames(clause)]);
      return `${start}"${relative(dirname(path), 'vendor')}/${entryName(specifier)}.js"`;
    }),
  ]);
  const entries = Object.fromEntries([...exports].sort().map(([name, names]) => [name, entrySource(name, names)]));
  const stamp = JSON.stringify([entries, fingerprint([...filesUnder(['scripts/lib']), 'package-lock.json'])]);
  const built = existsSync(join(DIST, 'vendor')) && existsSync(join(DIST, STAMP));
  if (!built || readFileSync(join(DIST, STAMP), 'utf8') !== stamp) {
    await bundlePackages(entries);
    writeOutput(STAMP, stamp);
  }
  return rewritten;
}

/** `a, { b as c }` gives `default` and `b`. A namespace or a dynamic import may use anything, which is `*`. */
function importedNames(clause = '*') {
  if (clause.includes('*')) return ['*'];
  const [first, braces = ''] = clause.split('{');
  const named = braces.split(',').flatMap((item) => /[\w$]+/.exec(item)?.[0] ?? []);
  return first.trim() ? ['default', ...named] : named;
}

const entryName = (specifier) => specifier.replace(/^@|\.js$/g, '').replaceAll('/', '-');

/** The names are spelled out because `export *` finds none in a CommonJS package. */
function entrySource(specifier, names) {
  const named = [...new Set(names)].filter((name) => name !== '*').sort();
  const all = names.includes('*') ? `export * from '${specifier}';` : '';
  return `${all} export { ${named.join(', ')} } from '${specifier}';`;
}

async function bundlePackages(entries) {
  const { build } = await import('esbuild');
  const temporal = '@temporalio/worker' in entries ? temporalWorkerFiles() : { entryPoints: [], copies: [] };
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [
      // With `.mjs`, the default export of a CommonJS package is `module.exports`, as it is in Node.
      ...Object.keys(entries).map((specifier) => ({ in: `entry:${specifier}.mjs`, out: entryName(specifier) })),
      ...temporal.entryPoints,
    ],
    plugins: [virtualEntries(entries)],
    // The last is Temporal's webpack step, which has already made workflow-bundle.js.
    external: [...Object.keys(MANIFEST.dependencies), '*/index.node', '*/bundler.js'],
    outdir: join(DIST, 'vendor'),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node24',
    conditions: [],
    banner: { js: `const require = globalThis.process.getBuiltinModule('module').createRequire(import.meta.url);` },
    define: { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' },
    minifyWhitespace: true,
    lineLimit: 200,
    metafile: true,
    write: false,
    logLevel: 'silent',
  });
  replaceFolders(
    ['vendor'],
    [
      ...outputFiles.map(({ path, contents }) => [relative(DIST, path), contents]),
      ...temporal.copies.map(([name, from]) => [join('vendor', name), readFileSync(from)]),
      ['vendor/LICENSES.txt', collectLicences(metafile)],
    ],
  );
}

const virtualEntries = (entries) => ({
  name: 'entries',
  setup(build) {
    build.onResolve({ filter: /^entry:/ }, ({ path }) => ({ path: path.slice('entry:'.length), namespace: 'entry' }));
    build.onLoad({ filter: /./, namespace: 'entry' }, ({ path }) => ({
      contents: entries[path.slice(0, -'.mjs'.length)],
      resolveDir: ROOT,
    }));
  },
});

/** The files that Temporal's worker looks for beside its own code at run time, under the names that it uses. */
function temporalWorkerFiles() {
  const { resolve } = createRequire(createRequire(import.meta.url).resolve('@temporalio/worker'));
  const inBridge = (path) => resolve(`@temporalio/core-bridge/${path}`);
  return {
    entryPoints: [
      { in: resolve('./workflow/workflow-worker-thread'), out: 'workflow-worker-thread' },
      { in: resolve('./workflow-log-interceptor'), out: 'workflow-log-interceptor' },
    ],
    copies: [
      ['mappings.wasm', resolve('source-map/lib/mappings.wasm')],
      ['releases/LICENSE.txt', inBridge('sdk-core/LICENSE.txt')],
      ...PLATFORMS.map((platform) => `releases/${platform}/index.node`).map((path) => [path, inBridge(path)]),
    ],
  };
}
