import { delimiter, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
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

/**
 * On a large machine V8 lets garbage pile up, and a server then takes twice the memory and is no faster. Its parallel
 * scavenger takes the cores that PostgreSQL and the grader need.
 */
const HEAP_FLAGS = ['--max-semi-space-size=32', '--heap-growing-percent=60', '--no-parallel-scavenge'];
/** The main thread's garbage lives for as long as a request. That of the other threads dies at once. */
const THREAD_FLAG = '--max-semi-space-size=4';
const SERVING = ['serve', 'api', 'worker', 'scan', 'evaluate'];

/** These flags work only from the start, so a command that runs a server replaces itself, keeping its process id. */
export function useModestHeap() {
  if (process.execArgv.includes(HEAP_FLAGS[0])) return setFlagsFromString(THREAD_FLAG);
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  if (!SERVING.includes(process.argv[2]) || given.includes('semi-space')) return;
  process.execve(process.execPath, [process.execPath, ...HEAP_FLAGS, ...process.execArgv, ...process.argv.slice(1)]);
}
