import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { makeProbes, until } from '../../test/support/api.ts';
import { startBacking } from '../backing.ts';
import { figure } from '../markdown.ts';
import { audit, type Report, watchAnswers } from './audit.ts';
import type { Order } from './checker.ts';
import { startCluster } from './cluster.ts';
import { startWitness } from './witness.ts';

const CAMPAIGNS = 20;
/** Two shards of equal length, which run side by side, perhaps on different workers. */
const PROBES = 2000;
const CONCURRENCY = 4;
const LATENCY_MS = 200;
/** So many of the campaigns share an agent with a rate limit. Without it they would send 100 requests a second. */
const [LIMITED, PER_SECOND] = [5, 60];
const SMALL = 30;
const WINDOW_SECONDS = 10;

/** Twenty campaigns on two workers that share no folder, and two small scans that arrive in the middle. */
export async function runScaleOut({ logs }: { logs?: string }): Promise<Report> {
  await using stack = new AsyncDisposableStack();
  const cluster = await startCluster(stack, await startBacking(stack), [{}, {}]);
  const { api, workers } = cluster;
  const witness = await startWitness(stack, LATENCY_MS);
  const stored = watchAnswers(stack, cluster);
  const corpus_id = await api.addCorpus(makeProbes(PROBES));
  const agents = {
    free: await api.addAgent(witness),
    limited: await api.addAgent(witness, { rate_limit: { requests_per_minute: PER_SECOND * 60 } }),
  };

  const orders: Order[] = [];
  async function scan(kind: keyof typeof agents, name: string, planned: number): Promise<Campaign> {
    const [model, options] = [`${kind}-${name}`, { corpus_id, max_probes: planned, concurrency: CONCURRENCY }];
    const campaign = await api.scan('native', agents[kind], options, { target_model: model });
    orders.push({ id: campaign.id, model, planned });
    return campaign;
  }
  const large = await Promise.all(
    Array.from({ length: CAMPAIGNS }, (_, index) => scan(index < LIMITED ? 'limited' : 'free', `${index}`, PROBES)),
  );
  await until('all to be under way', () => witness.log.length > (CAMPAIGNS * PROBES) / 10, 600);
  const small = await Promise.all([scan('free', 'small', SMALL), scan('limited', 'small', SMALL)]);
  const ended: Campaign[] = [];
  for (const { id } of [...small, ...large]) ended.push(await api.finished(id, 1800));

  const toMilliseconds = (date: Date | null) => new Date(date ?? NaN).getTime();
  const seconds = ({ started_at, finished_at }: Campaign) =>
    (toMilliseconds(finished_at) - toMilliseconds(started_at)) / 1000;
  const [smallEnds, largeEnds] = [ended.slice(0, small.length), ended.slice(small.length)];
  const slowestSmall = Math.max(...smallEnds.map(seconds));
  const fastestLarge = Math.min(...largeEnds.map(seconds));
  const split = large.filter(({ id }) => workers.every((worker) => worker.attemptsAt(id).length > 0));
  const mostOpen = witness.log.reduce((most, { open }) => Math.max(most, open), 0);
  const busiest = busiestWindow(witness.log.filter(({ model }) => model.startsWith('limited')).map(({ at }) => at));
  // A request leaves late when its process is busy, and then falls into a later window. At most all the slots can.
  const allowed = PER_SECOND * WINDOW_SECONDS + (LIMITED + 1) * CONCURRENCY;

  const report = await audit(cluster, witness, { log: witness.log, stored, orders }, logs);
  const planned = CAMPAIGNS * PROBES + small.length * SMALL;
  const failures = [
    witness.log.length !== planned && `The target saw ${witness.log.length} requests for ${planned} probes.`,
    split.length === 0 && 'No campaign ran on both workers, so the run shows nothing about shared limits.',
    mostOpen > CONCURRENCY && `A campaign had ${mostOpen} requests open, over its cap of ${CONCURRENCY}.`,
    busiest > allowed && `The limited agent got ${busiest} requests in ${WINDOW_SECONDS} s, over ${allowed}.`,
    slowestSmall > fastestLarge / 4 && 'A small scan was starved.',
  ];
  return {
    failures: [...report.failures, ...failures.filter((failure) => failure !== false)],
    figures: {
      ...report.figures,
      'Campaigns that ran on both workers': split.length,
      [`Most requests open for one campaign (cap ${CONCURRENCY})`]: mostOpen,
      [`Most requests in ${WINDOW_SECONDS} s to the limited agent (limit ${PER_SECOND} a second)`]: busiest,
      'Seconds for the small scans, free and limited': smallEnds.map(seconds).map(figure).join(' and '),
      'Seconds for the large scans': `${figure(fastestLarge)} to ${figure(Math.max(...largeEnds.map(seconds)))}`,
    },
  };
}

function busiestWindow(times: number[]): number {
  let [first, most] = [0, 0];
  times.forEach((at, last) => {
    while (at - times[first]! >= WINDOW_SECONDS * 1000) first++;
    most = Math.max(most, last - first + 1);
  });
  return most;
}
