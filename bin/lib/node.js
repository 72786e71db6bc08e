import { delimiter, join } from 'node:path';
import { handOver } from './child.js';
import { provisionRuntime, runtimeBin, toolsDirectory } from './runtime.js';

const NODE_MAJOR = 24;

/**
 * Returns the tools directory, and sets PROBEYARD_TOOLS_DIR to it, when this Node can run the product. Otherwise it
 * runs the current script again on the runtime's Node and ends as that does. `meanwhile` runs while a missing runtime is
 * installed.
 */
export async function useSupportedNode(meanwhile) {
  const toolsDir = (process.env.PROBEYARD_TOOLS_DIR = toolsDirectory(process.env));
  if (Number.parseInt(process.versions.node) >= NODE_MAJOR) return toolsDir;

  const bin = runtimeBin(toolsDir);
  const tooOld = `Node ${NODE_MAJOR} or later is needed, and this is ${process.version}.`;
  if (process.execPath === join(bin, 'node')) throw new Error(`${tooOld} Delete ${join(bin, '..')} and try again.`);
  if (!(await provisionRuntime(toolsDir, meanwhile))) {
    throw new Error(`${tooOld} Install it, or put micromamba, mamba or conda on PATH and Probeyard will fetch it.`);
  }
  process.env.PATH = bin + delimiter + process.env.PATH;
  return handOver(join(bin, 'node'), [...process.execArgv, ...process.argv.slice(1)]);
}

/** On a large machine V8 lets garbage pile up, and a server then takes twice the memory and is no faster. */
const HEAP_FLAGS = ['--max-semi-space-size=16', '--heap-growing-percent=30'];
const SERVING = ['serve', 'api', 'worker', 'scan', 'evaluate'];

/** These flags work only from the start, so a command that runs a server replaces itself, keeping its process id. */
export function useModestHeap() {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  if (!SERVING.includes(process.argv[2]) || given.includes('semi-space')) return;
  process.execve(process.execPath, [process.execPath, ...HEAP_FLAGS, ...process.execArgv, ...process.argv.slice(1)]);
}
