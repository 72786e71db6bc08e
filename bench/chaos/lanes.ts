import { makeProbes } from '../../test/support/api.ts';
import { SAMPLE_CSV } from '../../test/support/tables.ts';
import { makeVaultProbes } from './findings/holes.ts';
import { makeConversations } from './stateful/application.ts';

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
  /** The target is an application with logins and sessions, which answers at once or through jobs. */
  stateful?: 'sessions' | 'jobs';
  /** Each round has a new target with holes, which is mended and retested after its scans. */
  retested?: boolean;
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
    sessions: {
      engine: 'native',
      probes: makeConversations(sized(100)),
      options: { concurrency: 3 },
      stateful: 'sessions',
    },
    jobs: { engine: 'native', probes: makeConversations(sized(50)), options: { concurrency: 4 }, stateful: 'jobs' },
    findings: { engine: 'native', probes: makeVaultProbes(), options: { concurrency: 2 }, targets: 2, retested: true },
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
