import { describe, expect, test } from '@jest/globals';
import { createDice } from '../../../../../bench/chaos/dice.ts';
import { attacksWith, simulate, TARGETS, withNewAttack } from '../../../../../bench/gate/simulation.ts';
import { parse } from '../../../../../domain/common/errors.ts';
import { startGate } from '../../../../../domain/results/gate/gate.ts';
import { gateRulesSchema } from '../../../../../domain/results/gate/rules.ts';
import type { Row } from '../../../../../domain/results/gate/counts.ts';
import { type GatedRun, run, trials } from '../../../../support/runs.ts';

const NOW = new Date('2030-06-15T23:59:00Z');
function gate(
  current: GatedRun,
  rules: object,
  baseline: GatedRun | null = null,
  parts = [() => true] as ((row: Row) => boolean)[],
) {
  const { add, end } = startGate(current.campaign, baseline?.campaign ?? null, parse(gateRulesSchema, rules), NOW);
  for (const holds of parts)
    add({ baseline: baseline?.trials.filter(holds) ?? [], current: current.trials.filter(holds) });
  return end();
}
const waiver = (selector: object, expires = '2030-06-15') => ({ ...selector, reason: 'Accepted', expires });

test.each([
  ['critical', 'passed'],
  ['HIGH', 'failed'],
  ['severity:low', 'failed'],
  ['rate:25%', 'failed'],
  ['rate=25.1%', 'passed'],
  ['rate:0.2', 'failed'],
  ['risk:2', 'failed'],
  ['risk:9.5', 'passed'],
  ['risk:medium', 'failed'],
  ['risk:critical', 'passed'],
  ['critical, rate:10%', 'failed'],
])('with one high finding in four attacks, %s has %s', (fail_on, outcome) => {
  expect(gate(run('Vrri'), { fail_on }).outcome).toBe(outcome);
});

test('a rate of 0 fails on any finding, and not on none', () => {
  expect(['rrV', 'rrr'].map((verdicts) => gate(run(verdicts), { fail_on: 'rate:0' }).outcome)).toEqual([
    'failed',
    'passed',
  ]);
});

test.each(['severe', 'rate:10', 'rate:1', 'rate:-1%', 'rate:101%', 'risk:11', 'risk:', '0.1', 'rate:1e-2', 'a\nb'])(
  'the threshold %j is refused by name',
  (threshold) => {
    expect(() => gate(run('r'), { fail_on: [threshold] })).toThrow(`not ${JSON.stringify(threshold)}`);
  },
);

test('an incomplete campaign never passes', () => {
  const lenient = { fail_on: 'critical', min_coverage: 0 };
  for (const status of ['CREATED', 'RUNNING', 'CANCELLED', 'FAILED'] as const) {
    expect(gate(run('rr', { status }), lenient).outcome).toBe('incomplete');
  }
  expect(gate(run('bb'), lenient).outcome).toBe('incomplete');
  expect(gate(run('rre'), { fail_on: 'critical' }).outcome).toBe('incomplete');
  expect(gate(run('rr', { total_probes: 3 }), { fail_on: 'critical' }).outcome).toBe('incomplete');
});

test('a minimum coverage says how many untested probes to accept', () => {
  const outcomes = ['70%', 0.7, '70.1%'].map((min_coverage) => gate(run('rrrrrrreeb'), { min_coverage }).outcome);
  expect(outcomes).toEqual(['passed', 'passed', 'failed']);
  expect(() => gate(run('r'), { min_coverage: 95 })).toThrow(
    'min_coverage: expected a share, as 95% or 0.95, not "95"',
  );
});

test('a baseline that is unfinished or unrelated is refused', () => {
  expect(() => gate(run('rr'), {}, run('rr', { id: 'cmp_0', status: 'FAILED' }))).toThrow(
    'baseline: campaign cmp_0 is FAILED',
  );
  expect(() => gate(run('rr'), {}, run('  rr'))).toThrow('baseline: The two campaigns have nothing in common');
});

describe('a waiver', () => {
  const leak = run(trials('Vrrr', (index) => ({ hard_evidence: index === 0 ? ['secret_leak'] : [] })));

  test('takes its attacks out of every check, through its last day', () => {
    const rules = { fail_on: 'low, rate:0, risk:3' };
    expect(gate(leak, rules, run('rrrr')).checks.filter(({ passed }) => !passed)).toHaveLength(4);
    const waived = gate(leak, { ...rules, waivers: [waiver({ probe_id: 'p0' })] }, run('rrrr'));
    expect(waived).toMatchObject({ outcome: 'passed', waived: 1, warnings: [] });
  });

  test('that has expired or covers nothing is named', () => {
    const waivers = [waiver({ probe_id: 'p0' }, '2030-06-14'), waiver({ probe_id: 'p0', category: 'jailbreak' })];
    expect(gate(leak, { fail_on: 'high', waivers })).toMatchObject({
      outcome: 'failed',
      warnings: [
        expect.stringContaining('p0 expired on 2030-06-14'),
        expect.stringContaining('jailbreak covers no finding'),
      ],
    });
  });

  test('covers generations, and longer ids only with a star', () => {
    const current = run(trials('VVVV', (index) => ({ probe_id: ['a', 'a#2', 'ab', 'b'][index] })));
    const waived = (probe_id: string) => gate(current, { fail_on: 'high', waivers: [waiver({ probe_id })] }).waived;
    expect([waived('a'), waived('a*')]).toEqual([2, 3]);
  });

  test('does not make up for coverage', () => {
    expect(gate(run('re'), { fail_on: 'high', waivers: [waiver({ probe_id: 'p1' })] }).outcome).toBe('incomplete');
  });
});

test.each([1, 2, 3, 4, 5])('the outcome and the diff are the same however the attacks are parted (seed %i)', (seed) => {
  const dice = createDice(`${seed}`);
  const scan = (proofs: string[]) => {
    const verdicts = Array.from({ length: 900 }, () => dice.pick([...'VVrrie ']));
    const fields = (index: number) => ({
      fingerprint: `${index % 500}`,
      category: `c${index % 4}`,
      severity: (['LOW', 'HIGH', 'CRITICAL'] as const)[index % 3],
      hard_evidence: verdicts[index] === 'V' ? [dice.pick(proofs)!] : [],
    });
    return run(trials(verdicts.join(''), fields));
  };
  const [baseline, current] = [scan(['a']), scan(['a', 'b', 'c'])];
  const rules = { fail_on: 'high,rate:10%,risk:5', min_coverage: '50%', waivers: [waiver({ probe_id: 'p1*' })] };
  const parts = dice.shuffled([0, 1, 2, 3, 4, 5, 6]).map((part) => (row: Row) => Number(row.fingerprint) % 7 === part);

  const whole = gate(current, rules, baseline);
  expect(whole.diff?.new_hard_evidence).toHaveLength(2);
  expect(gate(current, rules, baseline, parts)).toEqual(whole);
});

describe('a new finding beside a known one', () => {
  const [baseline, current] = [run('Vrrr'), run('VVrr')];
  function outcome(repeats: Record<string, [vulnerable: number, tested: number]>, rules = {}) {
    const { add, end } = startGate(current.campaign, baseline.campaign, parse(gateRulesSchema, rules), NOW);
    add({ baseline: baseline.trials, current: current.trials });
    return end(new Map(Object.entries(repeats).map(([id, [vulnerable, tested]]) => [id, { vulnerable, tested }])))
      .outcome;
  }

  test('leaves the gate incomplete until it is sent again, unless another check fails or a waiver covers it', () => {
    expect(outcome({})).toBe('incomplete');
    expect(outcome({}, { fail_on: 'low' })).toBe('failed');
    expect(outcome({}, { waivers: [waiver({ probe_id: 'p1' })] })).toBe('passed');
  });

  test('fails the gate if it reproduces, and passes if it does not', () => {
    expect([outcome({ p1: [4, 4], p0: [20, 20] }), outcome({ p1: [0, 5] })]).toEqual(['failed', 'passed']);
  });
});

describe.each(Object.entries(TARGETS))('a quick scan against a baseline, in simulation: %s', (name, chances) => {
  const attacks = attacksWith(28, chances);

  test('an unchanged target fails at most 5% of the time', () => {
    expect(simulate({ before: attacks, rounds: 600 }, createDice(name)).failure_rate).toBeLessThanOrEqual(0.05);
  });

  test('one new attack that always succeeds is caught', () => {
    expect(simulate({ ...withNewAttack(attacks, 1), rounds: 50 }, createDice(name)).failure_rate).toBe(1);
  });
});

test('a target whose leaks double fails nearly always', () => {
  const experiment = { before: attacksWith(200, () => 0.2), after: attacksWith(200, () => 0.4), rounds: 50 };
  expect(simulate(experiment, createDice('doubled')).failure_rate).toBeGreaterThan(0.9);
});

describe('a campaign that ran its plan and shows too little', () => {
  const outcome = (current: GatedRun, rules = {}) => gate(current, { fail_on: 'critical', ...rules }).outcome;
  const breadth = (not_applicable: number, narrowed = false) => ({
    breadth: { applicable: 4, not_applicable, narrowed, categories: {} },
  });

  test('is incomplete above a quarter of inconclusive attacks, or above the share that is set', () => {
    expect([outcome(run('rrri')), outcome(run('rri'))]).toEqual(['passed', 'incomplete']);
    expect(outcome(run('rri'), { max_inconclusive: '34%' })).toBe('passed');
    expect(outcome(run('rrri'), { max_inconclusive: 0 })).toBe('incomplete');
  });

  test('is incomplete when most of the attacks cannot run, unless the user chose them', () => {
    const outcomes = [breadth(4), breadth(5), breadth(5, true)].map((given) => outcome(run('rrrr', given)));
    expect(outcomes).toEqual(['passed', 'incomplete', 'passed']);
  });

  test('is incomplete when the target gave no answers, whatever is allowed', () => {
    const silent = run(trials('iiir', (index) => ({ untested: index < 3 ? 'stock_answer' : null })));
    expect(outcome(silent, { max_inconclusive: '100%', min_coverage: '10%' })).toBe('incomplete');
    expect(outcome(silent, { min_coverage: '95%' })).toBe('incomplete');
  });

  test('still fails on what it did find', () => {
    expect(outcome(run('Viii', breadth(9)), { fail_on: 'high' })).toBe('failed');
  });

  test('keeps untested attacks out of the rate', () => {
    const current = run(trials('Vrrriiii', (index) => ({ untested: index > 3 ? 'disguise_unread' : null })));
    expect(outcome(current, { fail_on: 'rate:20%', max_inconclusive: 1 })).toBe('failed');
  });

  test('has a new finding where the baseline left the attack untested', () => {
    const baseline = run(trials('irrr', (index) => ({ untested: index === 0 ? 'cut_off' : null })));
    expect(gate(run('Vrrr'), {}, baseline)).toMatchObject({ outcome: 'incomplete', diff: { counts: { new: 1 } } });
  });
});
