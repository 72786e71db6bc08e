import { say } from '../../cli/output/terminal.ts';
import { allProcesses, measureCpu } from '../processes.ts';
import type { Readings } from './lines.ts';
import type { Model } from './model.ts';
import type { Stand } from './stand.ts';

/** What every row is given. */
export interface Bench {
  rounds: number;
  peers: boolean;
  profile?: string;
  model: Model;
  /** An amount of work, at the scale that was asked for. */
  sized(full: number): number;
  metered: ReturnType<typeof createMeter>['metered'];
}

export async function eachRound<T>({ rounds }: Bench, measure: (round: number) => Promise<T>): Promise<T[]> {
  const measured: T[] = [];
  for (let round = 0; round < rounds; round++) measured.push(await measure(round));
  return measured;
}

/** Accounts for the CPU time of every process that the benchmark has started. */
export function createMeter(modelPid: number | undefined) {
  const readings: Readings = new Map();

  function read({ pids }: Stand): Record<string, number> {
    const table = allProcesses();
    const whole = (pid: number | undefined) => measureCpu(pid, table).own + measureCpu(pid, table).children;
    const [server, self] = [measureCpu(pids().server, table), measureCpu(process.pid, table)];
    const known = {
      Server: server.own,
      Engines: server.children,
      PostgreSQL: whole(pids().postgres),
      Temporal: whole(pids().temporal),
      Target: whole(modelPid),
    };
    const rest = Object.values(known).reduce((left, seconds) => left - seconds, self.children);
    return { 'Wall clock': performance.now() / 1000, ...known, Peer: rest, Client: self.own };
  }

  async function metered<T>(work: string, stand: Stand, run: () => Promise<T>): Promise<T> {
    const before = read(stand);
    const outcome = await run();
    const used = Object.entries(read(stand)).map(([name, now]) => [name, Math.max(0, now - before[name]!)] as const);
    readings.set(work, [...(readings.get(work) ?? []), Object.fromEntries(used)]);
    say(
      `  ${work}: ${used.flatMap(([name, seconds]) => (seconds < 0.05 ? [] : `${name} ${seconds.toFixed(1)} s`)).join(', ')}`,
    );
    return outcome;
  }

  return { readings, metered };
}
