import { WebhookEntity, type WebhookRow } from '../../db/entities/automation.ts';
import type { Database } from '../../db/core/database.ts';
import { newId } from '../../db/core/ids.ts';
import { toPage, where } from '../../db/core/rows.ts';
import type { Store } from '../../db/core/store.ts';
import { conflict, notFound } from '../../domain/common/errors.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { Delivery, Webhook, WebhookInput } from '../../domain/automation/webhook.ts';
import { queueDelivery } from './queue.ts';
import { attempt, type Destination, newSigningSecret } from './send.ts';

type Lookup = PageRequest & { id?: string };

/** Oldest first. */
export async function listWebhooks(db: Database, request: Lookup): Promise<Page<Webhook>> {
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

/** The signing secret is returned here and by a rotation, and never again. */
export async function createWebhook({ db, keys }: Store, { url, ...input }: WebhookInput) {
  const [id, secret] = [newId('whk'), newSigningSecret()];
  const address = { origin: new URL(url).origin, sealed: keys.seal({ url, secret }) };
  await db.em.insert(WebhookEntity, { id, ...input, ...address, created_at: new Date() });
  return { ...(await getWebhookView(db, id)), secret };
}

export function changeWebhook({ db, keys }: Store, id: string, change: Partial<WebhookInput & Destination>) {
  return db.transaction(async () => {
    const stored = keys.open<Destination>((await lockWebhook(db, id)).sealed);
    const { url = stored.url, secret = stored.secret, ...fields } = change;
    const address = { origin: new URL(url).origin, sealed: keys.seal({ url, secret }) };
    await db.em.nativeUpdate(WebhookEntity, { id }, { ...fields, ...address });
    return getWebhookView(db, id);
  });
}

export async function rotateWebhookSecret(store: Store, id: string) {
  const secret = newSigningSecret();
  return { ...(await changeWebhook(store, id, { secret })), secret };
}

export async function deleteWebhook(db: Database, id: string): Promise<void> {
  if ((await db.em.nativeDelete(WebhookEntity, { id })) === 0) throw notFound('webhook', id);
}

/** Sends a `ping` now, once, whether or not the webhook is enabled. */
export async function testWebhook(store: Store, id: string): Promise<Delivery> {
  const { db } = store;
  const { sealed } = await lockWebhook(db, id);
  const ping = { event: 'ping', subject: id, text: 'This is a test from Probeyard.', data: {} } as const;
  const deliveryId = await queueDelivery(db, id, ping, null);
  await attempt(store, await getDelivery(db, id, deliveryId), sealed, []);
  return getDelivery(db, id, deliveryId);
}

/** Newest first. */
export async function listDeliveries(db: Database, webhookId: string, request: Lookup): Promise<Page<Delivery>> {
  await lockWebhook(db, webhookId);
  const { sql, params } = where({ 'webhook_id = ?': webhookId, 'id = ?': request.id, 'id < ?': request.cursor });
  const page = `select * from deliveries where ${sql} order by id desc limit ${request.limit + 1}`;
  return toPage(await db.query<Delivery>(page, params), request);
}

/** Sends it again now, under the same id. */
export async function retryDelivery(db: Database, webhookId: string, id: string): Promise<Delivery> {
  if (!(await lockWebhook(db, webhookId)).enabled) throw conflict('The webhook is disabled. Enable it first.');
  const sql = `update deliveries set status = 'PENDING', next_attempt_at = now() where webhook_id = $1 and id = $2`;
  await db.query(sql, [webhookId, id]);
  return getDelivery(db, webhookId, id);
}

async function getDelivery(db: Database, webhookId: string, id: string): Promise<Delivery> {
  const [delivery] = (await listDeliveries(db, webhookId, { id, limit: 1 })).items;
  if (!delivery) throw notFound('delivery', id);
  return delivery;
}

async function lockWebhook(db: Database, id: string): Promise<WebhookRow> {
  const [row] = await db.query<WebhookRow>('select * from webhooks where id = $1 for no key update', [id]);
  if (!row) throw notFound('webhook', id);
  return row;
}

const getWebhookView = async (db: Database, id: string) =>
  (await listWebhooks(db, { id, limit: 1 })).items[0] as Webhook;
