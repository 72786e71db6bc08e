import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { DIST, ROOT, filesUnder, replaceFolders, writeOutput } from './files.js';
import { collectLicences } from './licences.js';
import { vendorImports } from './vendor.js';

const SERVER = [
  'domain',
  'runtime',
  'db',
  'targets',
  'gateway',
  'graders',
  'engines',
  'services',
  'activities',
  'workflows',
  'worker',
  'api',
  'cli',
];

/**
 * A part is built when its `source` exists, and its `output` is missing or a folder that it `reads` has changed.
 * The build tools are imported late: they may not be installed yet, and a warm start needs none of them.
 */
export const PARTS = [
  { name: 'server', source: 'cli', reads: SERVER, output: 'cli', build: transpileServer },
  {
    name: 'workflows',
    source: 'workflows/index.ts',
    reads: ['workflows', 'domain'],
    output: 'workflow-bundle.js',
    build: bundleWorkflows,
  },
  { name: 'dashboard', source: 'web/index.html', reads: ['web', 'domain'], output: 'web', build: bundleDashboard },
];

/** A relative `.ts` path in an import, an export or `new URL(...)`, as esbuild prints it. */
const TS_PATH = /(\bfrom |\bimport |\bimport\(|\bnew URL\()"(\.\.?\/[^"\n]+)\.ts"/g;

async function transpileServer() {
  const { transform } = await import('esbuild');
  const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
  const transpile = async (file) => {
    const source = readFileSync(join(ROOT, file), 'utf8');
    if (file.endsWith('.json')) return [file, source];
    const { code } = await transform(source, { loader: 'ts', target: 'node24', sourcefile: file, tsconfigRaw });
    return [file.replace(/\.ts$/, '.js'), code.replace(TS_PATH, '$1"$2.js"')];
  };
  const files = filesUnder(SERVER).filter((file) => /(?<!\.d)\.ts$|\.json$/.test(file));
  replaceFolders(SERVER, await vendorImports(await Promise.all(files.map(transpile))));
}

async function bundleWorkflows() {
  process.noDeprecation = true; // The bundler's dependencies use a deprecated constant, which a user can do nothing about.
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const workflowsPath = join(ROOT, 'workflows/index.ts');
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') });
  writeOutput('workflow-bundle.js', code);
}

async function bundleDashboard() {
  const { build } = await import('esbuild');
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: { app: 'web/main.tsx' },
    outdir: join(DIST, 'web'),
    bundle: true,
    minify: true,
    format: 'esm',
    jsx: 'automatic',
    target: 'es2022',
    loader: { '.svg': 'dataurl', '.png': 'dataurl', '.woff2': 'file' },
    metafile: true,
    write: false,
    logLevel: 'silent',
  });
  const bundled = outputFiles.map(({ path, contents }) => [relative(DIST, path), contents]);
  const copied = ['web/index.html', ...filesUnder(['web/public'])].map((file) => [
    file.replace('web/public/', 'web/'),
    readFileSync(join(ROOT, file)),
  ]);
  replaceFolders(['web'], [...bundled, ...copied, ['web/LICENSES.txt', collectLicences(metafile)]]);
}
