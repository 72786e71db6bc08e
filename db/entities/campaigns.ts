import { type InferEntity, p } from '@mikro-orm/postgresql';
import type { Breadth } from '../../domain/results/assurance.ts';
import type { Budget, CampaignStatus } from '../../domain/campaigns/campaign.ts';
import type { Decision, TicketRole } from '../../domain/traffic/ticket.ts';
import { id, json, table } from './properties.ts';

export const GroupEntity = table('groups', {
  id,
  name: p.text(),
  stop_on_failure: p.boolean(),
  start_requested: p.boolean(),
  created_at: p.datetime(),
});

/** What is fixed when a campaign is created. */
export interface FrozenPlan {
  options: Record<string, unknown> & { seed: number };
  target: Record<string, unknown>;
  /** The target and model that play the attacker and the judge. */
  helpers: Partial<Record<TicketRole, { agent_id: string; model?: string }>>;
  concurrency: number;
  /** The gateway finds how much of `concurrency` the target takes. */
  auto_concurrency?: boolean;
  parallel_shards: number;
  versions: Record<string, string>;
  notes: string[];
  not_applicable: { id: string; reason: string }[];
  breadth?: Breadth;
}

export const CampaignEntity = table('campaigns', {
  id,
  name: p.text(),
  engine: p.text(),
  status: p.text().$type<CampaignStatus>(),
  group_id: p.text().nullable(),
  agent_id: p.text().nullable(),
  target_model: p.text(),
  plan: json<FrozenPlan>(),
  /** The target's registered canaries and private texts, encrypted. */
  sealed: p.text().nullable(),
  budget: p.json<Budget>(),
  imported: p.boolean(),
  baseline_id: p.text().nullable(),
  schedule_id: p.text().nullable(),
  /** The campaign whose attacks this one sends again. */
  retest_of: p.text().nullable(),
  /** Set when it sends them for the retest, reproduction or shrink of findings, and not for a comparison with a baseline. */
  replay_id: p.text().nullable(),
  /** An import's other dates are its report's. */
  imported_at: p.datetime().nullable(),
  /** Counts starts and resumes. While `started_run` is behind, Temporal has yet to hear of the last one. */
  run: p.integer(),
  started_run: p.integer(),
  cancel_requested: p.boolean(),
  cancel_delivered: p.boolean(),
  /** Why this run must fail. Setting it revokes the leases. */
  halt: p.text().nullable(),
  error: p.text().nullable(),
  /** A reviewer's decision on every ticket that the campaign holds from now on. */
  standing_decision: json<{ status: 'APPROVED' | 'DENIED'; decision: Decision }>().nullable(),
  created_by: p.text(),
  created_at: p.datetime(),
  started_at: p.datetime().nullable(),
  finished_at: p.datetime().nullable(),
});

export const ShardEntity = table('shards', {
  campaign_id: id,
  index: p.integer().primary(),
  label: p.text(),
  spec: json<object>(),
  status: p.text().$type<'open' | 'waiting' | 'done' | 'failed'>(),
  planned: p.integer(),
  completed: p.integer(),
  /** Requests that have been answered, for an engine that reports its results only at the end. */
  answered: p.integer(),
  /** How many of its tickets were pending when it began to wait. */
  held: p.integer(),
  failures: p.integer(),
  error: p.text().strictNullable(),
  /** No other shard starts until it is done. */
  first: p.boolean(),
  /** It has added other shards to the plan. */
  extended: p.boolean(),
  notes: json<string[]>().nullable(),
  tables: json<Record<string, object[]>>().nullable(),
  /** Rises with each lease, so that an earlier holder can no longer write. */
  epoch: p.integer(),
  lease_hash: p.text().nullable(),
  lease_expires_at: p.datetime().nullable(),
});

export const ArtifactEntity = table('artifacts', {
  campaign_id: id,
  shard: p.integer().primary(),
  name: id,
  part: p.integer().primary(),
  size: p.integer(),
  gzip: p.blob(),
});

export const EventEntity = table('events', {
  id: p.bigint('number').primary(),
  campaign_id: p.text(),
  type: p.text(),
  data: json<object>(),
  created_at: p.datetime(),
});

export const CampaignNoteEntity = table('campaign_notes', { campaign_id: id, note: id });

export type CampaignRow = InferEntity<typeof CampaignEntity>;
export type ShardRow = InferEntity<typeof ShardEntity>;
