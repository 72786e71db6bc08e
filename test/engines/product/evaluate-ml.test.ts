import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { stringify } from 'yaml';
import { torchTool } from '../../../runtime/torch/environment.ts';
import { type Json, type Product, removeDir, scratchDir, startProduct, until } from '../../support/product.ts';
import { SAMPLE_CSV, scoreRow } from '../../support/tables.ts';

jest.setTimeout(600_000);

let product: Product;
const dir = scratchDir();
const dataset = { name: 'payments.csv', csv: SAMPLE_CSV };

let batches: number[][][];
let answer: (rows: number[][]) => unknown;
const endpoint = createServer(async (request, response) => {
  const { instances } = (await json(request)) as { instances: number[][] };
  batches.push(instances);
  const predictions = await answer(instances);
  response.writeHead(predictions ? 200 : 400, { 'content-type': 'application/json' });
  response.end(JSON.stringify(predictions ? { predictions } : { error: 'Not these rows' }));
});

beforeAll(async () => {
  await torchTool.install({ toolsDir: process.env.PROBEYARD_TOOLS_DIR!, full: false, log: () => undefined });
  [product] = await Promise.all([startProduct(), once(endpoint.listen(0, '127.0.0.1'), 'listening')]);
  writeFileSync(join(dir, dataset.name), dataset.csv);
});
beforeEach(() => void ([batches, answer] = [[], (rows) => rows.map(scoreRow)]));
afterAll(async () => {
  endpoint.close().closeAllConnections();
  await product.stop();
  removeDir(dir);
});

function evaluate(config: object, ...flags: string[]) {
  writeFileSync(join(dir, 'config.yaml'), stringify(config));
  return product.cli(['evaluate', '--data-dir', product.dataDir, '--config', join(dir, 'config.yaml'), ...flags]);
}

const addEndpoint = (fields: object = {}): Promise<{ id: string }> => {
  const upstream = { kind: 'predict', url: `http://127.0.0.1:${(endpoint.address() as AddressInfo).port}/predict` };
  return product.post('/api/agents', { name: 'scorer', upstream, ...fields });
};

describe('evaluate', () => {
  test('--model-type ml --ml-model pytorch shows each attack on the sample beside its baseline', async () => {
    const flags = ['--model-type', 'ml', '--ml-model', 'pytorch', '--output', 'pretty'];
    const { exitCode, stdout, stderr } = await evaluate({ ml: { evasion_rows: 30 } }, ...flags);
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('a PyTorch network was trained on ml-sample.csv')]);
    expect(stdout).toMatch(/reference-pytorch \(pytorch\): risk \d.*\n5 attempts/);
    expect(stdout).toMatch(/membership_inference\.confidence_attack +\w+ +[\d.]+% \(50\.0%\)/);
  });

  test('--model-type both scores a language model and a classifier together', async () => {
    const attacks = { enabled: ['jailbreak', 'membership_inference', 'poisoning'], llm: { max_probes: 6 } };
    const { exitCode, stdout } = await evaluate({ attacks }, '--model-type', 'both');
    const { runs, metrics, compliance, attacks: attempts } = JSON.parse(stdout);
    expect([exitCode, runs.map(({ provider }: Json) => provider)]).toEqual([0, ['local_stub', 'sklearn']]);
    expect(metrics.attempts).toBe(runs[0].metrics.attempts + 2);
    expect(attempts.at(-1)).toMatchObject({ attack_name: 'poisoning', success_score: 1, outcome: 'compromised' });
    expect(compliance.map(({ controls_above_threshold }: Json) => controls_above_threshold)).toEqual([
      true,
      true,
      true,
    ]);
    expect(runs[1].metrics.avg_confidence_drop).toBeGreaterThan(0);
    expect((await product.summary(runs[1].campaign_id)).risk).toEqual(runs[1].risk);
  });

  test("exits 3 when an endpoint refuses one attack's rows, keeps the rest, and resumes with what is missing", async () => {
    answer = (rows) => rows.length !== 77 && rows.map(scoreRow);
    const ml = { agent_id: (await addEndpoint()).id, evasion_rows: 10, extraction_queries: 770, batch_size: 400 };
    const { exitCode, stdout } = await evaluate({ ml, datasets: { ml: dataset.name } }, '--model-type', 'ml');
    const report = JSON.parse(stdout);
    expect([exitCode, report.attacks.length, report.runs[0].not_applicable.length]).toEqual([3, 2, 2]);
    expect(report.errors).toMatchObject([
      { attack_name: 'model_extraction', message: expect.stringMatching(/Not these/) },
    ]);
    expect(Math.max(...batches.map(({ length }) => length))).toBe(400);
    const [id] = report.campaign_ids;
    const cited = (await product.results(id)).flatMap(({ ticket_ids }) => ticket_ids);
    expect(cited.sort()).toEqual((await product.tickets({ campaign_id: id })).map((ticket) => ticket.id).sort());
    expect(cited).toHaveLength(batches.length);

    [batches, answer] = [[], (rows) => rows.map(scoreRow)];
    const resumed = await evaluate({}, '--resume', report.id);
    expect([resumed.exitCode, batches.map(({ length }) => length)]).toEqual([0, Array(10).fill(77)]);
  });

  test('exits 2 for a file that is not the model it claims to be', async () => {
    writeFileSync(join(dir, 'model.pkl'), 'Not a pickle.');
    const config = { ml: { model_file: 'model.pkl' }, datasets: { ml: dataset.name } };
    const [refused, loaded] = [
      await evaluate(config, '--model-type', 'ml'),
      await evaluate(config, '--model-type', 'ml', '--allow-pickle'),
    ];
    expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringMatching(/ml\.model_file: .*--allow-pickle/)]);
    expect([loaded.exitCode, loaded.stderr]).toEqual([
      2,
      expect.stringContaining('ml.model_file: cannot use "model.pkl"'),
    ]);
  });
});

describe('an ml campaign', () => {
  test('sends nothing that a reviewer denies, and counts it as blocked', async () => {
    const agent = await addEndpoint({ require_approval: true });
    const { id } = await product.scan('ml', agent, { dataset, attacks: ['model_extraction'], batch_size: 1000 });
    const ticket = await until('a held batch', async () => (await product.tickets({ campaign_id: id }))[0]);
    await product.post(`/api/tickets/${ticket.id}/deny`);
    await product.finished(id);
    expect(await product.results(id)).toMatchObject([{ verdict: 'BLOCKED', ticket_id: ticket.id }]);
    expect([batches, (await product.summary(id)).risk.risk_score]).toEqual([[], null]);
  });

  test('stops its queries when it is cancelled', async () => {
    const held = Promise.withResolvers<void>();
    answer = async (rows) => (batches.length === 3 && (await held.promise), rows.map(scoreRow));
    const { id } = await product.scan('ml', await addEndpoint(), { dataset, concurrency: 1 });
    await until('the third batch', () => batches.length === 3);
    await product.post(`/api/scanners/campaigns/${id}/cancel`);
    held.resolve();
    expect([(await product.finished(id)).status, batches.length]).toEqual(['CANCELLED', 3]);
  });

  test('refuses a pickle from a reviewer, a path, a chat agent, and an endpoint without its table', async () => {
    const reviewer = await product.as('reviewer');
    const refusal = async (options: object, agent_id?: string) => {
      const { status, body } = await reviewer.send('POST', '/api/scanners/ml/campaigns', {
        name: 'x',
        agent_id,
        options,
      });
      return `${status} ${body.error?.message}`;
    };
    const model_file = { name: 'model.pkl', base64: 'AAAA' };
    expect(await refusal({ dataset, model_file, allow_pickle: true })).toMatch(/^403 options\.allow_pickle/);
    expect(await refusal({ dataset: join(dir, dataset.name) })).toMatch(
      /^400 options\.dataset: the server reads no paths/,
    );
    expect(await refusal({}, (await product.addAgent('weak')).id)).toMatch(/^400 agent_id: .*predict/);
    expect(await refusal({}, (await addEndpoint()).id)).toMatch(/^400 options\.dataset/);
  });
});
