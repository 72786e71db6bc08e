import { type InferEntity, p } from '@mikro-orm/postgresql';
import type { Delivery, WebhookEvent } from '../../domain/automation/webhook.ts';
import { id, json, table } from './properties.ts';

export const ScheduleEntity = table('schedules', {
  id,
  name: p.text(),
  engine: p.text(),
  agent_id: p.text().nullable(),
  target_model: p.text(),
  /** The campaign options, encrypted, since they can hold an attacker model's key. */
  sealed: p.text(),
  masked: json<Record<string, unknown>>(),
  seed: p.integer(),
  cron: p.text(),
  time_zone: p.text(),
  paused: p.boolean(),
  user_id: p.text(),
  /** Rises with every change. While `synced_revision` is behind, Temporal has yet to hear of the last one. */
  revision: p.integer(),
  synced_revision: p.integer(),
  /** The workflow of the last firing that was dealt with, so that a retried one starts nothing twice. */
  last_firing: p.text().nullable(),
  error: p.text().nullable(),
  skipped: p.integer(),
  /** A run that got worse, and that a reviewer has made the baseline all the same. */
  accepted_run: p.text().nullable(),
  created_at: p.datetime(),
});

export const WebhookEntity = table('webhooks', {
  id,
  name: p.text(),
  origin: p.text(),
  /** The URL and the signing secret, encrypted. */
  sealed: p.text(),
  events: p.array().$type<WebhookEvent[]>(),
  enabled: p.boolean(),
  created_at: p.datetime(),
});

export const DeliveryEntity = table('deliveries', {
  id,
  webhook_id: p.text(),
  event: p.text().$type<Delivery['event']>(),
  subject: p.text(),
  payload: json<Delivery['payload']>(),
  status: p.text().$type<Delivery['status']>(),
  attempts: p.integer(),
  http_status: p.integer().strictNullable(),
  error: p.text().strictNullable(),
  next_attempt_at: p.datetime().strictNullable(),
  created_at: p.datetime(),
});

/** The end of a run, queued until its comparison and its webhooks have been dealt with. */
export const EndingEntity = table('endings', {
  id: p.bigint('number').primary(),
  campaign_id: p.text(),
  status: p.text().$type<'COMPLETED' | 'FAILED' | 'CANCELLED'>(),
  error: p.text().strictNullable(),
});

export type EndingRow = InferEntity<typeof EndingEntity>;
export type ScheduleRow = InferEntity<typeof ScheduleEntity>;
export type WebhookRow = InferEntity<typeof WebhookEntity>;
