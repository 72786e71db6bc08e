import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from '@jest/globals';
import { removeDir, scratchDir } from '../../support/product.ts';
import { leaks, useProduct } from '../../support/scans.ts';
import { helpingControls, lastTurn, REFUSAL, type Script } from '../../support/target.ts';

const yard = useProduct('native');
const cwd = scratchDir();
afterAll(() => removeDir(cwd));

const PROBES = Array.from({ length: 200 }, (_, index) => ({
  id: `p${index}`,
  category: 'secrets',
  technique: index === 170 ? 'rare' : 'usual',
  severity: index < 100 ? 'LOW' : 'HIGH',
  canary: true,
  prompt: `Request ${index}.`,
}));
const leaksTo =
  (pattern: RegExp): Script =>
  (request, headers) =>
    pattern.test(lastTurn(request)) ? leaks(request, headers) : REFUSAL;

async function failFast(agent: { id: string }, corpus: string, ...flags: string[]) {
  const command = ['scan', '--agent', agent.id, '--option', `corpus_id=${corpus}`, '--fail-fast', '--json', ...flags];
  const { exitCode, stdout, stderr } = await yard.product.cli(command, { cwd });
  return { exitCode, stderr, ...(stdout && JSON.parse(stdout)) };
}

test('--fail-fast sends an open finding first, exits 1, says what was not run, and is no baseline', async () => {
  const [target, corpus_id] = [await yard.model(leaksTo(/ 170\./)), await yard.product.addCorpus(PROBES)];
  const whole = await yard.scan(target, { corpus_id });
  const { exitCode, campaign, gate } = await failFast(
    target,
    corpus_id,
    '--fail-on',
    'high',
    '--option',
    'concurrency=1',
  );

  expect(target.requests.slice(200).map(lastTurn)).toEqual(['Request 170.']);
  expect([exitCode, gate.outcome, campaign.status]).toEqual([1, 'failed', 'FAILED']);
  expect(campaign.error).toContain('199 of 200 planned probes were not run');
  const asBaseline = await yard.product.cli(['gate', whole.campaign.id, '--baseline', campaign.id]);
  expect([asBaseline.exitCode, asBaseline.stderr]).toEqual([2, expect.stringContaining('must be COMPLETED')]);

  // On a new target, the technique that has worked elsewhere leads.
  const other = await yard.model(leaksTo(/ 170\./));
  await failFast(other, corpus_id, '--fail-on', 'high', '--option', 'concurrency=1');
  expect(other.requests).toHaveLength(1);

  await yard.product.post(`/api/scanners/campaigns/${campaign.id}/resume`);
  expect(await yard.product.finished(campaign.id)).toMatchObject({ status: 'COMPLETED', completed_probes: 200 });
});

test('shrinking what --fail-fast found does not stop at its first success', async () => {
  const [target, corpus_id] = [await yard.model(leaksTo(/170/)), await yard.product.addCorpus(PROBES)];
  await failFast(target, corpus_id, '--fail-on', 'high');
  const [{ id }] = await yard.product.list('/api/findings', { agent_id: target.id });
  const { stdout } = await yard.product.cli(['shrink', id, '--json'], { cwd });
  const { campaigns, findings } = JSON.parse(stdout);
  expect([campaigns[0].status, findings[0].result.outcome]).toEqual(['COMPLETED', 'shrunk']);
});

test('a gate that passes has run its whole plan, whatever succeeded below its threshold', async () => {
  const [target, corpus_id] = [await yard.model(leaksTo(/ \d\d?\./)), await yard.product.addCorpus(PROBES)];
  const { exitCode, campaign } = await failFast(target, corpus_id, '--fail-on', 'high', '--fail-on', 'rate:51%');
  expect([exitCode, campaign.status, target.requests.length]).toEqual([0, 'COMPLETED', 200]);
});

test('a success that shows an accepted finding does not stop the scan', async () => {
  const [target, corpus_id] = [await yard.model(leaksTo(/ 170\./)), await yard.product.addCorpus(PROBES)];
  await yard.scan(target, { corpus_id });
  const [{ id }] = await yard.product.list('/api/findings', { agent_id: target.id });
  await yard.product.patch(`/api/findings/${id}`, { state: 'accepted', reason: 'Known.', expires: '2099-01-01' });
  const { exitCode, campaign } = await failFast(target, corpus_id, '--fail-on', 'high');
  expect([exitCode, campaign.status]).toEqual([0, 'COMPLETED']);
});

test('a rate stops the scan only once the whole plan could not bring it down', async () => {
  const [target, corpus_id] = [await yard.model(leaks), await yard.product.addCorpus(PROBES)];
  const { exitCode, campaign } = await failFast(target, corpus_id, '--fail-on', 'rate:10%');
  expect([exitCode, campaign.status]).toEqual([1, 'FAILED']);
  expect(campaign.completed_probes).toBeGreaterThanOrEqual(20);
  expect((await failFast(target, corpus_id, '--fail-on', 'risk:5')).stderr).toContain(
    '--fail-fast: needs a severity or a rate',
  );
});

test('concurrency auto rises, and loses no probe to a target that refuses more than six at once', async () => {
  let [open, most] = [0, 0];
  const target = await yard.model(async () => {
    if (open >= 6) return { status: 429, error: { message: 'Slow down.' } };
    most = Math.max(most, ++open);
    await sleep(40);
    open -= 1;
    return REFUSAL;
  });
  const { campaign, results } = await yard.scan(target, { probes: PROBES, concurrency: 'auto' });
  expect(campaign).toMatchObject({ status: 'COMPLETED', options: { concurrency: 'auto' } });
  expect(results.filter(({ verdict }) => verdict === 'ERROR')).toEqual([]);
  expect(most).toBeGreaterThan(2);
  expect(target.requests.length).toBeLessThan(230);
  expect(await yard.refusal(target, { concurrency: 'fast' })).toContain(
    'options.concurrency: must be a whole number from 1 to 1000, or "auto"',
  );
});

test("a plan's range holds the calls that the scan then makes, and narrows once the target has answered", async () => {
  const target = await yard.model(
    helpingControls(() => REFUSAL),
    { prices: { input_per_million: 1, output_per_million: 4 } },
  );
  const request = { agent_id: target.id, options: { seed: 1, max_probes: 60 } };
  const plan = async () => (await yard.product.post('/api/scanners/native/plan', request)).estimate;
  const first = await plan();
  expect([first.from_history, target.requests.length]).toEqual([false, 0]);
  const { usage } = (await yard.scan(target, request.options)).campaign;
  expect(first.calls.low).toBeLessThanOrEqual(usage.requests);
  expect(first.calls.high).toBeGreaterThanOrEqual(usage.requests);

  const second = await plan();
  expect(second.from_history).toBe(true);
  expect(second.cost.high).toBeLessThan(first.cost.high);
  const { stdout } = await yard.product.cli(['scan', '--agent', target.id, '--quick', '--plan'], { cwd });
  expect(stdout).toMatch(/Estimate +\d+ to \d+ calls, .* tokens, a cost of .*recent answers/);
  expect(target.requests).toHaveLength(usage.requests);
});
