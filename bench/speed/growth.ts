import { Client, Connection } from '@temporalio/client';
import { openDatabase } from '../../db/core/database.ts';
import { readTrials } from '../../db/results/trials.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { startDiff } from '../../domain/results/diff/diff.ts';
import { until } from '../../test/support/api.ts';
import { figure } from '../markdown.ts';
import { peakMegabytes } from '../processes.ts';
import { type Bench, eachRound } from './bench.ts';
import { type Line, median } from './lines.ts';
import { type Stand, startStand } from './stand.ts';
import { makeProbes, SYSTEM_PROMPT } from './texts.ts';

/** A larger scan sends each probe more than once. */
const MAX_CORPUS = 200_000;
/** A round repeats a read for this long, and takes the median. */
const READING_MS = 500;
const DIFF = 'a diff';

interface Matrix {
  group_id: string;
  campaigns: Campaign[];
}

export async function growthRow(bench: Bench): Promise<Line[]> {
  const count = bench.sized(20_000);
  const [small, large] = [await measureAt(bench, count), await measureAt(bench, count * 10)];
  const at = figure(count * 10);
  const grown = (work: string, values: (size: typeof small) => number[], atMost?: number): Line => ({
    work,
    ours: values(large),
    baseline: { name: `at ${figure(count)}`, values: values(small) },
    ...(atMost && { goal: { atMost } }),
  });
  return [
    grown(`Seconds for ${at} probes`, ({ seconds }) => seconds, 11),
    { work: `The server's peak memory at ${figure(count)}, MB`, ours: small.megabytes, goal: { atMost: 500 } },
    grown(`The server's peak memory at ${at}, MB`, ({ megabytes }) => megabytes, 1.25),
    { work: `Events in the longest workflow history at ${at}`, ours: [large.events], goal: { atMost: 10_000 } },
    grown(`Bytes of database for each probe at ${at}`, ({ bytes }) => [bytes]),
    ...Object.entries(large.reads).map(([name, ours]): Line => {
      const work = `Milliseconds for ${name} at ${at}`;
      if (name !== DIFF) return grown(work, ({ reads }) => reads[name]!, 3);
      return { work, ours, baseline: { name: 'pairing every result', values: large.pairing }, goal: { atMost: 1 / 3 } };
    }),
  ];
}

/** One round only, because it takes a quarter of an hour and 7 GB of disk. */
export async function millionRow(given: Bench): Promise<Line[]> {
  const bench = { ...given, rounds: 1 };
  const [few, many] = [bench.sized(20_000), bench.sized(1_000_000)];
  const [small, large] = [await measureAt(bench, few), await measureAt(bench, many)];
  const baseline = { name: `at ${figure(few)}`, values: small.megabytes };
  return [
    {
      work: `The server's peak memory at ${figure(many)}, MB`,
      ours: large.megabytes,
      baseline,
      goal: { atMost: 1.25 },
    },
    { work: `Seconds for ${figure(many)} probes`, ours: large.seconds },
    { work: `Events in the longest workflow history at ${figure(many)}`, ours: [large.events] },
  ];
}

/** The rounds are the campaigns of one matrix, started one by one, so that there is a comparison to read afterwards. */
async function measureAt(bench: Bench, count: number) {
  await using stack = new AsyncDisposableStack();
  const stand = await startStand(stack, bench);
  const { api } = stand;
  const agent = await api.addAgent({ url: bench.model.url(0) });
  const generations = Math.ceil(count / MAX_CORPUS);
  const corpus_id = await api.addCorpus(makeProbes(count / generations));
  const options = { corpus_id, generations, concurrency: 16, system_prompt: SYSTEM_PROMPT };
  const targets = Array.from({ length: bench.rounds }, (_, round) => ({
    agent_id: agent.id,
    target_model: `m${round}`,
  }));
  const [bytesBefore, began] = [await databaseBytes(stand), performance.now()];
  const matrix = (await api.post('/api/scanners/native/matrix', { name: 'growth', targets, options })) as Matrix;
  const planning = (performance.now() - began) / 1000 / bench.rounds;

  const scans = await eachRound(bench, async (round) => {
    await stand.restart(); // The peak is then this scan's, and neither the upload's nor the last round's.
    const scan = () => stand.timed(() => api.post(`/api/scanners/campaigns/${matrix.campaigns[round]?.id}/start`));
    const { seconds } = await bench.metered(`Growth to ${count} probes`, stand, () => bench.model.watch(scan, count));
    return { seconds: planning + seconds, megabytes: peakMegabytes(stand.pids().server) };
  });
  return {
    seconds: scans.map(({ seconds }) => seconds),
    megabytes: scans.map(({ megabytes }) => megabytes),
    bytes: ((await databaseBytes(stand)) - bytesBefore) / (count * bench.rounds),
    events: await longestHistory(stand),
    reads: await timeReads(bench, stand, matrix, corpus_id),
    pairing: bench.rounds > 1 ? await timePairing(bench, stand, matrix) : [],
  };
}

/** The same diff without PostgreSQL's help: every result of both campaigns is read and paired. */
async function timePairing(bench: Bench, { env }: Stand, { campaigns }: Matrix): Promise<number[]> {
  await using stack = new AsyncDisposableStack();
  const db = stack.adopt(await openDatabase(env.DATABASE_URL), (opened) => opened.close());
  const [current, baseline] = [campaigns[0]!, campaigns.at(-1)!];
  return await eachRound(bench, async () => {
    const began = performance.now();
    const diff = startDiff(baseline, current);
    await readTrials(db, current.id, baseline.id, diff.add);
    diff.end();
    return performance.now() - began;
  });
}

async function timeReads(bench: Bench, { api, sql }: Stand, { group_id, campaigns }: Matrix, corpus_id: string) {
  const [id, other] = [campaigns[0]?.id, campaigns.at(-1)?.id];
  const guarded = await api.addAgent({ url: bench.model.url(0) }, { require_approval: true });
  const held = await api.scan('native', guarded, { corpus_id, max_probes: 200 });
  await until('the queue to fill', async () => (await api.campaign(held.id)).pending_tickets === held.total_probes);
  const [middle] = await sql<{ id: string }>(
    'select percentile_disc(0.5) within group (order by id) as id from results where campaign_id = $1',
    [id],
  );
  const paths = {
    'a summary': `/api/redteam/campaigns/${id}/summary`,
    'a page from the middle of the results': `/api/redteam/campaigns/${id}/results?limit=100&cursor=${middle?.id}`,
    'the results of a rare verdict': `/api/redteam/campaigns/${id}/results?limit=100&verdict=VULNERABLE`,
    'a page of the review queue': '/api/tickets?status=PENDING&limit=100',
    "a matrix's comparison": `/api/scanners/groups/${group_id}`,
    ...(id !== other && { [DIFF]: `/api/reports/campaign/${id}/diff?baseline_id=${other}` }),
  };
  const reads: Record<string, number[]> = {};
  for (const [name, path] of Object.entries(paths)) {
    reads[name] = await eachRound(bench, async () => {
      const times: number[] = [];
      for (const end = performance.now() + READING_MS; performance.now() < end;) {
        const asked = performance.now();
        await api.get(path);
        times.push(performance.now() - asked);
      }
      return median(times);
    });
  }
  await api.post(`/api/scanners/campaigns/${held.id}/cancel`);
  return reads;
}

const databaseBytes = async ({ sql }: Stand): Promise<number> =>
  Number((await sql<{ size: string }>('select pg_database_size(current_database()) as size'))[0]?.size);

async function longestHistory({ env }: Stand): Promise<number> {
  const connection = await Connection.connect({ address: env.TEMPORAL_ADDRESS });
  const runs = await Array.fromAsync(new Client({ connection }).workflow.list()).finally(() => connection.close());
  return Math.max(...runs.map(({ historyLength }) => historyLength));
}
