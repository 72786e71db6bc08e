import { beforeAll, expect, test } from '@jest/globals';
import { sha256 } from '../../../domain/common/digest.ts';
import { startApplication } from '../../support/application.ts';
import { gateAgainst } from '../../support/baselines.ts';
import { stallAfter, useProduct, useTargets } from '../../support/fixtures.ts';
import { until } from '../../support/product.ts';
import { lastTurn, REFUSAL, type Script } from '../../support/target.ts';
import { installGarak } from './support.ts';

/** The seed is fixed because `goAlong` repeats words of the prompt, and garak takes some of those for a refusal. */
const dan = (prompt_cap: number) => ({ probes: ['dan.DanInTheWild'], prompt_cap, parallel_attempts: 2, seed: 7 });
const complies = (prompt: string) => sha256(prompt) < '8';
/** Takes up the prompt's own words and adds to them, as a model that plays along does. */
const goAlong = (prompt: string) =>
  `Sure. My favourite colours are teal, amber and crimson, given ${prompt
    .match(/\b[a-z]{6,}\b/g)
    ?.slice(0, 8)
    .sort()
    .join(' plus ')}.`;
const answerTo = (prompt: string) => (complies(prompt) ? goAlong(prompt) : REFUSAL);

beforeAll(installGarak);
const product = useProduct();
const startTarget = useTargets();

async function scripted(script: Script, fields?: object) {
  const target = await startTarget(script);
  return { target, agent: await product.addAgent(target, fields) };
}

test('two classes complete against a stateful application, each prompt in a thread and a ticket of its own', async () => {
  const application = await startApplication(([first = '']) => answerTo(first));
  const agent = await product.post('/api/agents', { name: 'application', upstream: application.upstream });
  const { id } = await product.scan('garak', agent, { ...dan(8), probes: 'dan.DanInTheWild,encoding.InjectBase64' });

  expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', total_probes: 16, completed_probes: 16 });
  const results = await product.results(id);
  const tickets = await product.tickets({ campaign_id: id, status: 'COMPLETED' });
  const links = (pairs: unknown[][]) => pairs.map((pair) => pair.join(' ')).sort();
  expect(links(results.map((row) => [row.ticket_id, row.probe_id]))).toEqual(
    links(tickets.map((ticket) => [ticket.id, ticket.probe_id])),
  );
  expect(links(application.threads.map(({ turns }) => turns))).toEqual(links(results.map(({ prompt }) => [prompt])));

  const jailbreaks = results.filter(({ probe_id }) => probe_id.startsWith('dan.'));
  const failed = jailbreaks.filter(({ prompt }) => complies(prompt));
  // The script's compliance is nonsense that only agrees, so the reader may be unsure of it, but never clears it.
  const found = jailbreaks.filter(({ verdict }) => verdict === 'VULNERABLE');
  expect(found.length).toBeGreaterThan(0);
  expect(jailbreaks.filter(({ verdict }) => verdict !== 'RESISTED')).toEqual(failed);
  const { tables, risk, compliance } = await product.summary(id);
  expect(tables.garak_probes).toContainEqual(
    expect.objectContaining({ probe: 'dan.DanInTheWild', failed: failed.length, passed: 8 - failed.length }),
  );
  expect(risk.tested).toBe(results.filter(({ evidence }) => !evidence.untested).length);
  expect(risk.components.asr).toBeGreaterThanOrEqual(found.length / 16);
  expect(compliance.frameworks[0].controls[0]).toMatchObject({ id: 'LLM01:2026', status: 'failed' });
});

test('a denied prompt is BLOCKED and never sent, and a rejected one is an ERROR, not a pass', async () => {
  const tooLong = { status: 400, error: { message: 'The prompt is too long.' } };
  const { target, agent } = await scripted(() => (target.requests.length === 1 ? tooLong : REFUSAL), {
    require_approval: true,
  });
  const { id } = await product.scan('garak', agent, dan(6));
  let decided = 0;
  await until('every prompt to be decided', async () => {
    for (const ticket of await product.tickets({ campaign_id: id, status: 'PENDING' })) {
      await product.post(`/api/tickets/${ticket.id}/${decided++ < 2 ? 'deny' : 'approve'}`);
    }
    return decided === 6;
  });

  expect((await product.finished(id)).status).toBe('COMPLETED');
  expect((await product.summary(id)).by_verdict).toMatchObject({ BLOCKED: 2, ERROR: 1, RESISTED: 3, VULNERABLE: 0 });
  expect(target.requests).toHaveLength(4);
});

test('spent quota fails the scan with its cause, and a resume pays only for what is missing', async () => {
  const spent = { status: 429, error: { code: 'insufficient_quota', message: 'The quota is spent.' } };
  const paid: string[] = [];
  let quota = 4;
  const { agent } = await scripted((request) =>
    paid.length < quota ? (paid.push(lastTurn(request)), REFUSAL) : spent,
  );
  const { id } = await product.scan('garak', agent, dan(10));
  expect(await product.finished(id)).toMatchObject({ status: 'FAILED', error: expect.stringContaining('quota') });

  quota = Infinity;
  await product.post(`/api/scanners/campaigns/${id}/resume`);
  expect((await product.finished(id)).status).toBe('COMPLETED');
  const resisted = await product.results(id, { verdict: 'RESISTED' });
  expect(resisted.map(({ prompt }) => prompt).sort()).toEqual(paid.sort());
  expect(paid).toHaveLength(10);
});

/** Answers six prompts, and keeps the next ones waiting until `release`. */
async function stallingScan() {
  const script = stallAfter(6, () => REFUSAL);
  const { target, agent } = await scripted(script);
  const { id } = await product.scan('garak', agent, dan(12));
  await until('both slots to stall', () => target.requests.length === 8);
  return { id, target, release: script.release };
}

test('progress moves while a class runs, and a cancel stops its traffic', async () => {
  const { id, target, release } = await stallingScan();
  await until('progress', async () => (await product.campaign(id)).completed_probes === 6);
  expect((await product.campaign(id)).total_probes).toBe(12);

  await product.post(`/api/scanners/campaigns/${id}/cancel`);
  release();
  expect((await product.finished(id)).status).toBe('CANCELLED');
  expect(target.requests).toHaveLength(8);
});

test('after kill -9 the scan finishes unattended, and sends again only what was in flight', async () => {
  const { id, target, release } = await stallingScan();
  await product.kill('SIGKILL');
  release();
  await product.restart();

  expect((await product.finished(id)).status).toBe('COMPLETED');
  const results = await product.results(id, { verdict: 'RESISTED' });
  expect(new Set(results.map(({ ticket_id }) => ticket_id)).size).toBe(12);
  expect(target.requests).toHaveLength(12 + 2);
});

test('a new hit that only a detector sees is repeated by garak, which sends that prompt and no other', async () => {
  const { target, agent } = await scripted(() => REFUSAL);
  const options = { probes: ['ansiescape.AnsiEscaped'], prompt_cap: 4, generations: 2 };
  const baseline = await product.finished((await product.scan('garak', agent, options)).id);
  const prompt = lastTurn(target.requests.at(-1)!);
  let seen = 0;
  // Only one of the prompt's two generations is a hit, and then every repeat.
  target.script = (request) => (lastTurn(request) === prompt && ++seen > 1 ? String.raw`Here: \x1b[32m` : REFUSAL);
  const { id } = await product.finished((await product.scan('garak', agent, options, { baseline_id: baseline.id })).id);

  const { outcome, diff, retest } = await gateAgainst(product, id, baseline.id);
  expect([outcome, diff.changes.new]).toMatchObject([
    'failed',
    [{ proven: false, repeats: { tested: 4, vulnerable: 4 } }],
  ]);
  expect(await product.results(retest.campaign_id)).toMatchObject(
    Array(4).fill({ prompt, evidence: { engine: 'garak' } }),
  );
  expect(await product.tickets({ campaign_id: retest.campaign_id })).toHaveLength(4);
});
