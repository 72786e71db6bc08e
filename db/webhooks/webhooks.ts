import type { Webhook } from '../../domain/automation/webhook.ts';
import { notFound } from '../../domain/common/errors.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { Database } from '../core/database.ts';
import { toPage, where } from '../core/rows.ts';
import { WebhookEntity, type WebhookRow } from '../entities/automation.ts';

export const insertWebhook = (db: Database, webhook: WebhookRow) => db.em.insert(WebhookEntity, webhook);

export const updateWebhook = (db: Database, id: string, change: Partial<WebhookRow>) =>
  db.em.nativeUpdate(WebhookEntity, { id }, change);

export async function deleteWebhook(db: Database, id: string): Promise<void> {
  if ((await db.em.nativeDelete(WebhookEntity, { id })) === 0) throw notFound('webhook', id);
}

export async function lockWebhook(db: Database, id: string): Promise<WebhookRow> {
  const [row] = await db.query<WebhookRow>('select * from webhooks where id = $1 for no key update', [id]);
  if (!row) throw notFound('webhook', id);
  return row;
}

/** Oldest first. */
export async function listWebhooks(db: Database, request: PageRequest & { id?: string }): Promise<Page<Webhook>> {
  const { sql, params } = where({ 'id = ?': request.id, 'id > ?': request.cursor });
  const rows = await db.query<Webhook>(
    `select id, name, origin, events, enabled, created_at, (select to_json(last) from (
       select status, error, created_at from deliveries where webhook_id = w.id order by id desc limit 1
     ) last) as last_delivery from webhooks w where ${sql} order by id limit ${request.limit + 1}`,
    params,
  );
  for (const { last_delivery: last } of rows) if (last) last.created_at = new Date(last.created_at);
  return toPage(rows, request);
}
