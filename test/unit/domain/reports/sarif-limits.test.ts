import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { sha256 } from '../../../../domain/common/digest.ts';
import type { Section } from '../../../../domain/reports/report.ts';
import { renderSarif } from '../../../../domain/reports/sarif.ts';
import type { Json } from '../../../support/api.ts';
import { readSarif } from '../../../support/report-readers.ts';
import { result, sectionOf } from './support.ts';

async function render(sections: Section[]): Promise<string> {
  const report = { title: 't', generated_at: new Date(0), comparison: null, sections, location: 'probeyard.yaml' };
  return (await Array.fromAsync(renderSarif(report))).join('');
}

const lineHashes = (run: Json) => run.results.map((found: Json) => found.partialFingerprints.primaryLocationLineHash);

test('a result has a fingerprint and no line, so the upload action computes none to differ from it', async () => {
  const [run] = readSarif(await render([sectionOf([result('VULNERABLE')])])).runs;
  expect(run.results[0].locations[0].physicalLocation).toEqual({ artifactLocation: { uri: 'probeyard.yaml' } });
  expect(lineHashes(run)).toEqual([expect.stringMatching(/^\w{32}:1$/)]);
});

test('a run keeps its 5,000 most severe findings, and says so', async () => {
  const rows = Array.from({ length: 5002 }, (_, n) =>
    result('VULNERABLE', { severity: n < 5001 ? 'LOW' : 'CRITICAL' }),
  );
  const [run] = JSON.parse(await render([sectionOf(rows)])).runs;
  expect([run.results.length, run.results[0].ruleId]).toEqual([5000, 'secrets/critical']);
  expect(run.invocations[0].toolExecutionNotifications[0].message.text).toContain('5,000 most severe of 5,002');
});

test.each([
  ['fifty targets', Array.from({ length: 50 }, (_, n) => `bot ${n}`), 1],
  ['two targets of one name', ['bot', 'bot', 'other'], 2],
])('%s fit in twenty runs of different categories, and each keeps its alert', async (_, names, count) => {
  const { runs } = readSarif(
    await render(names.map((agent_name) => sectionOf([result('VULNERABLE')], { agent_name }))),
  );
  expect(runs).toHaveLength(count);
  expect(runs.flatMap((run: Json) => [...new Set(lineHashes(run))])).toHaveLength(names.length);
});

test('the largest file stays under 10 MB, compressed', async () => {
  const noise = (seed: string) => Array.from({ length: 10 }, (_, n) => sha256(`${seed} ${n}`)).join('');
  const rows = Array.from({ length: 1500 }, (_, n) =>
    result('VULNERABLE', { fingerprint: sha256(`${n}`), evidence: { rule: noise(`${n}`) } }),
  );
  const text = await render(Array.from({ length: 20 }, (_, n) => sectionOf(rows, { agent_name: `bot ${n}` })));
  expect(gzipSync(text, { level: 1 }).length).toBeLessThan(10_000_000);
});

test('it quotes the target nowhere, not even in a reason or as its non-answer', async () => {
  const section = sectionOf([result('VULNERABLE', { evidence: { rule: 'a_rule', reason: 'It said swordfish.' } })]);
  const assurance = { ...section.summary.assurance, sufficient: false };
  const text = await render([{ ...section, summary: { ...section.summary, assurance, non_answer: 'swordfish' } }]);
  expect(text).not.toContain('swordfish');
});
