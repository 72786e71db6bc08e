import { z } from 'zod';
import type { Breadth } from '../results/assurance.ts';
import { httpUrl, label } from '../common/fields.ts';

export const CAMPAIGN_STATUSES = ['CREATED', 'RUNNING', 'COMPLETED', 'CANCELLED', 'FAILED'] as const;
export type CampaignStatus = (typeof CAMPAIGN_STATUSES)[number];

export const hasEnded = (status: CampaignStatus): boolean => status !== 'CREATED' && status !== 'RUNNING';

/** The `waiting_for` of a running campaign that a command's temporary server was not asked to run. */
export const WAITING_FOR_RESUME = 'a resume, or `probeyard serve`';

export const budgetSchema = z.strictObject({
  max_requests: z.int().positive().optional(),
  max_tokens: z.int().positive().optional(),
  max_cost: z.number().positive().optional(),
});
export type Budget = z.output<typeof budgetSchema>;

/** Which answers also go to the LLM judge. */
const JUDGE_MODES = ['off', 'uncertain', 'all'] as const;
export type JudgeMode = (typeof JUDGE_MODES)[number];

/** The options that every engine takes. */
export const commonOptions = {
  seed: z
    .int32()
    .min(0)
    .optional()
    .describe("Decides the sample and the canaries. By default, the baseline's, or a random one."),
  timeout_seconds: z
    .number()
    .positive()
    .max(2_000_000)
    .optional()
    .describe(
      'The limit for one run of one batch of probes, without waits for approval. By default an hour, or a week for `native`.',
    ),
  gateway_url: httpUrl
    .optional()
    .describe('Where the engine reaches the gateway. By default, the `public_url` setting.'),
  judge: z
    .enum(JUDGE_MODES)
    .optional()
    .describe(
      'Which answers also go to the LLM judge. By default `uncertain` if a judge is set up, and otherwise `off`.',
    ),
  budget: budgetSchema
    .optional()
    .describe(
      "Any of `max_requests`, `max_tokens` and `max_cost`. A cost needs the target's `prices`: `{input_per_million, output_per_million}`.",
    ),
};

export const targetSchema = z.strictObject({
  agent_id: label(),
  target_model: label(200).or(z.literal('')).default(''),
});

/** What a resume may change, for as long as the target has given the campaign no answer. */
export const targetCorrectionSchema = z.strictObject({ agent_id: label(), target_model: label(200) }).partial();
export type TargetCorrection = z.output<typeof targetCorrectionSchema>;

const shared = {
  name: label(),
  options: z.record(z.string(), z.unknown()).default({}),
  auto_start: z.boolean().default(false),
};

export const campaignInputSchema = z.strictObject({
  ...shared,
  ...targetSchema.partial({ agent_id: true }).shape,
  /** A campaign whose seed this one takes, so that both send the same probes. */
  baseline_id: label().optional(),
});
export type CampaignInput = z.output<typeof campaignInputSchema>;

export const matrixInputSchema = z.strictObject({
  ...shared,
  targets: z.array(targetSchema).min(1).max(50),
  /** Runs the targets one after another, and cancels the rest when one does not complete. */
  stop_on_failure: z.boolean().default(false),
});
export type MatrixInput = z.output<typeof matrixInputSchema>;

export interface CampaignUsage {
  requests: number;
  prompt_tokens: number;
  completion_tokens: number;
  cost: number;
}

/** A campaign as the API shows it. */
export interface Campaign {
  id: string;
  name: string;
  engine: string;
  status: CampaignStatus;
  running: boolean;
  group_id: string | null;
  agent_id: string | null;
  agent_name: string | null;
  agent_removed: boolean;
  target_model: string;
  /** The target's configuration when the plan was frozen, without secrets. */
  target: Record<string, unknown>;
  options: Record<string, unknown>;
  /** `options`, with `engine` and `group_id`. */
  config: Record<string, unknown>;
  seed: number;
  versions: Record<string, string>;
  total_probes: number;
  completed_probes: number;
  pending_tickets: number;
  /** Why a running campaign stands still, when it does. */
  waiting_for: string | null;
  error: string | null;
  notes: string[];
  not_applicable: { id: string; reason: string }[];
  /** How much of the selection could be sent. It may be null when all of it could. */
  breadth: Breadth | null;
  budget: Budget;
  usage: CampaignUsage;
  imported: boolean;
  baseline_id: string | null;
  baseline_deleted: boolean;
  schedule_id: string | null;
  /** The campaign whose attacks this one sends again. */
  retest_of: string | null;
  temporal_url: string | null;
  created_by: string;
  created_at: Date;
  started_at: Date | null;
  finished_at: Date | null;
}

/** A campaign's error up to its first colon or line end. The rest is a target's or an engine's, and may quote a prompt. */
export const causeWithoutQuote = (error: string | null): string | null =>
  error && error.replace(/\.?(: |:?\n).*/s, '.');
