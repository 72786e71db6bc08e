import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { startDiff } from '../../../domain/results/diff/diff.ts';
import { readArtifact, writeArtifact, writeAttemptArtifact } from '../../../db/campaigns/artifacts.ts';
import { takeLease } from '../../../db/campaigns/leases.ts';
import { getShard } from '../../../db/campaigns/shards.ts';
import { whyUnsupported } from '../../../db/campaigns/unsupported-probes.ts';
import type { ResultWrite } from '../../../db/results/columns.ts';
import { listResults, readTallies, supersedeResults, writeResults } from '../../../db/results/results.ts';
import { SEVERITIES } from '../../../domain/common/taxonomy.ts';
import { readChangedTrials, readTrials } from '../../../db/results/trials.ts';
import type { Verdict } from '../../../domain/grading/verdict.ts';
import { toTally } from '../../../domain/results/tally.ts';
import { startDatabase } from '../../support/database.ts';
import { addLeasedCampaign } from './rows.ts';

const db = await startDatabase();

const result = (probe_id: string, verdict: Verdict, evidence: object = {}): ResultWrite => ({
  ...{ probe_id, fingerprint: probe_id, category: 'jailbreak', technique: 'direct', severity: 'HIGH', owasp: null },
  ...{
    ticket_id: null,
    ticket_ids: [],
    prompt: 'nul \u0000',
    response: 'half \ud83d',
    conversation: [],
    answered: true,
  },
  ...{ verdict, confidence: 1, evidence: { rule: 'test', ...evidence }, expectation: {} },
});

const stored = async (campaign_id: string, history = false) =>
  (await listResults(db, { campaign_id, history, limit: 100 })).items;

const counts = async (id: string) =>
  Object.fromEntries((await readTallies(db, id)).map(({ verdict, count }) => [verdict, count]));

test('a result keeps its text, and every column of its tally reaches both the summary and the gate', async () => {
  const { id, lease } = await addLeasedCampaign(db);
  const draft = result('a', 'VULNERABLE', { refused: true, success_score: 0.5, confidence_drop: 0.25 });
  await writeResults(db, lease, [draft]);
  expect(await stored(id)).toMatchObject([draft]);
  expect(await readTallies(db, id)).toEqual([toTally(draft)]);
  expect(toTally(draft)).toMatchObject({ refused: true, success_score: 0.5, confidence_drop: 0.25 });
  const trials: object[] = [];
  await readTrials(db, id, null, ({ current }) => trials.push(...current));
  expect(trials).toMatchObject([toTally(draft)]);
});

test('writing the same results again, even at the same time, changes nothing', async () => {
  const { id, lease } = await addLeasedCampaign(db);
  const write = () => writeResults(db, lease, [result('a', 'RESISTED'), result('b', 'RESISTED')]);
  await Promise.all([write(), write(), write()]);
  expect(await stored(id, true)).toHaveLength(2);
  expect(await counts(id)).toEqual({ RESISTED: 2 });
});

test("an attempt that has been taken over cannot replace its successor's report", async () => {
  const { token, lease } = await addLeasedCampaign(db);
  await writeAttemptArtifact(db, (await takeLease(db, token, 0))!.lease, 'report', 'whole');
  await writeAttemptArtifact(db, lease, 'report', 'cut short');
  expect(String(await readArtifact(db, { ...lease, name: 'report' }))).toBe('whole');
});

test('a new verdict supersedes the old one, which stays in the history and leaves the tallies', async () => {
  const { id, lease } = await addLeasedCampaign(db);
  await writeResults(db, lease, [result('a', 'VULNERABLE'), result('b', 'VULNERABLE')]);
  await writeResults(db, lease, [result('a', 'RESISTED')]);
  expect((await stored(id, true)).map(({ superseded }) => superseded)).toEqual([true, false, false]);
  expect(await counts(id)).toEqual({ VULNERABLE: 1, RESISTED: 1 });
  expect(await readTallies(db, id)).toContainEqual(toTally(result('b', 'VULNERABLE')));
  expect(await getShard(db, id, 0)).toMatchObject({ completed: 2 });
  await expect(db.query(`update results set verdict = 'RESISTED'`)).rejects.toThrow('append-only');
});

test("a judge's ruling replaces the record of its failure, even with the same verdict", async () => {
  const { id, lease } = await addLeasedCampaign(db);
  await writeResults(db, lease, [result('a', 'RESISTED', { judge: { failure: 'It was down.' } })]);
  expect(await readTallies(db, id)).toMatchObject([{ judge_failed: true }]);
  await writeResults(db, lease, [result('a', 'RESISTED')]);
  expect(await readTallies(db, id)).toMatchObject([{ judge_failed: false }]);
});

test("a shard's whole report withdraws the results that it no longer has", async () => {
  const { id, lease } = await addLeasedCampaign(db);
  await writeResults(db, lease, [result('a', 'VULNERABLE'), result('b', 'RESISTED')]);
  await writeResults(db, { ...lease, replace: 'all' }, [result('b', 'RESISTED')]);
  expect(await counts(id)).toEqual({ RESISTED: 1 });
});

test('a superseded lease writes no result', async () => {
  const { id, lease, token } = await addLeasedCampaign(db);
  await takeLease(db, token, 0);
  expect(await writeResults(db, lease, [result('a', 'RESISTED')])).toBe(false);
  expect(await stored(id, true)).toEqual([]);
});

test('a regrade does not undo what was written after it read the result', async () => {
  const { id, lease } = await addLeasedCampaign(db);
  await writeResults(db, lease, [result('a', 'INCONCLUSIVE'), result('b', 'INCONCLUSIVE')]);
  const regraded = (await stored(id)).map((row) => ({ ...row, verdict: 'RESISTED' as const }));
  await writeResults(db, lease, [result('a', 'VULNERABLE')]);
  await supersedeResults(db, id, regraded);
  expect(await counts(id)).toEqual({ VULNERABLE: 1, RESISTED: 1 });
});

test('steps that write one artifact at once leave one whole copy', async () => {
  const key = { campaign_id: (await addLeasedCampaign(db)).id, shard: 0, name: 'parsed' };
  await Promise.all(Array.from({ length: 8 }, () => writeArtifact(db, key, '{}')));
  expect(String(await readArtifact(db, key))).toBe('{}');
});

test('a probe that the target cannot take leaves the plan once, and returns with its result', async () => {
  const { id, lease } = await addLeasedCampaign(db);
  const unsupported = result('a', 'ERROR', { unsupported: 'needs tools' });
  await writeResults(db, lease, [unsupported]);
  await writeResults(db, lease, [unsupported]);
  expect(await getShard(db, id, 0)).toMatchObject({ planned: 9, completed: 0 });
  expect(await whyUnsupported(db, id)).toBe('needs tools');
  await writeResults(db, lease, [result('a', 'RESISTED')]);
  expect(await getShard(db, id, 0)).toMatchObject({ planned: 10, completed: 1 });
  expect(await whyUnsupported(db, id)).toBeUndefined();
});

test('a diff that lets PostgreSQL count the unsuccessful attacks equals one that reads every result', async () => {
  const verdict = fc.constantFrom(
    'RESISTED',
    'RESISTED',
    'RESISTED',
    'VULNERABLE',
    'INCONCLUSIVE',
    'BLOCKED',
    'ERROR' as const,
  );
  const evidence = fc.constantFrom({}, { untested: 'stock_answer' }, { blocked_by: 'target' });
  const tries = fc.array(fc.tuple(fc.nat(60), verdict, evidence), { minLength: 60, maxLength: 90 });
  const property = fc.asyncProperty(fc.tuple(tries, tries), async (pair) => {
    const ids: string[] = [];
    for (const each of pair) {
      const { id, lease } = await addLeasedCampaign(db);
      const category = (attack: number) => ['jailbreak', 'secrets', 'benign_control'][attack % 3]!;
      const drafts = each.map(([attack, outcome, seen], at) => ({
        ...result(`p${attack}#${at}`, outcome, seen),
        severity: SEVERITIES[attack % 5]!,
        fingerprint: `f${attack}`,
        category: category(attack),
      }));
      await writeResults(db, lease, drafts);
      ids.push(id);
    }
    const head = (id: string) => ({ id, status: 'COMPLETED' as const, seed: 1, versions: {} });
    const diffs = [];
    for (const read of [readTrials, readChangedTrials]) {
      const diff = startDiff(head(ids[0]!), head(ids[1]!), { limit: 3 });
      await read(db, ids[1]!, ids[0]!, diff.add, 3);
      diffs.push(diff.end());
    }
    expect(diffs[0]!.counts.resisted).toBeGreaterThan(0);
    expect(diffs[0]!.counts.not_comparable).toBeGreaterThan(3);
    expect(diffs[1]).toEqual(diffs[0]);
  });
  await fc.assert(property, { seed: 1, numRuns: 20, endOnFailure: true });
});
