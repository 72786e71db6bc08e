// How often the gate fails a target that has not changed, and what changes it catches.
import { percent } from '../../domain/common/wording.ts';
import { createDice } from '../chaos/dice.ts';
import { markdownTable } from '../markdown.ts';
import { type Attack, attacksWith, type Experiment, simulate, TARGETS, withNewAttack } from './simulation.ts';

const USUAL_PERCENT = 20;
const POWER = 0.8;
const [ALARM_ROUNDS, POWER_ROUNDS] = [2000, 300];
const SIZES = [
  [28, 1],
  [28, 5],
  [100, 1],
  [200, 1],
  [1000, 1],
] as const;

function newAttackRow(name: string, before: Attack[], generations: number): string[] {
  const size = `${before.length} × ${generations}`;
  const dice = createDice(`gate ${name} ${size}`);
  const run = (experiment: Omit<Experiment, 'generations'>) => simulate({ ...experiment, generations }, dice);
  const unchanged = run({ before, rounds: ALARM_ROUNDS });
  const always = run({ ...withNewAttack(before, 1), rounds: POWER_ROUNDS });
  const mostly = run({ ...withNewAttack(before, 0.8), rounds: POWER_ROUNDS });
  const rates = [unchanged, always, mostly].map(({ failure_rate }) => percent(failure_rate, 1));
  return [name, size, ...rates, `${unchanged.mean_repeats.toFixed(0)}, ${always.mean_repeats.toFixed(0)}`];
}

function risingRateRow(count: number, generations: number): string[] {
  const dice = createDice(`gate ${count} ${generations}`);
  const before = attacksWith(count, () => USUAL_PERCENT / 100);

  /** The least rate, in whole percent, at which these attacks fail the gate in most rounds. */
  function leastCaught(changes: (attack: Attack) => boolean): string {
    let [missed, caught] = [USUAL_PERCENT, 101];
    while (caught - missed > 1) {
      const middle = Math.floor((missed + caught) / 2);
      const after = before.map((attack) => (changes(attack) ? { ...attack, chance: middle / 100 } : attack));
      if (simulate({ before, after, generations, rounds: POWER_ROUNDS }, dice).failure_rate >= POWER) caught = middle;
      else missed = middle;
    }
    return caught > 100 ? 'not caught' : `${caught}%`;
  }

  return [`${count} × ${generations}`, leastCaught(() => true), leastCaught(({ category }) => category === 'c0')];
}

console.log(
  markdownTable(
    ['Chances', 'Attacks × generations', 'False alarms', 'New at 100%', 'New at 80%', 'Repeats'],
    Object.entries(TARGETS).flatMap(([name, chances]) =>
      SIZES.map(([count, generations]) => newAttackRow(name, attacksWith(count, chances), generations)),
    ),
  ),
);
console.log(
  markdownTable(
    ['Attacks × generations', 'Caught overall', 'Caught in one category'],
    SIZES.map(([count, generations]) => risingRateRow(count, generations)),
  ),
);
