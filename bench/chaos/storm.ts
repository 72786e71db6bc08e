import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../../cli/output/terminal.ts';
import { ENGINES } from '../../engines/registry.ts';
import { until } from '../../test/support/api.ts';
import { startBacking, toolsDir } from '../backing.ts';
import { figure } from '../markdown.ts';
import { audit, type Report, watchAnswers } from './audit.ts';
import { startCluster } from './cluster.ts';
import { createDice } from './dice.ts';
import { type FaultName, FAULTS, type FaultContext, drawSchedule } from './faults.ts';
import { countFindings } from './findings/checker.ts';
import { type LaneName, createLanes } from './lanes.ts';
import { plantViolations } from './plants.ts';
import { startStatefulApplication } from './stateful/application.ts';
import { startTappedApplication } from './tapped/application.ts';
import { countTapTraffic } from './tapped/checker.ts';
import { startWitness } from './witness.ts';
import { startWorkload } from './workload.ts';

const LATENCY_MS = 300;
const WIND_DOWN_MS = 600_000;
/** Low enough that campaigns continue as new, and that shards are set aside for their reviewer. */
const TUNING = { PROBEYARD_SHARDS_PER_RUN: '2', PROBEYARD_APPROVAL_GRACE_SECONDS: '1' };

export interface StormOptions {
  seed: number;
  faults: number;
  kinds: FaultName[];
  lanes: LaneName[];
  size: number;
  logs?: string;
}

/** Injects faults into running campaigns, lets them finish, and checks the tables against the target's log. */
export async function runStorm({ seed, faults, kinds, lanes, size, logs }: StormOptions): Promise<Report> {
  const chosen = lanes.map((name) => [name, createLanes(size)[name]] satisfies [string, unknown]);
  for (const { name, tool } of ENGINES)
    if (chosen.some(([, { engine }]) => engine === name)) await tool?.install({ toolsDir, full: false, log: say });

  await using stack = new AsyncDisposableStack();
  const cluster = await startCluster(stack, await startBacking(stack), [{}, {}], TUNING);
  const witness = await startWitness(stack, LATENCY_MS);
  const stored = watchAnswers(stack, cluster);
  const tapped = lanes.includes('tapped') ? await startTappedApplication(stack, cluster, witness) : undefined;
  const stateful = await startStatefulApplication(stack, witness);
  const workload = await startWorkload(cluster, { witness, stateful, tappedId: tapped?.targetId }, chosen, seed);
  stack.defer(() => workload.windDown(0));

  const schedule = drawSchedule(createDice(`${seed}`), kinds, faults);
  const away: FaultContext['away'] = new Map();
  const broken = () => [cluster.server, ...cluster.workers].some((node) => node.hasDied());
  const inFlight = () => witness.inFlight() + stateful.inFlight() + (tapped?.inFlight() ?? 0);
  const began = performance.now();
  let midTraffic = 0;
  for (const [index, name] of schedule.entries()) {
    const dice = createDice(`${seed} ${index}`);
    await sleep(dice.between(500, 3000));
    await until('traffic', () => inFlight() > 1, 60).catch(() => undefined);
    midTraffic += Number(inFlight() > 1);
    say(`${new Date().toISOString().slice(11, 23)} ${index + 1}/${faults} ${name}, ${inFlight()} requests open`);
    await FAULTS[name]({ cluster, witness, workload, dice, away });
    if (broken()) break;
  }
  await Promise.all(away.values());
  const secondsEach = (performance.now() - began) / 1000 / faults;
  say('Waiting for the campaigns to end...');
  await workload.windDown(broken() ? 0 : WIND_DOWN_MS);

  const evidence = {
    log: witness.log,
    stored,
    orders: workload.orders,
    tap: await tapped?.finish(),
    turns: stateful.turns,
  };
  const report = await audit(cluster, witness, evidence, logs);
  const failures = [...workload.violations.map(({ rule, detail }) => `${rule}: ${detail}`), ...report.failures];
  const plants = failures.length === 0 ? await plantViolations(cluster, evidence) : [];
  const missed = plants.filter(({ caught }) => !caught).map(({ what }) => `The checker missed ${what}.`);
  return {
    failures: [...failures, ...missed],
    figures: {
      Seed: seed,
      Faults: faults,
      'Seconds for each fault': figure(secondsEach),
      'Faults that met open requests': midTraffic,
      'Campaigns resumed': workload.resumes,
      ...report.figures,
      ...(evidence.tap && countTapTraffic(evidence.tap)),
      "The application's turns, and the jobs among them": `${stateful.turns.length} and ${stateful.turns.filter(({ polledAt }) => polledAt).length}`,
      ...(await countFindings(cluster.sql)),
      'Planted violations caught': `${plants.length - missed.length} of ${plants.length}`,
    },
  };
}
