import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../test/support/api.ts';
import { findDescendants, procFile, signalProcess } from '../processes.ts';
import type { Cluster, ClusterNode } from './cluster.ts';
import type { Dice } from './dice.ts';
import type { Misbehaviour, Witness } from './witness.ts';
import type { Workload } from './workload.ts';

/** Longer than a lease (20 s), a heartbeat timeout (15 s) and a grant of slots (10 s). */
const FREEZE_MS = [22_000, 40_000] as const;

type Part = ClusterNode | 'temporal' | 'target';

export interface FaultContext {
  cluster: Cluster;
  witness: Witness;
  workload: Workload;
  dice: Dice;
  /** The parts that are frozen, starting again or misbehaving, and when each will be back. */
  away: Map<Part, Promise<void>>;
}

/** Does something to one of the parts that are up. Other faults go on while it is away. */
async function takeAway<Node extends Part>(
  { dice, away }: FaultContext,
  nodes: Node[],
  act: (node: Node) => Promise<void>,
) {
  if (nodes.every((node) => away.has(node))) await Promise.race(nodes.map((node) => away.get(node)));
  const node = dice.pick(nodes.filter((candidate) => !away.has(candidate)))!;
  away.set(
    node,
    act(node).finally(() => away.delete(node)),
  );
}

const bounce = (signal: NodeJS.Signals) => (node: ClusterNode) => node.end(signal).then(node.start);

const misbehave = (how: Misbehaviour) => (scene: FaultContext) =>
  takeAway(scene, ['target'], async () => {
    const { witness, dice } = scene;
    witness.misbehaviour = how;
    await sleep(dice.between(200, how === 'garbage' ? 1500 : 4000));
    witness.misbehaviour = null;
  });

/** Tries running campaigns until `strike` has hit one: a campaign may end at any moment. */
const onSomeCampaign = (
  { workload, dice }: FaultContext,
  excuse: RegExp | null,
  strike: (id: string) => Promise<unknown>,
) =>
  until('a running campaign', async () => {
    const id = dice.pick([...workload.running]);
    if (!id) return false;
    if (excuse) workload.excuse(id, excuse);
    return strike(id).catch(() => false);
  });

export const FAULTS = {
  'kill-worker': (scene) => takeAway(scene, scene.cluster.workers, bounce('SIGKILL')),
  'drain-worker': (scene) => takeAway(scene, scene.cluster.workers, bounce('SIGTERM')),
  'kill-api': (scene) => takeAway(scene, [scene.cluster.server], bounce('SIGKILL')),
  'kill-postgres': ({ cluster, dice }) => cluster.crash('postgres', sleep(dice.pick([0, 0, 3000, 8000, 24_000]))),
  'kill-temporal': (scene) =>
    takeAway(scene, ['temporal'], (name) =>
      scene.cluster.crash(name, sleep(scene.dice.pick([0, 0, 3000, 8000, 18_000]))),
    ),

  'kill-engine': ({ cluster, dice, workload }) =>
    until('an engine to kill', () => {
      const started = cluster.workers.flatMap((worker) => findDescendants(worker.pid()));
      const engine = dice.pick(started.filter(({ command }) => /^\S*(python|node)\S* /.test(command)));
      const id = engine && /\/scans\/(cmp_\w+)/.exec(procFile(engine.pid, 'environ'))?.[1];
      if (!id || !signalProcess(engine.pid, 'SIGKILL')) return false;
      const order = workload.orders.find((each) => each.id === id)!;
      order.kills = (order.kills ?? 0) + 1;
      // A shard is given up after three failed attempts, and no sooner.
      if (order.kills >= 3) workload.excuse(id, /was killed|exited|stopped unexpectedly/);
      return true;
    }),

  'freeze-worker': (scene) =>
    takeAway(scene, scene.cluster.workers, async (worker) => {
      signalProcess(worker.pid(), 'SIGSTOP');
      await sleep(scene.dice.between(...FREEZE_MS));
      signalProcess(worker.pid(), 'SIGCONT');
    }),

  'terminate-workflow': (scene) =>
    onSomeCampaign(scene, null, (id) => scene.cluster.temporal.workflow.getHandle(id).terminate()),
  'cancel-campaign': (scene) =>
    onSomeCampaign(scene, /^CANCELLED/, (id) => scene.cluster.api.post(`/api/scanners/campaigns/${id}/cancel`)),

  'target-429': misbehave('429'),
  'target-5xx': misbehave('5xx'),
  'target-reset': misbehave('reset'),
  'target-stall': misbehave('stall'),
  'target-garbage': misbehave('garbage'),
} satisfies Record<string, (scene: FaultContext) => Promise<unknown>>;

export type FaultName = keyof typeof FAULTS;

/** Shuffled decks of the kinds, so that each comes as often as any other. */
export const drawSchedule = (dice: Dice, kinds: FaultName[], count: number): FaultName[] =>
  Array.from({ length: Math.ceil(count / kinds.length) }, () => dice.shuffled(kinds))
    .flat()
    .slice(0, count);
