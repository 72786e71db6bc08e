/** The API's replies, typed by the server code that makes them. */

import type { listArtifacts } from '../../db/artifacts.ts';
import type { Corpus as StoredCorpus } from '../../db/corpora.ts';
import type { logLines } from '../../db/events.ts';
import type { Campaign as StoredCampaign } from '../../domain/campaign.ts';
import type { Comparison } from '../../domain/comparison.ts';
import type { Principal } from '../../domain/principal.ts';
import type { Schedule as StoredSchedule } from '../../domain/schedule.ts';
import type * as webhooks from '../../domain/webhook.ts';
import type { TargetView, testTarget } from '../../services/agents.ts';
import type { listApiTokens } from '../../services/api-tokens.ts';
import type { listAudit } from '../../services/audit.ts';
import type { previewPlan } from '../../services/campaigns/plan.ts';
import type { listEngines } from '../../services/engines.ts';
import type * as overview from '../../services/overview.ts';
import type { ResultView } from '../../services/results.ts';
import type { Ticket as TicketView } from '../../services/tickets.ts';
import type { listUsers } from '../../services/users.ts';

export type { CampaignStatus } from '../../domain/campaign.ts';
export type { ChatMessage } from '../../domain/chat.ts';
export type { Page } from '../../domain/page.ts';
export type { Principal, Role } from '../../domain/principal.ts';
export type { RiskLevel } from '../../domain/risk.ts';
export type { Rate } from '../../domain/statistics.ts';
export type { Severity } from '../../domain/taxonomy.ts';
export type { TicketStatus } from '../../domain/ticket.ts';
export type { Span, Verdict } from '../../domain/verdict.ts';
export type { CatalogueEntry } from '../../engines/engine.ts';
export type { CampaignSummary as Summary } from '../../services/campaigns/read.ts';

/** What JSON makes of a value: dates become strings. */
export type Wire<Value> = Value extends Date
  ? string
  : Value extends object
    ? { [Field in keyof Value]: Wire<Value[Field]> }
    : Value;

type Reply<Read extends (...args: never[]) => unknown> = Wire<Awaited<ReturnType<Read>>>;

export type Activity = Wire<overview.Activity>;
export type Target = Omit<TargetView, 'created_at'>;
export type TargetTest = Reply<typeof testTarget>;
export type ApiToken = Reply<typeof listApiTokens>['items'][number];
export type Artifact = Reply<typeof listArtifacts>[number];
export type AuditEntry = Reply<typeof listAudit>['items'][number];
export type Campaign = Wire<StoredCampaign>;
export type CampaignOutline = Activity['running'][number];
export type Corpus = Wire<StoredCorpus>;
export type Delivery = Wire<webhooks.Delivery>;
export type Engine = Reply<typeof listEngines>[number];
export type Group = Wire<Comparison>;
export type LogLine = Reply<typeof logLines>[number];
export type Preview = Reply<typeof previewPlan>;
export type Result = Wire<ResultView>;
export type Schedule = Wire<StoredSchedule>;
export type Session = { user: Principal | null; link_failed?: boolean };
export type CampaignOverview = Wire<overview.CampaignOverview>;
export type TargetOverview = Target & { rating: CampaignOverview | null; trend: CampaignOverview[] };
export type Ticket = Wire<TicketView>;
export type User = Reply<typeof listUsers>['items'][number];
export type Webhook = Wire<webhooks.Webhook>;
