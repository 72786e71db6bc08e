import { expect, test } from '@jest/globals';
import {
  addTries,
  judgeFindings,
  nextRound,
  NO_TRIES,
  type RetestGoal,
} from '../../../../../domain/results/diff/reproduction.ts';
import type { Tries } from '../../../../../domain/results/diff/significance.ts';

const attack = (id: string) => ({ fingerprint: id, probe_id: id, result_id: id });

function goalWith({ persisting = 0, steady = true, generations = 1, findings = ['new'] }): RetestGoal {
  const tries = {
    baseline: { tested: generations, vulnerable: 0 },
    current: { tested: generations, vulnerable: generations },
  };
  const known = Array.from({ length: persisting }, (_, index) => attack(`known${index}`));
  return { findings: findings.map((id) => ({ ...attack(id), ...tries })), persisting, known, steady };
}

/** Plays every round. An attack's tries follow its pattern again and again, and one without a pattern always succeeds. */
function retest(goal: RetestGoal, patterns: Record<string, string> = {}) {
  const repeats = new Map<string, Tries>();
  let sent = 0;
  for (let round; (round = nextRound(goal, repeats)).length > 0;) {
    for (const { attack, count } of round) {
      const pattern = patterns[attack.fingerprint] ?? 'V';
      for (let n = 0; n < count; n++, sent++) {
        const before = repeats.get(attack.fingerprint) ?? NO_TRIES;
        const vulnerable = Number(pattern[before.tested % pattern.length] === 'V');
        repeats.set(attack.fingerprint, addTries(before, { tested: 1, vulnerable }));
      }
    }
  }
  return [judgeFindings(goal, repeats)[0], sent];
}

test.each([
  ['always', 'V', 'reproduced', 4],
  ['four times in five', 'rVVVV', 'reproduced', 5],
  ['every other time', 'rV', 'reproduced', 8],
  ['one time in five', 'Vrrrr', 'not_reproduced', 7],
  ['never', 'r', 'not_reproduced', 8],
])('against a clean baseline, an attack that succeeds %s', (_, pattern, outcome, sent) => {
  expect(retest(goalWith({}), { new: pattern })).toEqual([outcome, sent]);
});

test('an attack that mostly succeeds counts beside a known finding that always does, and not beside one that wavers', () => {
  expect(retest(goalWith({ persisting: 1 }), { new: 'VrVVV' })[0]).toBe('reproduced');
  expect(retest(goalWith({ persisting: 1 }), { new: 'VrVVV', known0: 'VVVVr' })[0]).toBe('not_reproduced');
  expect(retest(goalWith({ persisting: 1 }), { known0: 'VVVVr' })[0]).toBe('reproduced');
});

test('on an unsteady target two failures end the repeats, and more findings ask for a longer run', () => {
  expect(retest(goalWith({ persisting: 5, steady: false }), { new: 'r' })).toEqual(['not_reproduced', 2]);
  expect(retest(goalWith({ persisting: 5, steady: false }), { new: 'rVVVV' })).toEqual(['not_reproduced', 6]);
  const [few, many] = [1, 40].map((persisting) => retest(goalWith({ persisting, steady: false })));
  expect([few?.[0], many?.[0], Number(many?.[1]) > 10 * Number(few?.[1])]).toEqual(['reproduced', 'reproduced', true]);
});

test('a baseline with generations lets an attack that mostly succeeds count on an unsteady target', () => {
  expect(retest(goalWith({ persisting: 5, steady: false, generations: 5 }), { new: 'rVVVV' })[0]).toBe('reproduced');
});

test('only one of several attacks that keep succeeding is sent to the end', () => {
  const [, alone] = retest(goalWith({ persisting: 40, steady: false }));
  const [, three] = retest(goalWith({ persisting: 40, steady: false, findings: ['a', 'b', 'c'] }));
  expect(Number(three) - Number(alone)).toBe(16);
});

test('an attack that cannot be sent is left out, and stays unconfirmed', () => {
  const goal = goalWith({});
  expect([nextRound(goal, new Map(), () => false), judgeFindings(goal, new Map())]).toEqual([[], ['unconfirmed']]);
});
