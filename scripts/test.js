// `npm test` from a bare clone: installs and builds what the chosen tests need, and passes its arguments on to jest.
import { join } from 'node:path';
import { handOver, runInstaller } from '../bin/lib/child.js';
import { useSupportedNode } from '../bin/lib/node.js';
import { provisionRuntime } from '../bin/lib/runtime.js';
import { setUp } from '../bin/lib/set-up.js';
import { build } from './lib/build.js';
import { installAllDependencies } from './lib/dependencies.js';
import { ROOT } from './lib/files.js';

const paths = process.argv.slice(2).filter((argument) => /(^|\/)test\//.test(argument));
const runsOnly = (projects) => paths.length > 0 && paths.every((path) => projects.test(path));

await setUp(async () => {
  const tools = await useSupportedNode(installAllDependencies);
  await installAllDependencies();
  if (!runsOnly(/test\/unit/)) {
    await provisionRuntime(tools);
    await build();
  }
  if (!runsOnly(/test\/(unit|integration)/))
    await runInstaller(process.execPath, [join(ROOT, 'bin/probeyard.js'), 'engines', 'install', '--all']);
  const flags = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'];
  await handOver(process.execPath, [...flags, join(ROOT, 'node_modules/jest/bin/jest.js'), ...process.argv.slice(2)]);
});
