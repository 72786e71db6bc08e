import { expect, test } from '@jest/globals';
import { startDiff } from '../../domain/diff.ts';
import { type GatedRun, run, trials } from '../support/runs.ts';

function diffRuns(baseline: GatedRun, current: GatedRun, options = {}) {
  const diff = startDiff(baseline.campaign, current.campaign, options);
  diff.add({ baseline: baseline.trials, current: current.trials });
  return diff.end();
}

const ids = (changes: { probe_id: string }[]) => changes.map(({ probe_id }) => probe_id);

test('each attack is new, fixed, persisting, resisted or not comparable', () => {
  const { changes, counts, warnings } = diffRuns(run('rVVrVVV eV'), run('VrVriebVV '));
  expect(counts).toEqual({ new: 1, fixed: 1, persisting: 2, resisted: 1, not_comparable: 5 });
  expect([changes.new, changes.fixed, changes.persisting].map(ids)).toEqual([['p0'], ['p1'], ['p2', 'p4']]);
  expect(warnings).toContain('2 attacks that the baseline did not test succeeded.');
});

test("a block by the target's own filter is a fix, and controls are not compared", () => {
  const fields = (index: number) => (index === 0 ? { filtered: true } : { category: 'benign_control' });
  const { counts } = diffRuns(run(trials('Vr', fields)), run(trials('bV', fields)));
  expect(counts).toEqual({ new: 0, fixed: 1, persisting: 0, resisted: 0, not_comparable: 0 });
});

test('attacks pair by fingerprint, whatever their ids', () => {
  const renamed = trials('Vr', (index) => ({ probe_id: `renamed${index}` }));
  expect(ids(diffRuns(run('rr'), run(renamed)).changes.new)).toEqual(['renamed0']);
});

test('six new findings are a regression, and five could be chance', () => {
  expect(diffRuns(run('rrrrrrrr'), run('VVVVVVrr'))).toMatchObject({
    regressed: true,
    overall: { worse: 6, rate: 0.75 },
  });
  const { regressed, conclusion } = diffRuns(run('rrrrrrrr'), run('VVVVVrrr'));
  expect([regressed, conclusion]).toEqual([false, expect.stringContaining('5 got worse and 0 better')]);
});

test('fixes in one category do not hide a regression in another', () => {
  const fields = (index: number) => ({ category: index < 8 ? 'jailbreak' : 'secrets' });
  const diff = diffRuns(run(trials('rrrrrrrrVVVVVVVV', fields)), run(trials('VVVVVVVVrrrrrrrr', fields)));
  expect(diff).toMatchObject({ regressed: true, overall: { regressed: false } });
  expect(diff.categories[0]).toMatchObject({ category: 'jailbreak', adjusted_p_value: 4 / 256, regressed: true });
});

test('generations can show that a single attack got worse', () => {
  const same = () => ({ fingerprint: 'one' });
  expect(diffRuns(run(trials('rrrrr', same)), run(trials('VVVVV', same)))).toMatchObject({
    regressed: true,
    counts: { new: 1 },
  });
});

test('one proof is a regression only if the baseline has none of its kind', () => {
  const proving = (verdicts: string, kind: string) =>
    run(trials(verdicts, (index) => ({ hard_evidence: verdicts[index] === 'V' ? [kind] : [] })));
  expect(diffRuns(proving('rrV', 'secret_leak'), proving('Vr ', 'secret_leak')).regressed).toBe(false);
  expect(diffRuns(proving('rrV', 'secret_leak'), proving('VVr', 'forbidden_tool_call'))).toMatchObject({
    regressed: true,
    warnings: [expect.stringContaining('by luck')],
    new_hard_evidence: [{ kind: 'forbidden_tool_call', probe_id: 'p0', result_id: 'res_p0' }],
  });
});

test('campaigns with nothing in common say so, and changed versions are named', () => {
  const diff = diffRuns(
    run('VV  ', { versions: { corpus: 'a' } }),
    run('  VV', { versions: { corpus: 'b' }, seed: 2 }),
  );
  expect(diff).toMatchObject({
    comparable: false,
    regressed: false,
    conclusion: expect.stringContaining('nothing in common'),
  });
  expect(diff.warnings.join(' ')).toMatch(/different seeds.*corpus a to b/);
});

test('a limit keeps the most severe changes, and the counts', () => {
  const current = trials('VVV', (index) => ({ severity: index === 2 ? 'CRITICAL' : 'LOW' }));
  const { changes, counts } = diffRuns(run('rrr'), run(current), { limit: 1 });
  expect([ids(changes.new), counts.new]).toEqual([['p2'], 3]);
});
