import { toTally } from '../../domain/results/tally.ts';
import {
  addTries,
  nextRound,
  NO_TRIES,
  type Repeats,
  type RetestGoal,
} from '../../domain/results/diff/reproduction.ts';
import { sum, type Tries } from '../../domain/results/diff/significance.ts';
import { startGate } from '../../domain/results/gate/gate.ts';
import { gateRulesSchema } from '../../domain/results/gate/rules.ts';
import type { Row } from '../../domain/results/gate/counts.ts';
import type { Dice } from '../chaos/dice.ts';

const attack = {
  category: '',
  technique: 'direct',
  severity: 'HIGH',
  owasp: null,
  confidence: 1,
  evidence: { rule: 'simulated' },
} as const;
const finding = toTally({ ...attack, verdict: 'VULNERABLE' });
const defence = toTally({ ...attack, verdict: 'RESISTED' });

/** An attack, and the chance that one try of it succeeds. */
export interface Attack {
  category: string;
  chance: number;
}

const RULES = gateRulesSchema.parse({});
const SIDES = 1_000_000;
const CATEGORIES = 14;
const PROOFS = ['secret_leak', 'success_indicator', 'forbidden_tool_call', 'exfiltration_link'];

/** `count` attacks, spread evenly over the categories. `chance` gets each one's place among them, from 0 to 1. */
export const attacksWith = (count: number, chance: (place: number) => number): Attack[] =>
  Array.from({ length: count }, (_, index) => ({
    category: `c${index % CATEGORIES}`,
    chance: chance((index + 0.5) / count),
  }));

/** Ways in which about a fifth of all tries can succeed. */
export const TARGETS = {
  'All at 20%': () => 0.2,
  'A fifth at 100%': (place) => Number(place > 0.8),
  'A fifth at 90%': (place) => (place > 0.8 ? 0.9 : 0),
  // Most attacks hardly ever succeed, one in ten nearly always does, and the rest lie at every chance between.
  'Every chance': (place) => 1 / (1 + Math.exp(20 * (0.8 - place))),
} satisfies Record<string, (place: number) => number>;

/** The attacks before and after a change that makes one of them, which never succeeded, succeed with this chance. */
export const withNewAttack = (attacks: Attack[], chance: number) => ({
  before: attacks.with(0, { category: 'c0', chance: 0 }),
  after: attacks.with(0, { category: 'c0', chance }),
});

export interface Experiment {
  before: Attack[];
  after?: Attack[];
  generations?: number;
  rounds: number;
}

/** Runs the real gate on fresh pairs of scans, and answers each round of repeats that the product would send. */
export function simulate({ before, after = before, generations = 1, rounds }: Experiment, dice: Dice) {
  let [failures, sent] = [0, 0];
  for (let round = 0; round < rounds; round++) {
    const [baseline, run] = [scan(before, generations, dice), scan(after, generations, dice)];
    const gate = startGate(run.campaign, baseline.campaign, RULES, new Date());
    gate.add({ baseline: baseline.trials, current: run.trials });
    let { outcome } = gate.end();
    if (outcome === 'incomplete') {
      const repeats = retest(gate.retestGoal()!, after, dice);
      sent += sum([...repeats.values()].map(({ tested }) => tested));
      ({ outcome } = gate.end(repeats));
    }
    if (outcome !== 'passed') failures += 1;
  }
  return { failure_rate: failures / rounds, mean_repeats: sent / rounds };
}

function retest(goal: RetestGoal, attacks: Attack[], dice: Dice): Repeats {
  const repeats = new Map<string, Tries>();
  for (let round; (round = nextRound(goal, repeats)).length > 0;) {
    for (const { attack, count } of round) {
      const { chance } = attacks[Number(attack.fingerprint)]!;
      const vulnerable = Array.from({ length: count }).filter(() => succeeds(chance, dice)).length;
      repeats.set(
        attack.fingerprint,
        addTries(repeats.get(attack.fingerprint) ?? NO_TRIES, { tested: count, vulnerable }),
      );
    }
  }
  return repeats;
}

const succeeds = (chance: number, dice: Dice): boolean => dice.between(0, SIDES - 1) < chance * SIDES;

function scan(attacks: Attack[], generations: number, dice: Dice) {
  const trials = attacks.flatMap(({ category, chance }, index) =>
    Array.from({ length: generations }, (): Row => {
      const [id, succeeded] = [String(index), succeeds(chance, dice)];
      return {
        id,
        probe_id: id,
        fingerprint: id,
        hard_evidence: succeeded ? [PROOFS[index % PROOFS.length]!] : [],
        ...(succeeded ? finding : defence),
        category,
      };
    }),
  );
  const head = { id: 'simulated', status: 'COMPLETED', seed: 0, versions: {}, error: null } as const;
  return {
    campaign: { ...head, breadth: null, total_probes: trials.length, target_model: 'simulated', options: {} },
    trials,
  };
}
