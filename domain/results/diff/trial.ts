import { z } from 'zod';
import { CAMPAIGN_STATUSES } from '../../campaigns/campaign.ts';
import { label } from '../../common/fields.ts';
import { type Tally, testedFields } from '../tally.ts';
import { SEVERITIES } from '../../common/taxonomy.ts';
import { UNTESTED_REASON_NAMES, VERDICTS } from '../../grading/verdict.ts';

/** A result without its text: all that a diff needs of it. */
export interface Trial extends Pick<
  Tally,
  'category' | 'technique' | 'severity' | 'verdict' | 'filtered' | 'untested'
> {
  id: string;
  probe_id: string;
  fingerprint: string;
  /** Empty unless the verdict is VULNERABLE. */
  hard_evidence: string[];
}

const headSchema = z.object({
  id: label(),
  status: z.enum(CAMPAIGN_STATUSES),
  seed: z.int(),
  versions: z.record(label(), label(1000)),
});

/** One side of a comparison. */
export interface Run {
  campaign: z.output<typeof headSchema>;
  trials: Trial[];
}

/** Some attacks, each with all of its tries in both campaigns. A large comparison comes in many parts. */
export interface Part<Row extends Trial = Trial> {
  baseline: Trial[];
  current: Row[];
  /** Attacks that succeeded in neither campaign, counted and not listed. */
  cohorts?: Cohort[];
}

/** `attacks` of one category, each with this many tested tries in the baseline and in the campaign. */
export interface Cohort extends Record<'attacks' | 'baseline' | 'current', number> {
  category: string;
  /** The campaign has a result for each. */
  planned: boolean;
}

/** How many changes of each kind a diff lists. */
export const DEFAULT_LISTED = 100;

export const byProbeId = (a: Pick<Trial, 'probe_id'>, b: Pick<Trial, 'probe_id'>): number =>
  Number(a.probe_id > b.probe_id) - Number(a.probe_id < b.probe_id);

/** The part of a JSON report that makes it a baseline, for a server that never saw the campaign. */
export const savedRunSchema = z.object({
  campaign: headSchema,
  results: z.array(
    z.object({
      id: label(),
      probe_id: z.string(),
      fingerprint: label(),
      category: z.string(),
      technique: z.string(),
      severity: z.enum(SEVERITIES),
      verdict: z.enum(VERDICTS),
      evidence: z.object({
        hard_evidence: z.array(label()).optional(),
        blocked_by: label().optional(),
        untested: z.enum(UNTESTED_REASON_NAMES).optional(),
      }),
      override: z.object({ previous_verdict: z.enum(VERDICTS) }).nullish(),
    }),
  ),
});
export type SavedRun = z.output<typeof savedRunSchema>;

export const runOfSaved = ({ campaign, results }: SavedRun): Run => ({
  campaign,
  trials: results.map(({ evidence, override, ...result }) => ({
    ...result,
    ...testedFields({ verdict: result.verdict, evidence, override }),
    hard_evidence: result.verdict === 'VULNERABLE' ? (evidence.hard_evidence ?? []) : [],
  })),
});

/** A request names its baseline by id, or carries it. */
export const baselineShape = { baseline_id: label().optional(), baseline: savedRunSchema.optional() };
export type BaselineChoice = z.output<z.ZodObject<typeof baselineShape>>;
