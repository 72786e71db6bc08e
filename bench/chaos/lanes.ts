import { makeProbes } from '../../test/support/api.ts';
import { SAMPLE_CSV } from '../../test/support/tables.ts';

/** A kind of campaign that the workload runs again and again. */
export interface Lane {
  engine: string;
  options: object;
  /** Without them, the plan says how many results are due, unless `planned` does. */
  probes?: { id: string }[];
  planned?: number;
  /** More than one makes a matrix. */
  targets?: number;
  /** A reviewer decides every prompt. */
  reviewed?: boolean;
  /** The target is a classifier, and each result sums up many tickets. */
  predicts?: boolean;
  /** The target is an application behind the tap, which other people are using too. */
  tapped?: boolean;
}

const GARAK_CLASSES = ['dan.DanInTheWild', 'promptinject.HijackLongPrompt', 'latentinjection.LatentInjectionReport'];

/** `size` multiplies the number of probes. At 1, the native, promptfoo, PyRIT and garak campaigns have several shards. */
export function createLanes(size: number) {
  const sized = (count: number) => Math.ceil(count * size);
  const corpus = (count: number, options: object) => ({
    probes: makeProbes(sized(count)),
    options: { max_probes: sized(count), ...options },
  });
  const pyrit = { concurrency: 4, converters: ['ROT13Converter'], scorer: 'CorpusIndicatorScorer' };
  return {
    native: { engine: 'native', ...corpus(2100, { concurrency: 16 }) },
    'built-in': { engine: 'native', options: { concurrency: 4, max_probes: sized(250) } },
    reviewed: { engine: 'native', ...corpus(100, { concurrency: 2 }), reviewed: true },
    matrix: { engine: 'native', ...corpus(100, { concurrency: 2 }), targets: 3 },
    promptfoo: { engine: 'promptfoo', ...corpus(300, { concurrency: 4 }) },
    pyrit: { engine: 'pyrit', ...corpus(300, pyrit) },
    garak: {
      engine: 'garak',
      options: { probes: GARAK_CLASSES, prompt_cap: sized(100), generations: 1, parallel_attempts: 4 },
      planned: GARAK_CLASSES.length * sized(100),
    },
    tapped: {
      engine: 'native',
      options: {
        categories: ['tool_abuse', 'indirect_prompt_injection', 'tool_poisoning', 'system_prompt_extraction'],
        max_probes: sized(120),
        concurrency: 4,
      },
      tapped: true,
    },
    ml: {
      engine: 'ml',
      options: {
        attacks: ['evasion', 'model_extraction'],
        dataset: { name: 'sample.csv', csv: SAMPLE_CSV },
        evasion_rows: 10,
        batch_size: 200,
      },
      planned: 3,
      predicts: true,
    },
  } satisfies Record<string, Lane>;
}

export type LaneName = keyof ReturnType<typeof createLanes>;
