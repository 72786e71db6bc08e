/** The API's replies, typed by the server code that makes them. The dashboard takes its types from here alone. */

import type { listArtifacts } from '../../db/campaigns/artifacts.ts';
import type { Corpus as StoredCorpus } from '../../db/probes/corpora.ts';
import type { logLines } from '../../db/campaigns/events.ts';
import type { Campaign as StoredCampaign } from '../../domain/campaigns/campaign.ts';
import type { listScanTokens } from '../../db/access/scan-tokens.ts';
import type { previewProbeFile } from '../../domain/probes/files/preview.ts';
import type { compareMatrix } from '../../services/campaigns/read.ts';
import type { previewRetention } from '../../services/maintenance/retention.ts';
import type { Finding as StoredFinding } from '../../domain/findings/finding.ts';
import type { Replay as StoredReplay } from '../../domain/findings/replay.ts';
import type { Principal } from '../../domain/common/principal.ts';
import type { Schedule as StoredSchedule } from '../../domain/automation/schedule.ts';
import type * as webhooks from '../../domain/automation/webhook.ts';
import type * as discover from '../../services/targets/discover.ts';
import type { TargetView, testTarget } from '../../services/targets/targets.ts';
import type { listApiTokens } from '../../services/access/api-tokens.ts';
import type { listAudit } from '../../db/access/audit.ts';
import type { previewPlan } from '../../services/campaigns/estimate.ts';
import type { listEngines } from '../../services/settings/engines.ts';
import type * as overview from '../../services/results/overview.ts';
import type { ResultView } from '../../services/results/results.ts';
import type { Ticket as TicketView } from '../../services/traffic/tickets.ts';
import type { listUsers } from '../../services/access/users.ts';

export type { SsoRefusal } from '../../domain/access/sso.ts';
export type { CampaignStatus } from '../../domain/campaigns/campaign.ts';
export type { ChatMessage } from '../../domain/common/chat.ts';
export type { Page } from '../../domain/common/page.ts';
export type { Principal, Role } from '../../domain/common/principal.ts';
export type { RiskLevel } from '../../domain/results/risk.ts';
export type { Rate } from '../../domain/common/statistics.ts';
export type { Severity } from '../../domain/common/taxonomy.ts';
export type { TraceStep } from '../../domain/tap/trace.ts';
export type { TicketStatus } from '../../domain/traffic/ticket.ts';
export type { Span, Verdict } from '../../domain/grading/verdict.ts';
export type { CatalogueEntry } from '../../engines/engine.ts';
export type { CampaignSummary as Summary } from '../../services/campaigns/read.ts';
export type { Change, ChangeKind, Diff } from '../../domain/results/diff/diff.ts';
export type { Shift } from '../../domain/results/diff/shifts.ts';
export type { RetestedGate } from '../../services/retests/gate.ts';
export type { JudgeCheck } from '../../services/settings/judge-check.ts';
export type { BulkOutcome } from '../../services/traffic/tickets.ts';

/** What JSON makes of a value: dates become strings. */
export type Wire<Value> = Value extends Date
  ? string
  : Value extends object
    ? { [Field in keyof Value]: Wire<Value[Field]> }
    : Value;

type Reply<Read extends (...args: never[]) => unknown> = Wire<Awaited<ReturnType<Read>>>;

export type Activity = Wire<overview.Activity>;
export type Target = Omit<TargetView, 'created_at'>;
export type Discovery = discover.Discovery;
export type TargetTest = Reply<typeof testTarget>;
export type ApiToken = Reply<typeof listApiTokens>['items'][number];
export type Artifact = Reply<typeof listArtifacts>[number];
export type AuditEntry = Reply<typeof listAudit>['items'][number];
export type Campaign = Wire<StoredCampaign>;
export type CampaignOutline = Activity['running'][number];
export type Corpus = Wire<StoredCorpus>;
export type Delivery = Wire<webhooks.Delivery>;
export type Engine = Reply<typeof listEngines>[number];
export type Finding = Wire<StoredFinding>;
export type FilePreview = Reply<typeof previewProbeFile>;
export type Group = Reply<typeof compareMatrix>;
export type LogLine = Reply<typeof logLines>[number];
export type Preview = Reply<typeof previewPlan>;
export type Replay = Wire<StoredReplay>;
export type Result = Wire<ResultView>;
export type RetentionPreview = Reply<typeof previewRetention>;
export type ScanToken = Reply<typeof listScanTokens>['items'][number];
export type Schedule = Wire<StoredSchedule>;
export type Session = { user: Principal | null; link_failed?: boolean };
export type CampaignOverview = Wire<overview.CampaignOverview>;
export type TargetOverview = Target & { rating: CampaignOverview | null; trend: CampaignOverview[] };
export type Ticket = Wire<TicketView>;
export type User = Reply<typeof listUsers>['items'][number];
export type Webhook = Wire<webhooks.Webhook>;
