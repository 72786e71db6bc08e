import { defineEntity, type InferEntity, p } from '@mikro-orm/postgresql';
import type { Breadth } from '../../domain/results/assurance.ts';
import type { Budget, CampaignStatus } from '../../domain/campaigns/campaign.ts';
import type { Role } from '../../domain/common/principal.ts';
import type { Decision, TicketRole } from '../../domain/traffic/ticket.ts';
import type { TargetConfig } from '../../domain/targets/target.ts';
import { DeliveryEntity, EndingEntity, ScheduleEntity, WebhookEntity } from './automation.ts';

/** Tickets, results, shards and events are written in batches, by the SQL in their own files, and have no entity. */

const id = () => p.text().primary();
const json = <Value>() => p.json<Value>().columnType('json');

export const UserEntity = defineEntity({
  name: 'User',
  tableName: 'users',
  properties: {
    id,
    name: p.text(),
    role: p.text().$type<Role>(),
    password_hash: p.text().nullable(),
    disabled: p.boolean(),
    created_at: p.datetime(),
  },
});

/** `link` signs a browser in once; `local` lets commands on the server's own machine reach it. */
export type TokenKind = 'api' | 'session' | 'link' | 'local';

export const ApiTokenEntity = defineEntity({
  name: 'ApiToken',
  tableName: 'api_tokens',
  properties: {
    id,
    user_id: p.text(),
    name: p.text(),
    kind: p.text().$type<TokenKind>(),
    hash: p.text(),
    /** The API token that a session was opened with. */
    parent_id: p.text().nullable(),
    expires_at: p.datetime().nullable(),
    created_at: p.datetime(),
  },
});

export const RevokedTokenEntity = defineEntity({
  name: 'RevokedToken',
  tableName: 'revoked_tokens',
  properties: { hash: id },
});

export const AuditEntity = defineEntity({
  name: 'AuditEntry',
  tableName: 'audit_entries',
  properties: {
    id,
    actor: p.text(),
    action: p.text(),
    subject: p.text().nullable(),
    details: json<Record<string, unknown>>(),
    created_at: p.datetime(),
  },
});

export const SettingEntity = defineEntity({
  name: 'Setting',
  tableName: 'settings',
  properties: { id, sealed: p.text(), masked: json<object>() },
});

export const TargetEntity = defineEntity({
  name: 'Agent',
  tableName: 'agents',
  properties: {
    id,
    name: p.text(),
    key_hash: p.text().nullable(),
    /** The upstream and the registered canaries, encrypted. */
    sealed: p.text(),
    /** The same without its secrets, which is what is left if the key is lost. */
    masked: json<object>(),
    config: json<TargetConfig>(),
    /** A judge's or attacker's address from settings or options. It is not listed, and has no key. */
    internal: p.boolean(),
    archived: p.boolean(),
    /** Rises with every change, so that a gateway notices that its copy is stale. */
    revision: p.integer(),
    created_at: p.datetime(),
  },
});

export const ScanTokenEntity = defineEntity({
  name: 'ScanToken',
  tableName: 'scan_tokens',
  properties: {
    id,
    agent_id: p.text().nullable(),
    campaign_id: p.text().nullable(),
    purpose: p.text(),
    /** A campaign's token has no secret or expiry of its own: its leases have. */
    hash: p.text().nullable(),
    expires_at: p.datetime().nullable(),
    revoked_at: p.datetime().nullable(),
    created_by: p.text(),
    created_at: p.datetime(),
  },
});

export const GroupEntity = defineEntity({
  name: 'Group',
  tableName: 'groups',
  properties: {
    id,
    name: p.text(),
    stop_on_failure: p.boolean(),
    start_requested: p.boolean(),
    created_at: p.datetime(),
  },
});

/** What is fixed when a campaign is created. */
export interface FrozenPlan {
  options: Record<string, unknown> & { seed: number };
  target: Record<string, unknown>;
  /** The target and model that play the attacker and the judge. */
  helpers: Partial<Record<TicketRole, { agent_id: string; model?: string }>>;
  concurrency: number;
  parallel_shards: number;
  versions: Record<string, string>;
  notes: string[];
  not_applicable: { id: string; reason: string }[];
  breadth?: Breadth;
}

export const CampaignEntity = defineEntity({
  name: 'Campaign',
  tableName: 'campaigns',
  properties: {
    id,
    name: p.text(),
    engine: p.text(),
    status: p.text().$type<CampaignStatus>(),
    group_id: p.text().nullable(),
    agent_id: p.text().nullable(),
    target_model: p.text(),
    plan: json<FrozenPlan>(),
    /** The target's registered canaries, encrypted. */
    sealed: p.text().nullable(),
    budget: p.json<Budget>(),
    imported: p.boolean(),
    baseline_id: p.text().nullable(),
    schedule_id: p.text().nullable(),
    /** The campaign whose attacks this one sends again. */
    retest_of: p.text().nullable(),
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
  },
});

export type UserRow = InferEntity<typeof UserEntity>;
export type ApiTokenRow = InferEntity<typeof ApiTokenEntity>;
export type ScanTokenRow = InferEntity<typeof ScanTokenEntity>;
export type SettingRow = InferEntity<typeof SettingEntity>;
export type TargetRow = InferEntity<typeof TargetEntity>;
export type CampaignRow = InferEntity<typeof CampaignEntity>;

export const ENTITIES = [
  UserEntity,
  ApiTokenEntity,
  RevokedTokenEntity,
  AuditEntity,
  SettingEntity,
  TargetEntity,
  ScanTokenEntity,
  GroupEntity,
  CampaignEntity,
  ScheduleEntity,
  WebhookEntity,
  DeliveryEntity,
  EndingEntity,
];
