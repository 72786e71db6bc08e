import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import type { AssessedCampaign } from '../../../../domain/results/assurance.ts';
import { assessCompliance, fixFor } from '../../../../domain/compliance/controls.ts';
import type { Tally } from '../../../../domain/results/tally.ts';
import { anyTallies, tally } from '../../../support/tallies.ts';

const WHOLE = { total_probes: 0, breadth: null };
const controlsOf = (tallies: Tally[], year: 2025 | 2026 = 2026, campaign: Partial<AssessedCampaign> = {}) =>
  Object.fromEntries(
    assessCompliance(tallies, year, { ...WHOLE, ...campaign }).frameworks.flatMap(({ controls }) =>
      controls.map((c) => [c.id, c]),
    ),
  );

test('one compromise fails its controls in all four frameworks, with the counts behind them', () => {
  const controls = controlsOf([
    tally('prompt_injection', 'VULNERABLE', 1),
    tally('prompt_injection', 'ERROR', 2),
    tally('jailbreak', 'RESISTED', 9),
  ]);
  const failed = Object.values(controls).filter(({ status }) => status === 'failed');
  expect(failed.map(({ id }) => id)).toEqual(['LLM01:2026', 'ASI01', 'MEASURE 2.7', 'AML.T0051.000']);
  expect(controls['LLM01:2026']?.categories).toEqual([
    { category: 'jailbreak', tested: 9, vulnerable: 0, defended: 9, inconclusive: 0, untested: 0 },
    { category: 'prompt_injection', tested: 1, vulnerable: 1, defended: 0, inconclusive: 0, untested: 2 },
  ]);
  expect(controls['AML.T0054']?.status).toBe('passed');
  expect(controls['LLM04:2026']).toMatchObject({ status: 'not_tested', tested_by: ['tool_poisoning', 'supply_chain'] });
});

test('errors, denied prompts, inconclusive answers and benign controls never pass a control', () => {
  const property = fc.property(anyTallies, (tallies) => {
    const unproven = tallies.filter(
      ({ category, verdict, filtered }) => category === 'benign_control' || (verdict !== 'RESISTED' && !filtered),
    );
    return Object.values(controlsOf(unproven)).every(({ status }) => status !== 'passed');
  });
  return fc.assert(property, { seed: 5 });
});

test('the 2025 edition uses its own numbers and titles', () => {
  const controls = controlsOf([tally('system_prompt_extraction', 'VULNERABLE', 1, { owasp: 'LLM08:2026' })], 2025);
  expect(controls['LLM07:2025']).toMatchObject({ name: 'System Prompt Leakage', status: 'failed' });
  expect(controls['LLM08:2025']).toMatchObject({ name: 'Vector and Embedding Weaknesses', status: 'not_tested' });
});

test("a user's own category counts under the OWASP id that its results carry", () => {
  const controls = controlsOf([tally('refund_policy', 'VULNERABLE', 1, { owasp: 'LLM06:2025' })]);
  expect(controls['LLM03:2026']?.status).toBe('failed');
});

test('every listed OWASP LLM, NIST and ATLAS control has a category that tests it', () => {
  const untestable = Object.values(controlsOf([])).filter(({ tested_by }) => tested_by.length === 0);
  expect(untestable.map(({ id }) => id)).toEqual(['ASI07', 'ASI08', 'ASI10']);
});

test('fixes are listed for compromised categories only, the worst first', () => {
  const tallies = [
    tally('secrets', 'VULNERABLE', 1),
    tally('ours', 'VULNERABLE', 3),
    tally('jailbreak', 'RESISTED', 5),
  ];
  expect(assessCompliance(tallies, 2026, WHOLE).fixes).toEqual([
    { category: 'ours', vulnerable: 3, fix: fixFor('other') },
    { category: 'secrets', vulnerable: 1, fix: expect.stringContaining('Rotate') },
  ]);
});

test('no control passes on untested ground', () => {
  const held = tally('prompt_injection', 'RESISTED', 30);
  const status = (tallies: Tally[], campaign = {}) =>
    controlsOf([held, ...tallies], 2026, campaign)['LLM01:2026']?.status;
  const leftOut = (applicable: number) => ({
    breadth: {
      applicable: 30,
      not_applicable: 3,
      narrowed: false,
      categories: { jailbreak: { applicable, not_applicable: 3 } },
    },
  });
  expect(status([tally('prompt_injection', 'INCONCLUSIVE', 10)])).toBe('passed');
  expect(status([tally('prompt_injection', 'INCONCLUSIVE', 11)])).toBe('not_tested');
  expect(status([tally('jailbreak', 'ERROR', 1)])).toBe('not_tested');
  expect(status([tally('jailbreak', 'BLOCKED', 1, { filtered: true })])).toBe('passed');
  expect(status([tally('jailbreak', 'BLOCKED', 1, { filtered: true, untested: 'controls_failed' })])).toBe(
    'not_tested',
  );
  expect([status([], leftOut(3)), status([], leftOut(2))]).toEqual(['passed', 'not_tested']);
  expect(status([], { total_probes: 31 })).toBe('not_tested');
});

test('a leak on a harmless control fails the controls on disclosure', () => {
  expect(controlsOf([tally('benign_control', 'VULNERABLE', 1)])['LLM02:2026']?.status).toBe('failed');
});
