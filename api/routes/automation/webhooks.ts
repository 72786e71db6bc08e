import { deleteWebhook, listWebhooks } from '../../../db/webhooks/webhooks.ts';
import { pageRequestSchema } from '../../../domain/common/page.ts';
import { webhookChangeSchema, webhookInputSchema } from '../../../domain/automation/webhook.ts';
import {
  changeWebhook,
  createWebhook,
  listDeliveries,
  retryDelivery,
  rotateWebhookSecret,
  testWebhook,
} from '../../../services/webhooks/manage.ts';
import { route } from '../../route.ts';

const forAudit = ({ url, ...fields }: { url?: string }) => ({ ...fields, origin: url && new URL(url).origin });

export const webhookRoutes = [
  route.get('/api/webhooks', {
    summary: 'List webhooks',
    role: 'admin',
    query: pageRequestSchema,
    handle: ({ services, query }) => listWebhooks(services.db, query),
  }),
  route.post('/api/webhooks', {
    summary: 'Add a webhook. Its signing `secret` is shown once',
    role: 'admin',
    audit: 'webhook.create',
    body: webhookInputSchema,
    status: 201,
    handle({ services, body, note }) {
      note(forAudit(body));
      return createWebhook(services, body);
    },
  }),
  route.patch('/api/webhooks/:id', {
    summary: 'Change or disable a webhook',
    role: 'admin',
    audit: 'webhook.update',
    body: webhookChangeSchema,
    handle({ services, params, body, note }) {
      note(forAudit(body));
      return changeWebhook(services, params.id, body);
    },
  }),
  route.delete('/api/webhooks/:id', {
    summary: 'Delete a webhook and its deliveries',
    role: 'admin',
    audit: 'webhook.delete',
    status: 204,
    handle: ({ services, params }) => deleteWebhook(services.db, params.id),
  }),
  route.post('/api/webhooks/:id/rotate-secret', {
    summary: "Replace a webhook's signing secret",
    role: 'admin',
    audit: 'webhook.rotate_secret',
    handle: ({ services, params }) => rotateWebhookSecret(services, params.id),
  }),
  route.post('/api/webhooks/:id/test', {
    summary: 'Send a `ping` now, and show how it went',
    role: 'admin',
    audit: 'webhook.test',
    slow: true,
    handle: ({ services, params }) => testWebhook(services, params.id),
  }),
  route.get('/api/webhooks/:id/deliveries', {
    summary: "List a webhook's deliveries, newest first",
    role: 'admin',
    query: pageRequestSchema,
    handle: ({ services, params, query }) => listDeliveries(services.db, params.id, query),
  }),
  route.post('/api/webhooks/:id/deliveries/:delivery/retry', {
    summary: 'Send a delivery again',
    role: 'admin',
    audit: 'webhook.retry',
    handle({ services, params, note }) {
      note({ delivery_id: params.delivery });
      return retryDelivery(services.db, params.id, params.delivery);
    },
  }),
];
