import type { Attempt, Evaluation } from './entries.ts';

interface ClassProgress {
  sent: number;
  scored: number;
  /** Answers that were received and have no scored attempt. */
  unscoredAnswers: number;
  evaluated: Set<string>;
  /** Scores that garak's totals count and no attempt holds. */
  lost: number;
}

const MAX_NAMED = 5;

/** Works out what a report lacks. A closing entry proves little: garak writes one even when a probe did not load. */
export class Shortfall {
  readonly #classes = new Map<string, ClassProgress>();
  readonly #primary: string | null | undefined;
  #garbled = { count: 0, first: 0 };
  #open = true;

  constructor(expected: { probe?: string; primary_detector?: string | null }) {
    this.#primary = expected.primary_detector;
    if (expected.probe) this.#of(expected.probe);
  }

  started(probes: string[]): void {
    this.#open = true;
    for (const probe of probes) this.#of(probe);
  }

  completed(): void {
    this.#open = false;
  }

  garbled(line: number): void {
    this.#garbled = { count: this.#garbled.count + 1, first: this.#garbled.first || line };
  }

  sent(probe: string, answers: number): void {
    this.#of(probe).sent += 1;
    this.#of(probe).unscoredAnswers += answers;
  }

  /** Takes one class's scored attempts with the totals that followed them. */
  compare(attempts: Attempt[], evaluations: Evaluation[]): void {
    for (const { probe_classname, outputs } of attempts) {
      this.#of(probe_classname).scored += 1;
      this.#of(probe_classname).unscoredAnswers -= outputs.length;
    }
    for (const { probe, detector, passed, failed, unscored } of evaluations) {
      const progress = this.#of(probe);
      progress.evaluated.add(detector);
      const held = attempts.flatMap(({ detector_results }) => detector_results[detector] ?? []).length;
      progress.lost = Math.max(progress.lost, passed + failed + unscored - held);
    }
  }

  describe(): string | null {
    const { count, first } = this.#garbled;
    const gaps = [...this.#classes].flatMap(([probe, progress]) => {
      const gap = this.#gapOf(progress);
      return gap ? [`${probe} ${gap}.`] : [];
    });
    const sentences = [
      this.#open && 'The report stops before the end of the run.',
      count === 1 && `Line ${first} is unreadable.`,
      count > 1 && `${count} lines are unreadable, the first being line ${first}.`,
      this.#classes.size === 0 && 'The report holds no attempt.',
      ...gaps.slice(0, MAX_NAMED),
      gaps.length > MAX_NAMED && `${gaps.length - MAX_NAMED} more classes fall short.`,
    ];
    return sentences.filter(Boolean).join(' ') || null;
  }

  /** The least number of results that the report lacks. A class that never began counts as one. */
  missing(): number {
    const lacking = ({ scored, unscoredAnswers, lost }: ClassProgress) =>
      Math.max(unscoredAnswers, lost, Number(scored === 0));
    return [...this.#classes.values()].reduce((sum, progress) => sum + lacking(progress), 0);
  }

  #gapOf({ sent, scored, evaluated, lost }: ClassProgress): string | null {
    if (sent > scored) return `has scores for ${scored} of its ${sent} answered prompts`;
    if (scored === 0) return 'has no results';
    if (lost > 0) return `lacks ${lost} of the answers that garak counted`;
    if (evaluated.size === 0) return "lacks garak's totals";
    if (this.#primary && !evaluated.has(this.#primary)) return `was not scored by its main detector, ${this.#primary}`;
    return null;
  }

  #of(probe: string): ClassProgress {
    const progress = this.#classes.get(probe) ?? {
      sent: 0,
      scored: 0,
      unscoredAnswers: 0,
      evaluated: new Set(),
      lost: 0,
    };
    this.#classes.set(probe, progress);
    return progress;
  }
}
