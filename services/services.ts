import type { Client } from '@temporalio/client';
import type { Logger } from 'pino';
import type { Store } from '../db/core/store.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Grader } from '../domain/grading/grader.ts';
import type { Metrics } from './maintenance/metrics.ts';

/** Everything that a use case may depend on. It is built once for each process. */
export interface Services extends Store {
  gateway: Gateway;
  grader: Grader;
  temporal: Client;
  log: Logger;
  metrics: Metrics;
  dataDir: string;
  toolsDir: string;
  temporalUiUrl: string | null;
  tuning: Tuning;
  /**
   * Set in a server that a command started for the time being: the campaigns that were started or resumed through it.
   * Any other campaign, and every schedule, waits for a lasting server.
   */
  onlyCampaigns: Set<string> | null;
  /** Asks this process's reconciler for a round now, once the current transaction has committed. */
  nudge(): void;
  /** Says that the tap has failed a call, and could not record that. */
  noteTapLapse?(): void;
}

export interface Tuning {
  /** How long a shard keeps its process while only held tickets are left. */
  approval_grace_ms: number;
  approval_recheck_ms: number;
  /** How many shards a workflow runs before it continues as new. */
  shards_per_run: number;
}
