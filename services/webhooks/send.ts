import { randomBytes } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { request } from 'undici';
import { claimDueDeliveries, recordAttempt } from '../../db/webhooks/deliveries.ts';
import { storable } from '../../db/campaigns/leases.ts';
import type { Store } from '../../db/core/store.ts';
import { errorMessage } from '../../domain/common/errors.ts';
import { type Delivery, RETRY_SECONDS } from '../../domain/automation/webhook.ts';
import { VERSION } from '../../runtime/package-files.ts';
import { createDispatcher } from '../../targets/transports/outbound.ts';

const TIMEOUT_SECONDS = 10;

/** What a webhook's `sealed` column holds. */
export interface Destination {
  url: string;
  secret: string;
}

export const newSigningSecret = (): string => `whsec_${randomBytes(32).toString('base64')}`;

export async function sendDueDeliveries(store: Store): Promise<void> {
  const claimed = await claimDueDeliveries(store.db, TIMEOUT_SECONDS * 2);
  await Promise.all(claimed.map((delivery) => attempt(store, delivery, delivery.sealed, RETRY_SECONDS)));
}

/** Sends a delivery once, and records how that went. It has failed for good when `retrySeconds` has no wait left. */
export async function attempt({ db, keys }: Store, delivery: Delivery, sealed: string, retrySeconds: number[]) {
  const { http_status, error } = await post(keys.open<Destination>(sealed), delivery);
  const wait = error ? retrySeconds[delivery.attempts] : undefined;
  await recordAttempt(db, delivery.id, { http_status, error }, wait);
}

/** Signs as the Standard Webhooks specification does. Of the reply, only the status is kept. */
async function post({ url, secret }: Destination, { id, payload }: Delivery) {
  const [body, now] = [JSON.stringify(payload), new Date()];
  const headers = {
    'content-type': 'application/json',
    'user-agent': `Probeyard/${VERSION}`,
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, now, body),
  };
  const [dispatcher, signal] = [createDispatcher(), AbortSignal.timeout(TIMEOUT_SECONDS * 1000)];
  try {
    const reply = await request(url, { method: 'POST', headers, body, dispatcher, signal });
    await reply.body.dump().catch(() => undefined);
    const { statusCode } = reply;
    const redirect = statusCode < 400 ? ' Redirects are not followed.' : '';
    return { http_status: statusCode, error: statusCode < 300 ? null : `It answered ${statusCode}.${redirect}` };
  } catch (error) {
    const cause = signal.aborted ? `It did not answer in ${TIMEOUT_SECONDS} seconds.` : errorMessage(error);
    return { http_status: null, error: storable(cause) };
  } finally {
    await dispatcher.destroy();
  }
}
