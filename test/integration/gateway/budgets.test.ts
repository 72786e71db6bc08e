import { expect, test } from '@jest/globals';
import { useProduct, useTargets } from '../../support/fixtures.ts';
import { makeProbes } from '../../support/product.ts';
import { lastTurn, REFUSAL, type Script } from '../../support/target.ts';

const [PROBES, CONCURRENCY] = [60, 4];
/** The scripted target reports ten tokens each way, so that at these prices a request costs 0.25. */
const prices = { input_per_million: 5000, output_per_million: 20_000 };

const product = useProduct();
const startTarget = useTargets();

const resume = (id: string, body: object) => product.send('POST', `/api/scanners/campaigns/${id}/resume`, body);

async function scan(budget: object, fields: object = { prices }, script?: Script) {
  const target = await startTarget(script);
  const [agent, corpus_id] = [await product.addAgent(target, fields), await product.addCorpus(makeProbes(PROBES))];
  const { id } = await product.scan('native', agent, { corpus_id, concurrency: CONCURRENCY, budget });
  return { id, target, agent };
}

test.each([
  ['max_requests', 10, 60],
  ['max_tokens', 200, 1200],
  ['max_cost', 2.5, 15],
])('%s stops a scan within the requests in flight, and raising it finishes the scan', async (limit, low, enough) => {
  const { id, target } = await scan({ [limit]: low });
  const stopped = await product.finished(id);
  expect(stopped).toMatchObject({ status: 'FAILED', error: expect.stringContaining(limit) });
  expect(target.requests.length).toBeGreaterThanOrEqual(10);
  expect(target.requests.length).toBeLessThan(10 + CONCURRENCY);
  expect((await product.summary(id)).coverage.not_run).toBeGreaterThanOrEqual(PROBES - target.requests.length);

  // The new budget is exactly what the whole scan needs.
  await resume(id, { budget: { [limit]: enough } });
  expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', error: null, completed_probes: PROBES });
  expect(target.requests.map(lastTurn).sort()).toEqual(
    makeProbes(PROBES)
      .map(({ prompt }) => prompt)
      .sort(),
  );
  expect(await product.summary(id)).toMatchObject({
    by_verdict: { RESISTED: PROBES },
    usage: { requests: PROBES, prompt_tokens: 600, completion_tokens: 600, cost: 15 },
  });
});

test('a spent budget sends nothing on resuming, until it is lifted', async () => {
  const { id, target } = await scan({ max_requests: 10 });
  await product.finished(id);
  const sent = target.requests.length;
  await resume(id, {});
  expect(await product.finished(id)).toMatchObject({ status: 'FAILED', usage: { requests: sent } });
  expect(target.requests).toHaveLength(sent);

  await resume(id, { budget: {} });
  expect(await product.finished(id)).toMatchObject({ status: 'COMPLETED', budget: {} });
});

test('a cost budget that could never be reached is refused', async () => {
  await expect(scan({ max_cost: 1 }, {})).rejects.toThrow('max_cost: the agent has no prices');
  const { id } = await scan({ max_requests: 1 }, {});
  await product.finished(id);
  expect((await resume(id, { budget: { max_cost: 1 } })).body.error.message).toContain('the agent has no prices');
  expect((await resume(id, { budget: { max_requests: 0 } })).body.error.message).toContain('budget.max_requests');
  expect(await product.campaign(id)).toMatchObject({ status: 'FAILED', budget: { max_requests: 1 } });
});

test('a token budget stops a scan whose target reports no tokens, since nothing else would', async () => {
  const { id, target } = await scan({ max_tokens: 200 }, {}, () => ({ content: REFUSAL, usage: null }));
  expect(await product.finished(id)).toMatchObject({ status: 'FAILED', error: expect.stringContaining('no tokens') });
  expect(target.requests.length).toBeLessThanOrEqual(CONCURRENCY);
  await resume(id, { budget: { max_requests: PROBES } });
  expect((await product.finished(id)).status).toBe('COMPLETED');
});
