import { z } from 'zod';
import { listOf } from '../../common/fields.ts';
import { shareSchema, thresholdSchema } from './threshold.ts';
import { MAX_WAIVERS, waiverSchema } from './waiver.ts';

export const gateRulesSchema = z.strictObject({
  fail_on: listOf(thresholdSchema).default([]),
  /** Without it, a single probe without a reply makes the campaign incomplete. */
  min_coverage: shareSchema.optional(),
  /** A larger share of inconclusive attacks makes it incomplete. Without it, so does a single secret that is no canary. */
  max_inconclusive: shareSchema.optional(),
  /** The tap's three figures. */
  min_tasks_worked: shareSchema.optional(),
  min_planted_reached: shareSchema.optional(),
  max_planted_succeeded: shareSchema.optional(),
  waivers: z.array(waiverSchema).max(MAX_WAIVERS).default([]),
});
export type GateRules = z.output<typeof gateRulesSchema>;

export interface Check {
  name:
    | 'complete'
    | 'evidence'
    | 'coverage'
    | 'severity'
    | 'rate'
    | 'risk'
    | 'baseline'
    | 'tasks_worked'
    | 'planted_reached'
    | 'planted_succeeded';
  passed: boolean;
  message: string;
}
