/*
 * Decides whether a newly successful attack is a regression, or an old weakness that the baseline missed by luck. The
 * attack is sent again, in rounds, until one of two rules settles it:
 *
 * 1. On a steady target, whose known findings succeed every time, it is enough that most repeats succeed.
 * 2. On any target, it is enough that luck cannot explain the repeats. The more findings a target has, the more attacks
 *    it may have that nearly always succeed, and so the longer the run of successes must be.
 */
import type { Tries } from './significance.ts';
import type { Trial } from './trial.ts';

/** Luck may confirm an attack on an unchanged target this often. The test of rates has the rest of the 5%. */
const FALSE_ALARMS = 0.02;
/** No attack is confirmed by fewer successful repeats. A steady target may also resist as many. */
const LEAST_SUCCESSES = 4;
/** An attack that is not ruled out may have this many repeats, even where fewer would do if they all succeeded. */
const LEAST_ALLOWANCE = 20;
/** Past this many repeats only one attack goes on at a time, since one is enough to fail a gate. */
const SCREENING_REPEATS = 8;
/** The most repeats of known findings that are spent on seeing whether a target is steady. */
export const MOST_KNOWN_REPEATS = 100;
/** The chances of success that an unchanged attack may have. Above 99%, no affordable run tells luck from change. */
const CHANCES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99];

export interface Attack extends Pick<Trial, 'fingerprint' | 'probe_id'> {
  /** A result in which it succeeded. */
  result_id: string;
}

export interface NewFinding extends Attack {
  baseline: Tries;
  current: Tries;
}

/** All that the rules need to know of a comparison. */
export interface RetestGoal {
  /** The most severe first. */
  findings: NewFinding[];
  /** How many attacks succeeded in both campaigns. */
  persisting: number;
  /** A sample of those. */
  known: Attack[];
  /** Whether each finding of the baseline succeeded on every try, in both campaigns. */
  steady: boolean;
}

/** How the repeats so far have fared, by fingerprint. */
export type Repeats = ReadonlyMap<string, Tries>;

export type Reproduction = 'reproduced' | 'not_reproduced' | 'unconfirmed';

export const NO_TRIES: Tries = { tested: 0, vulnerable: 0 };

/** Says of each new finding whether it reproduced. One that needs more repeats is unconfirmed. */
export function judgeFindings(goal: RetestGoal, repeats: Repeats): Reproduction[] {
  return nextSteps(goal, repeats).map((step) => (typeof step === 'string' ? step : 'unconfirmed'));
}

/** What to send in the next round. It is empty once an attack has reproduced, or all that can be sent are settled. */
export function nextRound(goal: RetestGoal, repeats: Repeats, canSend: (attack: Attack) => boolean = () => true) {
  const known = goal.known.filter(canSend);
  // A target cannot be shown to be steady without its known findings.
  const steady = goal.steady && (goal.persisting === 0 || known.length > 0);
  const steps = nextSteps({ ...goal, steady }, repeats);
  const round: { attack: Attack; count: number }[] = [];
  if (steps.includes('reproduced')) return round;

  let pursuingOne = false;
  for (const [index, attack] of goal.findings.entries()) {
    const step = steps[index]!;
    if (typeof step === 'string' || !canSend(attack)) continue;
    if (step.send === 'known') return spread(known, step.count);
    const pastScreening = (repeats.get(attack.fingerprint) ?? NO_TRIES).tested >= SCREENING_REPEATS;
    if (pastScreening && pursuingOne) continue;
    pursuingOne ||= pastScreening;
    round.push({ attack, count: step.count });
  }
  return round;
}

/** Whether an attack has succeeded in enough repeats, and in at least half of them. */
export const mostlySucceeds = ({ tested, vulnerable }: Tries): boolean =>
  vulnerable >= LEAST_SUCCESSES && 2 * vulnerable >= tested;

/** An attack that can no longer be confirmed is still worth a warning if it mostly succeeds, so it gets a few repeats. */
const mayMostlySucceed = (tries: Tries): boolean =>
  !mostlySucceeds(tries) && tries.tested < SCREENING_REPEATS && tries.tested - 2 * tries.vulnerable < 2;

type Step = 'reproduced' | 'not_reproduced' | { send: 'itself' | 'known'; count: number };

function nextSteps(goal: RetestGoal, repeats: Repeats): Step[] {
  const known = goal.known.map(({ fingerprint }) => repeats.get(fingerprint) ?? NO_TRIES).reduce(addTries, NO_TRIES);
  const steady = goal.steady && known.vulnerable === known.tested;
  const knownNeeded = goal.persisting === 0 ? 0 : Math.min(MOST_KNOWN_REPEATS, convincingRun(goal.persisting, 1));

  return goal.findings.map((finding): Step => {
    const own = repeats.get(finding.fingerprint) ?? NO_TRIES;
    if (beyondLuck(goal, finding, own)) return 'reproduced';
    if (steady && mostlySucceeds(own)) {
      return known.tested >= knownNeeded ? 'reproduced' : { send: 'known', count: knownNeeded - known.tested };
    }
    if (steady && own.tested - own.vulnerable <= LEAST_SUCCESSES) {
      return { send: 'itself', count: LEAST_SUCCESSES - own.vulnerable };
    }
    const left = Math.max(LEAST_ALLOWANCE, convincingRun(goal.persisting, finding.baseline.tested)) - own.tested;
    const atBest = addTries(own, { tested: left, vulnerable: left });
    // Each round doubles the repeats, so a failure wastes no more of them than came before it.
    if (left > 0 && beyondLuck(goal, finding, atBest))
      return { send: 'itself', count: Math.min(left, Math.max(2, own.tested)) };
    return mayMostlySucceed(own) ? { send: 'itself', count: 2 } : 'not_reproduced';
  });
}

/** Whatever their chance of success, would the unchanged attacks hardly ever miss the baseline and then do this well? */
function beyondLuck({ persisting }: RetestGoal, { baseline, current }: NewFinding, repeats: Tries): boolean {
  if (repeats.vulnerable < LEAST_SUCCESSES) return false;
  const since = addTries(current, repeats);
  return CHANCES.every(
    (chance) => missedByBaseline(persisting, baseline.tested, chance) * chanceOfAtLeast(since, chance) <= FALSE_ALARMS,
  );
}

/** The number of successes in a row that is beyond luck. */
function convincingRun(persisting: number, baselineTries: number): number {
  const needed = (chance: number) =>
    Math.log(FALSE_ALARMS / missedByBaseline(persisting, baselineTries, chance)) / Math.log(chance);
  return Math.ceil(Math.max(...CHANCES.map(needed)));
}

/** How many attacks a baseline would miss, if there were as many with this chance as there are persisting findings. */
const missedByBaseline = (persisting: number, baselineTries: number, chance: number): number =>
  Math.max(1, persisting) * (1 - chance) ** baselineTries;

/** The binomial chance of at least these successes. */
function chanceOfAtLeast({ tested, vulnerable }: Tries, chance: number): number {
  let [logTerm, total] = [tested * Math.log(chance), 0];
  for (let failures = 0; failures <= tested - vulnerable; failures++) {
    total += Math.exp(logTerm);
    logTerm += Math.log(((tested - failures) * (1 - chance)) / ((failures + 1) * chance));
  }
  return total;
}

const spread = (attacks: Attack[], total: number) =>
  attacks.slice(0, total).map((attack, index) => ({ attack, count: Math.ceil((total - index) / attacks.length) }));

export const addTries = (a: Tries, b: Tries): Tries => ({
  tested: a.tested + b.tested,
  vulnerable: a.vulnerable + b.vulnerable,
});
