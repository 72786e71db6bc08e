import type { z } from 'zod';
import type { Breadth } from '../domain/results/assurance.ts';
import type { ChatMessage, ChatRequest } from '../domain/common/chat.ts';
import type { ControlSpec } from '../domain/probes/controls.ts';
import type { GradeTickets } from '../domain/grading/grade-tickets.ts';
import type { Grader } from '../domain/grading/grader.ts';
import type { Probe } from '../domain/probes/probe.ts';
import type { Profile } from '../domain/profile/profile.ts';
import type { FailFast } from '../domain/results/gate/fail-fast.ts';
import type { ProbeIdentity, Result, ResultDraft } from '../domain/results/result.ts';
import type { Severity } from '../domain/common/taxonomy.ts';
import type { TappedApplication } from '../domain/tap/injections.ts';
import type { SettledTicket, TicketRole } from '../domain/traffic/ticket.ts';
import type { Expectation, Judgement } from '../domain/grading/verdict.ts';
import type { Submission } from '../gateway/screen.ts';
import type { Tool } from '../runtime/tool.ts';
import type { Capabilities, Selection, SelectionOptions, SelectionRequest } from './selection.ts';

/**
 * A source of attacks. An engine plans shards and runs one at a time; tickets, approval, replay, cancellation and
 * results are the platform's. `run` may be repeated at any moment and on any worker, so it must send the same
 * requests each time: the gateway then answers from its tickets.
 *
 * `Config` and `Spec` are stored as JSON, and `Config` is shown as the campaign's options. Neither may hold a secret.
 */
export interface Engine<Options = unknown, Settings = unknown, Config = unknown, Spec = unknown> {
  name: string;
  description: string;
  /** Absent when the engine is built in. */
  tool?: Tool<Settings>;
  /** Its own options, as a `z.object`. The platform adds those of `CommonOptions` and refuses unknown ones. */
  options: z.ZodObject & z.ZodType<Options>;
  /** Its key of the `integrations` settings, as a `z.object` with defaults. The platform adds `enabled`. */
  settings: z.ZodObject & z.ZodType<Settings>;
  /** Options that make a scan of about 30 probes. */
  quick: Record<string, unknown>;
  /** True when a campaign can do without a target, because the model is a local file. */
  targetless?: boolean;

  catalogue(host: Host<Settings>): Promise<CatalogueEntry[]>;
  capabilities?(host: Host<Settings>): Promise<Record<string, unknown>>;

  /** Checks the options and freezes what will run. It throws a `Problem` that names the field, and creates nothing. */
  plan(context: PlanContext<Options, Settings>): Promise<Plan<Config, Spec>>;
  /** A configuration template, with no address, path or secret in it. */
  generateConfig?(context: ShardContext<Config, Spec>): Promise<string>;
  /** Sends the shard's prompts. An engine without `parseReport` also records their results. */
  run(context: RunContext<Config, Spec>): Promise<void>;
  /** Reads the artifacts that `run` saved. It is also called after a run that failed or was halted. */
  parseReport?(context: ShardContext<Config, Spec>): Promise<ParsedReport>;
  /**
   * For verdicts that only the tool can reach: a shard that sends some attacks of `spec`'s shard again, or null if it
   * cannot. A retest replays every other attack from its tickets, without the engine.
   */
  repeatSpec?(spec: Spec, repeats: Repeat[]): Spec | null;
  /** Erases the prompts and answers that the tool keeps in a store of its own, except those of running campaigns. */
  eraseCopies?(dataDir: string, isRunning: (campaignId: string) => Promise<boolean>): Promise<void>;
  /** Reads a report that the tool wrote on its own. */
  importer?: Importer;
}

export interface Host<Settings = unknown> {
  toolsDir: string;
  dataDir: string;
  settings: Settings;
}

export interface CatalogueEntry {
  id: string;
  category: string;
  technique: string;
  severity: Severity;
  description: string;
  [detail: string]: unknown;
}

export interface CommonOptions {
  /** Chosen at random when the user gives none. */
  seed: number;
  timeout_seconds: number;
  gateway_url?: string;
  /** Which answers also go to the LLM judge. */
  judge: 'off' | 'uncertain' | 'all';
  fail_fast?: FailFast;
}

/** A model that helps to attack or judge: a target, or an address from settings or options. */
export type Helper = { model?: string } & ({ agent_id: string } | { base_url: string; api_key?: string });

export interface TargetFacts {
  model: string;
  upstream_kind: string | null;
  capabilities: Capabilities;
  /** The secrets that the user planted in the target. */
  canaries: string[];
  /** It holds secrets, which must stay out of the plan. */
  profile: Profile;
  /** Requests can speak as different users of the profile. */
  has_users: boolean;
  /** Attacks may make its tools act. */
  tools_may_act: boolean;
  tapped: boolean;
  /** Its tap stands before an MCP server, and so cannot reach the model's instructions. */
  taps_mcp?: boolean;
}

export interface PlanContext<Options, Settings> extends Host<Settings> {
  options: Options & CommonOptions;
  target: TargetFacts;
  /** The judge from the settings, when one is enabled. */
  judge: Helper | null;
  isAdmin: boolean;
  /** Throws unless the caller is an admin, or an admin has configured the URL's host. */
  requireTrustedHost(field: string, url: string): void;
  /** Chooses the probes of a corpus that suit the target, and splits them into shards. */
  selectProbes(options: SelectionOptions & { seed: number }, request: SelectionRequest): Promise<Selection>;
}

export interface ShardPlan<Spec> {
  /** Names the shard in the Temporal UI, so it holds no prompt. */
  label: string;
  /** The results to expect, or a first guess that the run corrects. */
  planned: number;
  spec: Spec;
  /** No other shard starts until it is done. */
  first?: boolean;
}

/** An attack to send again. Each try gives a result with the attack's fingerprint, and one of `repeat_ids` as its probe id. */
export interface Repeat extends Pick<ProbeIdentity, 'probe_id' | 'fingerprint'> {
  result_id: string;
  repeat_ids: string[];
}

export interface Plan<Config, Spec> {
  config: Config;
  shards: ShardPlan<Spec | ControlSpec>[];
  /** The cap on upstream requests, across all shards. */
  concurrency: number;
  parallel_shards: number;
  versions: Record<string, string>;
  /** What was selected and will not run, and why. */
  not_applicable?: { id: string; reason: string }[];
  /** How much of the selection that is. */
  breadth?: Breadth;
  /** What the user should know, such as a fallback that was taken. */
  notes?: string[];
  helpers?: Partial<Record<Exclude<TicketRole, 'target'>, Helper>>;
  /** Files that every shard can read. */
  artifacts?: Record<string, Uint8Array>;
}

/** Files kept in PostgreSQL. A shard sees its own and the plan's. */
export interface Artifacts {
  read(name: string): Promise<Buffer | null>;
  write(name: string, content: Uint8Array | string): Promise<void>;
}

/** All that an engine can read of the database. */
export interface StoredData {
  /** The probes that a `SelectionSpec` refers to. */
  loadProbes(corpusId: string, positions: string): Promise<Probe[]>;
  /** Null when the ticket is unknown or still open. */
  findSettledTicket(id: string): Promise<SettledTicket | null>;
  /** The requests of these tickets, by ticket id. */
  readRequests(ticketIds: string[]): Promise<Map<string, ChatRequest>>;
  /** Includes results that have been superseded. */
  readResults(ids: string[]): Promise<Result[]>;
}

export interface ShardContext<Config, Spec> {
  toolsDir: string;
  dataDir: string;
  campaign: { id: string; model: string; config: Config & CommonOptions; concurrency: number; canaries: string[] };
  shard: ShardPlan<Spec> & { index: number };
  artifacts: Artifacts;
  stored: StoredData;
  /** For an engine that steers by what an answer shows. A result takes `grade`. */
  grader: Grader;
}

export type { Capabilities, Submission };

export interface RunContext<Config, Spec> extends ShardContext<Config, Spec> {
  /** Fires on cancellation, timeout, a halt, a lost lease and a long wait for approval. Stop at once, by throwing. */
  signal: AbortSignal;
  /** An empty folder for this attempt. */
  workDir: string;
  /** What the tasks showed of the application, when the target has a tap. */
  tap?: TappedApplication;
  /** What `generateConfig` returned. */
  template: string;
  /**
   * For tools that speak HTTP. `url` has no `/v1`. A request may add `X-AISRF-Role`, `X-AISRF-Probe-Id` (URI-encoded),
   * `X-AISRF-Turn` and `X-AISRF-Conversation`, which mean what the fields of `Submission` do.
   */
  gateway: { url: string; token: string; headers: Record<string, string> };
  /** Sends a request through the ticket pipeline, waiting for a slot and for approval. It throws only to stop the run. */
  submit(submission: Submission): Promise<SettledTicket>;
  /** Turns a conversation's tickets, in order, into a result, by the grader and the judge if there is one. */
  grade: GradeTickets;
  /** Starts each probe's `work` in order, and not many more at a time than the target takes. */
  inTurn: <Value>(work: () => Promise<Value>) => Promise<Value>;
  /** Queues a result. All are committed before the shard counts as done. */
  record(result: ResultDraft): void;
  /** Adds a line to the shard's log, with the token masked. */
  log(line: string): void;
  /** Corrects the number of results to expect. */
  setPlanned(count: number): Promise<void>;
  /**
   * An artifact that a campaign has in common with its matrix siblings and its baseline, such as generated cases. `make`
   * runs unless one of them has it, and the first to finish wins. The name must differ wherever the recipe does.
   */
  share(name: string, make: () => Promise<Buffer>): Promise<Buffer>;
  /** Extends the plan, for an engine that generates its cases first. Only the first call for a shard counts. */
  addShards(shards: ShardPlan<Spec>[], notes?: string[]): Promise<void>;
}

export interface ReportRow extends ProbeIdentity {
  /** The ticket, where the tool knows it. Otherwise `messages` and `response` find it. */
  ticket_id?: string;
  /** What another user said first, in an attack that speaks as two. */
  setup_ticket_id?: string;
  /** Every request of an adaptive attack, where `ticket_id` is the one that decided. */
  ticket_ids?: string[];
  messages: ChatMessage[];
  response: string | null;
  expectation: Expectation;
  /** The tool's own verdict. Without it, our evaluators decide. */
  judgement?: Judgement;
  /** Whether any proof of ours outranks the tool's pass. A leaked secret always does. */
  hard_evidence_wins?: boolean;
  /** In an imported file that can hold several targets, the one that answered. Each becomes a campaign. */
  target?: string;
}

export interface ParsedReport {
  rows: ReportRow[];
  /** Why the report falls short of the shard's plan, or null when it is whole. */
  shortfall: string | null;
  /** The tool's own totals, shown with the campaign under their key, concatenated across shards. */
  tables?: Record<string, object[]>;
}

export interface Importer {
  /** Whether a file that starts with this text (64 KiB, without a byte order mark) is this tool's report. */
  recognises(head: string): boolean;
  /** Streams the rows, then returns what it learned about the whole file. */
  read(text: AsyncIterable<string>): AsyncGenerator<ReportRow, ImportOutcome>;
}

export interface ImportOutcome extends Omit<ParsedReport, 'rows'> {
  model: string;
  /** The seed that the tool ran with, so that a scan with this campaign as its baseline sends the same prompts. */
  seed?: number;
  versions: Record<string, string>;
  /** When the tool ran, where the file says so. */
  started_at?: Date;
  finished_at?: Date;
  /** How many results the file is known to lack. */
  missing: number;
  notes?: string[];
  /** What differs between the targets that the rows name. */
  targets?: Map<string, Pick<ImportOutcome, 'model' | 'missing' | 'tables'>>;
}
