#!/usr/bin/env node
// The launcher. It runs on Node 20 and before anything is installed, so it and bin/lib import only built-ins.
import { existsSync } from 'node:fs';
import module from 'node:module';
import { join } from 'node:path';
import { useModestHeap, useSupportedNode } from './lib/node.js';
import { setUp } from './lib/set-up.js';

await setUp(async () => {
  // Only a checkout has scripts/; an installed package comes built.
  const checkout = new URL('../scripts/lib/build.js', import.meta.url);
  const build = async () => existsSync(checkout) && (await import(checkout.href)).build();
  const toolsDir = await useSupportedNode(build);
  useModestHeap();
  await build();
  module.enableCompileCache(join(toolsDir, 'compile-cache'));
});
await import('../dist/cli/main.js');
