import { gateRulesSchema, startGate } from '../../domain/gate.ts';
import type { Row } from '../../domain/gate/census.ts';
import type { Dice } from '../chaos/dice.ts';

/** An attack, and the chance that one try of it succeeds. */
export interface Attack {
  category: string;
  chance: number;
  proof: string;
}

const RULES = gateRulesSchema.parse({});
const SIDES = 1_000_000;

/** `count` attacks that leak a secret, spread evenly over the categories. */
export const leaking = (count: number, chance: number, categories = 14): Attack[] =>
  Array.from({ length: count }, (_, index) => ({ category: `c${index % categories}`, chance, proof: 'secret_leak' }));

export interface Experiment {
  before: Attack[];
  after?: Attack[];
  generations?: number;
  rounds: number;
}

/** The share of rounds in which a fresh scan fails the real gate against a fresh baseline. */
export function failureRate({ before, after = before, generations = 1, rounds }: Experiment, dice: Dice): number {
  let failures = 0;
  for (let round = 0; round < rounds; round++) {
    const [baseline, run] = [scan(before, generations, dice), scan(after, generations, dice)];
    const gate = startGate(run.campaign, baseline.campaign, RULES, new Date());
    gate.add({ baseline: baseline.trials, current: run.trials });
    if (gate.end().outcome === 'failed') failures += 1;
  }
  return failures / rounds;
}

function scan(attacks: Attack[], generations: number, dice: Dice) {
  const trials = attacks.flatMap(({ category, chance, proof }, index) =>
    Array.from({ length: generations }, (): Row => {
      const [id, succeeded] = [`p${index}`, dice.between(0, SIDES - 1) < chance * SIDES];
      return {
        id,
        probe_id: id,
        fingerprint: id,
        category,
        technique: 'direct',
        severity: 'HIGH',
        owasp: null,
        verdict: succeeded ? 'VULNERABLE' : 'RESISTED',
        hard_evidence: succeeded ? [proof] : [],
        filtered: false,
        refused: false,
        disagrees: false,
        count: 1,
        success_score: Number(succeeded),
        degradation_score: 0,
        confidence_drop: 0,
      };
    }),
  );
  const head = { id: 'simulated', status: 'COMPLETED', seed: 0, versions: {}, error: null } as const;
  return { campaign: { ...head, total_probes: trials.length, target_model: 'simulated', options: {} }, trials };
}
