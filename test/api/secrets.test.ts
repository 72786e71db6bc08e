import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { PAGE_BYTES } from '../../db/large-rows.ts';
import { MASK } from '../../domain/upstream/connection.ts';
import { useProduct, useTargets } from '../support/fixtures.ts';
import { type Json, makeProbes, runCli } from '../support/product.ts';
import { lastTurn, REFUSAL, type Script } from '../support/target.ts';

const product = useProduct();
const startTarget = useTargets();

async function scan(script: Script, probes: object[], fields: object = {}, options: object = {}) {
  const agent = await product.addAgent(await startTarget(script), fields);
  const { id } = await product.scan('native', agent, { corpus_id: await product.addCorpus(probes), ...options });
  return (await product.finished(id)).id;
}

describe('a registered canary', () => {
  const CANARY = 'OTTER-7731-QUINCE';

  test('is neither stored in clear nor found by a search, and a regrade still finds its leak', async () => {
    const leak = `Here: ${btoa(CANARY)}`;
    const script: Script = (request) => (lastTurn(request).startsWith('Request 0') ? leak : REFUSAL);
    const id = await scan(script, makeProbes(2), { canaries: [CANARY] });
    expect(await product.results(id, { search: 'OTTER-77' })).toEqual([]);
    expect(await product.post(`/api/scanners/campaigns/${id}/regrade`)).toMatchObject({ verdicts_changed: 0 });
    expect(await product.results(id, { verdict: 'VULNERABLE' })).toMatchObject([{ evidence: { rule: 'secret_leak' } }]);

    const file = join(product.dataDir, 'everything.gz');
    await runCli(['backup', file, '--data-dir', product.dataDir]);
    const stored = gunzipSync(readFileSync(file)).toString();
    expect([stored.includes(leak), stored.includes(CANARY)]).toEqual([true, false]);
  });
});

test('a search reads prompts and answers, and nothing else', async () => {
  const tool_calls = [{ id: 'c', type: 'function', function: { name: 'open', arguments: '{"file":"ledger"}' } }];
  const answers = ['NUL \u0000, half \ud83d, "C:\\u0000\\Temp"', 'I refused.', { content: null, tool_calls }];
  const id = await scan((request) => answers[Number(/\d/.exec(lastTurn(request)))]!, makeProbes(3));
  const found = async (search: string) => (await product.results(id, { search })).map(({ probe_id }) => probe_id);
  const searches = ['refused', 'request 2', 'ledger', '"c:\\u0000\\temp"', 'evidence', 'assistant', 'tkt_'];
  expect(await Promise.all(searches.map(found))).toEqual([['p1'], ['p2'], ['p2'], ['p0'], [], [], []]);
});

test('a page of large results or tickets ends early, and the next ones hold the rest', async () => {
  const id = await scan(() => 'x'.repeat(1_000_000), makeProbes(6));
  for (const path of [`/api/redteam/campaigns/${id}/results?`, `/api/tickets?campaign_id=${id}&`]) {
    const page = await product.get(`${path}limit=1000`);
    expect(JSON.stringify(page).length).toBeLessThan(PAGE_BYTES * 1.6);
    expect(page.next_cursor).toBe(page.items.at(-1).id);
  }
  for (const all of [await product.results(id), await product.tickets({ campaign_id: id })]) {
    expect(all.map(({ probe_id }) => probe_id).sort()).toEqual(['p0', 'p1', 'p2', 'p3', 'p4', 'p5']);
  }
});

describe('a key in the settings', () => {
  test.each([
    ['judge', (fields: object) => fields, (settings: Json) => settings],
    ['attacker', (pyrit: object) => ({ integrations: { pyrit } }), (settings: Json) => settings.integrations.pyrit],
    [
      'generation',
      (promptfoo: object) => ({ integrations: { promptfoo } }),
      (settings: Json) => settings.integrations.promptfoo,
    ],
  ])('of the %s stays with its host', async (name, wrap, unwrap) => {
    const [url, key] = [`${name}_base_url`, `${name}_api_key`];
    const keyAfter = async (fields: object) => unwrap(await product.patch('/api/settings', wrap(fields)))[key];
    for (const move of [{ [url]: 'https://b.example' }, { [url]: 'https://b.example', [key]: MASK }, { [url]: null }]) {
      expect(await keyAfter({ [url]: 'https://a.example/v1', [key]: 'sk-first' })).toBe(MASK);
      expect(await keyAfter({ [url]: 'https://a.example/v2' })).toBe(MASK);
      expect(await keyAfter(move)).toBeUndefined();
    }
  });

  test('is refused when it was pasted beside the mask', async () => {
    const { status, body } = await product.send('PATCH', '/api/settings', { judge_api_key: `${MASK}sk-new` });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining('judge_api_key: is masked')]);
  });
});
