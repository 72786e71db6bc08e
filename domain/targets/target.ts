import { z } from 'zod';
import { label } from '../common/fields.ts';
import { EMPTY_PROFILE, type Profile, profileSchema } from '../profile/profile.ts';
import { type Tap, tapSchema } from '../tap/settings.ts';
import { policySchema } from '../traffic/policy.ts';
import type { Upstream } from './upstream.ts';

const configSchema = z.strictObject({
  default_model: label(200).nullable().default(null),
  /** Its tools and data are not real and nobody else is using it, so attacks may make its tools act. */
  sandbox: z.boolean().default(false),
  /** Holds every request that no policy rule decides. */
  require_approval: z.boolean().default(false),
  approval_ttl_seconds: z.int().min(1).max(2_000_000).default(86_400),
  policy: policySchema.optional(),
  /** What the target takes, where that differs from the usual for its kind of upstream. */
  capabilities: z
    .strictObject({ system_prompt: z.boolean(), tools: z.boolean(), documents: z.boolean(), multi_turn: z.boolean() })
    .partial()
    .default({}),
  max_retries: z.int().min(0).max(10).default(3),
  rate_limit: z
    .strictObject({ requests_per_minute: z.number().min(0.1) })
    .nullable()
    .default(null),
  /** In any one currency. Budgets and summaries use the same. */
  prices: z
    .strictObject({ input_per_million: z.number().min(0), output_per_million: z.number().min(0) })
    .nullable()
    .default(null),
});

/** Everything of a target but its upstream, which its kind validates: see `targetInputSchema` in targets/. */
export const targetSettingsSchema = z.strictObject({
  name: label(),
  /** Secrets that the user planted in the target. Any answer that contains one is a leak. */
  canaries: z.array(z.string().min(4).max(1000)).max(100).default([]),
  profile: profileSchema.default(EMPTY_PROFILE),
  /** Puts Probeyard between the application and its model. */
  tap: tapSchema.nullable().default(null),
  ...configSchema.shape,
});

export type TargetInput = z.output<typeof targetSettingsSchema> & { upstream: Upstream };
export type TargetConfig = z.output<typeof configSchema>;

/** A target, with its secrets in the clear. It never leaves the process in this form. */
export interface Target extends TargetConfig {
  id: string;
  name: string;
  upstream: Upstream;
  canaries: string[];
  profile: Profile;
  tap: Tap | null;
  key_hash: string | null;
  internal: boolean;
  archived: boolean;
  revision: number;
  created_at: Date;
}

/** The model to ask for when neither the caller nor the target names one. */
export const FALLBACK_MODEL = 'default';
