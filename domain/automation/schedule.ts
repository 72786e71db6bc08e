import { z } from 'zod';
import { type CampaignStatus, targetSchema } from '../campaigns/campaign.ts';
import { cronSchema, type Timing, timeZoneSchema } from '../common/cron.ts';
import type { RunComparison } from '../results/diff/run-comparison.ts';
import { quote } from '../common/errors.ts';
import { label } from '../common/fields.ts';

const options = z.record(z.string(), z.unknown());

export const timingSchema = z.strictObject({ cron: cronSchema, time_zone: timeZoneSchema.default('UTC') });

export const scheduleInputSchema = z.strictObject({
  name: label(120),
  engine: label(),
  ...targetSchema.partial({ agent_id: true }).shape,
  options: options.default({}),
  ...timingSchema.shape,
  paused: z.boolean().default(false),
});
export type ScheduleInput = z.output<typeof scheduleInputSchema>;

/** The engine and the target stay, because each run is compared with the one before. */
export const scheduleChangeSchema = z
  .strictObject({
    name: label(120),
    target_model: targetSchema.shape.target_model.unwrap(),
    options,
    cron: cronSchema,
    time_zone: timeZoneSchema,
  })
  .partial();
export type ScheduleChange = z.output<typeof scheduleChangeSchema>;

/** A run that is worse than its baseline, or may be. */
export interface ScheduleAlert {
  campaign_id: string;
  created_at: Date;
  comparison: RunComparison;
  baseline_deleted: boolean;
}

/** A schedule as the API shows it. */
export interface Schedule extends Timing {
  id: string;
  name: string;
  engine: string;
  agent_id: string | null;
  agent_name: string | null;
  agent_removed: boolean;
  target_model: string;
  /** With keys masked. */
  options: Record<string, unknown>;
  seed: number;
  paused: boolean;
  next_run_at: Date | null;
  /** Why the last firing started nothing, or why the next one will not. */
  error: string | null;
  /** How many firings met a run that was still going. */
  skipped: number;
  last_run: {
    campaign_id: string;
    status: CampaignStatus;
    created_at: Date;
    baseline_id: string | null;
    baseline_deleted: boolean;
    comparison: RunComparison | null;
  } | null;
  /** It stays until a later run is as good as the baseline again, or a reviewer accepts it. */
  alert: ScheduleAlert | null;
  /** The user who last set its options. Each run is planned with the role that they have then. */
  runs_as: string;
  created_at: Date;
}

export const whyUserCannotRun = (name: string): string =>
  `The schedule runs as ${quote(name)}, who may no longer start scans. Save its options again.`;
