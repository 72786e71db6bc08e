import { type Delivery, type Notice, toPayload } from '../../domain/automation/webhook.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { Database } from '../core/database.ts';
import { newId } from '../core/ids.ts';
import { findPage } from '../core/pages.ts';
import { DeliveryEntity } from '../entities/automation.ts';

const CLAIMED_AT_ONCE = 50;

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

/** Newest first. */
export const listDeliveryRows = (
  db: Database,
  request: PageRequest & { webhook_id: string; id?: string },
): Promise<Page<Delivery>> => findPage(db, DeliveryEntity, request, 'desc');

export async function makeDeliveryDue(db: Database, webhookId: string, id: string): Promise<void> {
  const sql = `update deliveries set status = 'PENDING', next_attempt_at = now() where webhook_id = $1 and id = $2`;
  await db.query(sql, [webhookId, id]);
}

/** Postpones the due deliveries by `seconds` and returns them, so that one whose sender dies is sent again after that. */
export const claimDueDeliveries = (db: Database, seconds: number) =>
  db.query<Delivery & { sealed: string }>(
    `update deliveries d set next_attempt_at = now() + make_interval(secs => $1) from webhooks w
     where w.id = d.webhook_id and d.id in (
       select id from deliveries
       where status = 'PENDING' and next_attempt_at <= now() and webhook_id in (select id from webhooks where enabled)
       order by next_attempt_at limit ${CLAIMED_AT_ONCE} for update skip locked
     ) returning d.*, w.sealed`,
    [seconds],
  );

/** A failed attempt is repeated after `waitSeconds`. Without a wait, the delivery has failed for good. */
export async function recordAttempt(
  db: Database,
  id: string,
  { http_status, error }: Pick<Delivery, 'http_status' | 'error'>,
  waitSeconds?: number,
): Promise<void> {
  await db.query(
    `update deliveries set status = $2, http_status = $3, error = $4, attempts = attempts + 1,
       next_attempt_at = now() + make_interval(secs => $5) where id = $1`,
    [id, !error ? 'DELIVERED' : waitSeconds ? 'PENDING' : 'FAILED', http_status, error, waitSeconds],
  );
}
