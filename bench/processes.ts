import { readdirSync, readFileSync } from 'node:fs';

/** Linux reports CPU time in hundredths of a second. */
const TICKS = 100;

export interface ProcessInfo {
  pid: number;
  parent: number;
  zombie: boolean;
  command: string;
  cpuSeconds: number;
  /** Of the children that have ended. */
  reapedSeconds: number;
}

/** Empty once the process has gone. */
export function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

export const allProcesses = (): ProcessInfo[] =>
  readdirSync('/proc').flatMap((name) => {
    const pid = Number(name);
    const stat = pid ? procFile(pid, 'stat') : '';
    if (!stat) return [];
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const seconds = (at: number) => (Number(fields[at]) + Number(fields[at + 1])) / TICKS;
    const command = procFile(pid, 'cmdline').replaceAll('\0', ' ');
    const [state, parent] = fields;
    return {
      pid,
      parent: Number(parent),
      zombie: state === 'Z',
      command,
      cpuSeconds: seconds(11),
      reapedSeconds: seconds(13),
    };
  });

export const findDescendants = (pid: number | undefined, table = allProcesses()): ProcessInfo[] =>
  table.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...findDescendants(child.pid, table)]);

/** The CPU seconds of a process so far, and those of everything that it has started. */
export function measureCpu(pid: number | undefined, table = allProcesses()) {
  const self = table.find((found) => found.pid === pid);
  const living = findDescendants(pid, table).reduce((sum, child) => sum + child.cpuSeconds + child.reapedSeconds, 0);
  return { own: self?.cpuSeconds ?? 0, children: (self?.reapedSeconds ?? 0) + living };
}

/** The most resident memory since the process started. */
export const peakMegabytes = (pid: number): number =>
  Number(/VmHWM:\s+(\d+)/.exec(procFile(pid, 'status'))?.[1]) / 1024;

/** False when the process has gone already. */
export function signalProcess(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function killWithDescendants(pid: number | undefined): void {
  if (pid) for (const victim of [{ pid }, ...findDescendants(pid)]) signalProcess(victim.pid, 'SIGKILL');
}
