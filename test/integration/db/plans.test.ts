import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { type Stand, startStand } from '../../../bench/speed/stand.ts';
import { makeProbes } from '../../support/api.ts';

const [ATTACKS, GENERATIONS] = [700, 3];
const PROBES = ATTACKS * GENERATIONS;

const stack = new AsyncDisposableStack();
let stand: Stand;
let [older, newer] = ['', ''];

beforeAll(async () => {
  stand = await startStand(stack, {});
  const { api, sql } = stand;
  const [agent, corpus_id] = [await api.addAgent('hardened'), await api.addCorpus(makeProbes(ATTACKS))];
  const options = { corpus_id, generations: GENERATIONS, concurrency: 16, seed: 1 };
  const scan = async () => (await stand.timed(() => api.scan('native', agent, options))).campaign.id;
  older = await scan();
  await sql('analyze');
  await sql('alter table results set (autovacuum_enabled = off); alter table tickets set (autovacuum_enabled = off)');
  newer = await scan();
}, 180_000);
afterAll(() => stack.disposeAsync());

async function rowsRead(table: string): Promise<number> {
  await stand.restart(); // A connection reports its counts when it closes.
  const [counts] = await stand.sql<{ rows: number }>(
    `select (seq_tup_read + (select sum(idx_tup_read) from pg_stat_user_indexes where relname = $1))::int as rows
     from pg_stat_user_tables where relname = $1`,
    [table],
  );
  return counts!.rows;
}

test.each(['results', 'tickets'])(
  'a campaign that the statistics do not know is not read whole for each of its %s',
  async (table) => {
    expect(await rowsRead(table)).toBeLessThan(15 * PROBES);
  },
);

test.each([
  ['results', '/api/redteam/campaigns/ID/results?limit=10'],
  ['results', '/api/redteam/campaigns/ID/results?limit=10&verdict=VULNERABLE'],
  ['results', '/api/redteam/campaigns/ID/results?limit=10&verdict=RESISTED'],
  ['tickets', '/api/tickets?campaign_id=ID&limit=10'],
  ['tickets', '/api/tickets?campaign_id=ID&limit=10&order=newest'],
])('few %s are read for %s, whether the statistics know the campaign or not', async (table, path) => {
  const before = await rowsRead(table);
  for (const id of [older, newer]) await stand.api.get(path.replace('ID', id));
  expect((await rowsRead(table)) - before).toBeLessThan(PROBES / 10);
});

test('a comparison that is read in batches keeps the tries of each attack together', async () => {
  const path = `/api/reports/campaign/${newer}/diff`;
  const diff = await stand.api.get(`${path}?baseline_id=${older}`);
  expect(diff).toMatchObject({ counts: { resisted: ATTACKS, not_comparable: 0 }, overall: { compared: ATTACKS } });
  const baseline = await stand.api.get(`/api/reports/campaign/${older}?format=json`);
  expect(await stand.api.post(path, { baseline })).toEqual(diff);
});
