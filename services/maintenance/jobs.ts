import { closeAbandonedTickets, expireOverdueTickets } from '../../db/tickets/decisions.ts';
import { expireIdempotencyKeys } from '../../db/idempotency.ts';
import { deliverRequests, reviveWorkflows } from '../campaigns/delivery.ts';
import { reopenExpiredFindings } from '../findings/notices.ts';
import type { MaintenanceJob } from './reconciler.ts';
import { applyRetention } from './retention.ts';
import { repairSchedules, syncSchedules } from '../schedules/temporal.ts';
import { announceEndings, announceReviews } from '../webhooks/notices.ts';
import { sendDueDeliveries } from '../webhooks/send.ts';

export const MAINTENANCE_JOBS: readonly MaintenanceJob[] = [
  { name: 'deliver requests to Temporal', run: deliverRequests },
  { name: 'check on workflows', everyMs: 5000, run: reviveWorkflows },
  { name: 'expire tickets', everyMs: 1000, run: ({ db }) => expireOverdueTickets(db) },
  { name: 'close abandoned tickets', everyMs: 600_000, run: ({ db }) => closeAbandonedTickets(db) },
  { name: 'deliver schedules to Temporal', run: syncSchedules },
  { name: 'check on schedules', everyMs: 30_000, run: repairSchedules },
  { name: 'announce ended campaigns', run: announceEndings },
  { name: 'announce held tickets', everyMs: 5000, run: announceReviews },
  { name: 'reopen expired findings', everyMs: 60_000, run: reopenExpiredFindings },
  { name: 'send webhooks', everyMs: 1000, run: sendDueDeliveries },
  { name: 'expire idempotency keys', everyMs: 600_000, run: ({ db }) => expireIdempotencyKeys(db) },
  { name: 'apply retention', everyMs: 600_000, run: applyRetention },
];
