import type { Database } from '../../db/core/database.ts';
import { newId } from '../../db/core/ids.ts';
import { type Notice, toPayload } from '../../domain/automation/webhook.ts';

/**
 * Queues a notice for each webhook that wants it, unless that webhook had the same one within `quietSeconds`. Call it
 * in the transaction that makes the notice true.
 */
export async function queueNotice(db: Database, notice: Notice, quietSeconds = 0): Promise<void> {
  const webhooks = await db.query<{ id: string }>(
    `select id from webhooks w where enabled and $1 = any(events) and ($3 = 0 or not exists (
       select from deliveries
       where webhook_id = w.id and event = $1 and subject = $2 and created_at > now() - make_interval(secs => $3)
     )) for key share`,
    [notice.event, notice.subject, quietSeconds],
  );
  for (const { id } of webhooks) await queueDelivery(db, id, notice);
}

export async function queueDelivery(db: Database, webhookId: string, notice: Notice, dueAt: Date | null = new Date()) {
  const id = newId('msg');
  await db.query(
    'insert into deliveries (id, webhook_id, event, subject, payload, next_attempt_at) values ($1, $2, $3, $4, $5, $6)',
    [id, webhookId, notice.event, notice.subject, JSON.stringify(toPayload(notice, new Date())), dueAt],
  );
  return id;
}
