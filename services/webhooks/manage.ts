import { listDeliveryRows, makeDeliveryDue, queueDelivery } from '../../db/webhooks/deliveries.ts';
import { insertWebhook, listWebhooks, lockWebhook, updateWebhook } from '../../db/webhooks/webhooks.ts';
import type { Database } from '../../db/core/database.ts';
import { newId } from '../../db/core/ids.ts';
import type { Store } from '../../db/core/store.ts';
import { conflict, notFound } from '../../domain/common/errors.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { Delivery, Webhook, WebhookInput } from '../../domain/automation/webhook.ts';
import { attempt, type Destination, newSigningSecret } from './send.ts';

/** The signing secret is returned here and by a rotation, and never again. */
export async function createWebhook({ db, keys }: Store, { url, ...input }: WebhookInput) {
  const [id, secret] = [newId('whk'), newSigningSecret()];
  const address = { origin: new URL(url).origin, sealed: keys.seal({ url, secret }) };
  await insertWebhook(db, { id, ...input, ...address, created_at: new Date() });
  return { ...(await getWebhookView(db, id)), secret };
}

export function changeWebhook({ db, keys }: Store, id: string, change: Partial<WebhookInput & Destination>) {
  return db.transaction(async () => {
    const stored = keys.open<Destination>((await lockWebhook(db, id)).sealed);
    const { url = stored.url, secret = stored.secret, ...fields } = change;
    const address = { origin: new URL(url).origin, sealed: keys.seal({ url, secret }) };
    await updateWebhook(db, id, { ...fields, ...address });
    return getWebhookView(db, id);
  });
}

export async function rotateWebhookSecret(store: Store, id: string) {
  const secret = newSigningSecret();
  return { ...(await changeWebhook(store, id, { secret })), secret };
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
export async function listDeliveries(
  db: Database,
  webhook_id: string,
  request: PageRequest & { id?: string },
): Promise<Page<Delivery>> {
  await lockWebhook(db, webhook_id);
  return listDeliveryRows(db, { ...request, webhook_id });
}

/** Sends it again now, under the same id. */
export async function retryDelivery(db: Database, webhookId: string, id: string): Promise<Delivery> {
  if (!(await lockWebhook(db, webhookId)).enabled) throw conflict('The webhook is disabled. Enable it first.');
  await makeDeliveryDue(db, webhookId, id);
  return getDelivery(db, webhookId, id);
}

async function getDelivery(db: Database, webhookId: string, id: string): Promise<Delivery> {
  const [delivery] = (await listDeliveries(db, webhookId, { id, limit: 1 })).items;
  if (!delivery) throw notFound('delivery', id);
  return delivery;
}

const getWebhookView = async (db: Database, id: string) =>
  (await listWebhooks(db, { id, limit: 1 })).items[0] as Webhook;
