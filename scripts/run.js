// `node scripts/run.js FILE.ts [ARGS]` runs a TypeScript file on a Node that can, with the product built.
import { handOver } from '../bin/lib/child.js';
import { useSupportedNode } from '../bin/lib/node.js';
import { setUp } from '../bin/lib/set-up.js';
import { build } from './lib/build.js';
import { installAllDependencies } from './lib/dependencies.js';

await setUp(async () => {
  if (process.argv.length < 3) throw new Error('Usage: node scripts/run.js FILE.ts [ARGS]');
  await useSupportedNode(installAllDependencies);
  await installAllDependencies();
  await build();
  await handOver(process.execPath, process.argv.slice(2));
});
