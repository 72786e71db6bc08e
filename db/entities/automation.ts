import { defineEntity, type InferEntity, p } from '@mikro-orm/postgresql';
import type { WebhookEvent } from '../../domain/automation/webhook.ts';

export const ScheduleEntity = defineEntity({
  name: 'Schedule',
  tableName: 'schedules',
  properties: {
    id: p.text().primary(),
    name: p.text(),
    engine: p.text(),
    agent_id: p.text().nullable(),
    target_model: p.text(),
    /** The campaign options, encrypted, since they can hold an attacker model's key. */
    sealed: p.text(),
    masked: p.json<Record<string, unknown>>().columnType('json'),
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
  },
});

export const WebhookEntity = defineEntity({
  name: 'Webhook',
  tableName: 'webhooks',
  properties: {
    id: p.text().primary(),
    name: p.text(),
    origin: p.text(),
    /** The URL and the signing secret, encrypted. */
    sealed: p.text(),
    events: p.array().$type<WebhookEvent[]>(),
    enabled: p.boolean(),
    created_at: p.datetime(),
  },
});

export type ScheduleRow = InferEntity<typeof ScheduleEntity>;
export type WebhookRow = InferEntity<typeof WebhookEntity>;
