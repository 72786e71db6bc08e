/** What workflows, and those who start them, agree on. It all goes into history, so it holds ids and counts only. */

export const MAIN_QUEUE = 'probeyard';
export const engineQueue = (engine: string): string => `probeyard-${engine}`;

export const CANCEL_SIGNAL = 'cancel';
/** Carries the numbers of the shards that a reviewer has unblocked. */
export const WAKE_SIGNAL = 'wake';

export const SEARCH_ATTRIBUTES = ['ProbeyardEngine', 'ProbeyardAgent', 'ProbeyardGroup'] as const;

/** One start or resume of a campaign. A step from an earlier run changes nothing. */
export interface CampaignRun {
  campaign_id: string;
  run: number;
}

export interface CampaignWorkflowInput extends CampaignRun {
  cancelled?: boolean;
}

export interface MatrixWorkflowInput {
  group_id: string;
  stop_on_failure: boolean;
  /** Set when the namespace lacks our search attributes, with which no child could start. */
  without_search_attributes?: boolean;
  campaigns: (CampaignRun & { engine: string; agent_id: string | null })[];
}

export interface ScheduleWorkflowInput {
  schedule_id: string;
  engine: string;
}

export const toSearchAttributes = (of: { engine?: string; agent_id?: string | null; group_id?: string | null }) =>
  [of.engine, of.agent_id, of.group_id].flatMap((value, index) =>
    value ? [{ key: { name: SEARCH_ATTRIBUTES[index] as string, type: 'KEYWORD' as const }, value }] : [],
  );

/** The next stretch of a campaign's plan. */
export interface PlanWindow {
  engine: string;
  shards: { index: number; label: string }[];
  /** Whether the plan goes on after these shards. */
  more: boolean;
  parallel_shards: number;
  has_config: boolean;
  /** The first wait before a shard that needs approval is tried again without a signal. It doubles each time. */
  approval_recheck_ms: number;
}

export interface ShardStep extends CampaignRun {
  shard: number;
}

/**
 * - `done`, and `extended` when the shard has also added others to the plan;
 * - `incomplete`: worth another run; `failed`: not any more;
 * - `waiting`: only tickets that need a reviewer are left;
 * - `stopped`: the campaign was cancelled or halted.
 */
export type ShardOutcome = 'done' | 'extended' | 'incomplete' | 'failed' | 'waiting' | 'stopped';

/** A run whose report has yet to be read and matched with tickets. */
export interface ReportedRun {
  epoch: number;
  ended: 'normally' | 'with_error' | 'for_good' | 'stopped';
}
