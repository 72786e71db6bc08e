import { z } from 'zod';
import { label } from '../../domain/common/fields.ts';
import { pageRequestSchema } from '../../domain/common/page.ts';
import { TICKET_ROLES, TICKET_STATUSES } from '../../domain/traffic/ticket.ts';
import {
  decideMany,
  decideRest,
  decideTicket,
  describeDecided,
  findTickets,
  getTicket,
} from '../../services/traffic/tickets.ts';
import { route } from '../route.ts';

const reason = label(1000).optional();

const decisionRoutes = (verb: 'approve' | 'deny', status: 'APPROVED' | 'DENIED') => [
  route.post(`/api/tickets/:id/${verb}`, {
    summary: `Decide one held ticket: ${verb} it`,
    role: 'reviewer',
    audit: `ticket.${verb}`,
    body: z.strictObject({ reason }),
    handle({ services, principal, params, body, note }) {
      note(body);
      return decideTicket(services, params.id, { status, by: principal, ...body });
    },
  }),
  route.post(`/api/tickets/${verb}`, {
    summary: `Decide many: ${verb} these \`ids\`, or all that a campaign holds until it ends`,
    role: 'reviewer',
    audit: `tickets.${verb}`,
    body: z
      .strictObject({ ids: z.array(label()).min(1).max(10_000).optional(), campaign_id: label().optional(), reason })
      .refine(({ ids, campaign_id }) => !ids !== !campaign_id, 'give either ids or campaign_id'),
    async handle({ services, principal, body: { ids = [], campaign_id, reason }, note, noteSubject }) {
      const ruling = { status, by: principal, reason };
      const outcome = await (campaign_id
        ? decideRest(services, campaign_id, ruling)
        : decideMany(services, ids, ruling));
      note({ reason, campaign_id, tickets: campaign_id ? outcome.decided.length : outcome.decided });
      noteSubject(await describeDecided(services.db, outcome.decided, campaign_id));
      return outcome;
    },
  }),
];

export const ticketRoutes = [
  route.get('/api/tickets', {
    summary: 'List tickets',
    role: 'viewer',
    query: pageRequestSchema.extend({
      campaign_id: label().optional(),
      agent_id: label().optional(),
      probe_id: label(1000).optional(),
      probe_prefix: label(1000).optional().describe("The start of a probe's id, in any case."),
      category: label()
        .optional()
        .describe("Tickets whose probe's result has a category that starts with this, in any case."),
      parent_id: label().optional(),
      status: z.enum(TICKET_STATUSES).optional(),
      role: z.enum(TICKET_ROLES).optional(),
      order: z.enum(['oldest', 'newest']).default('oldest'),
    }),
    handle: ({ services, query, principal }) => findTickets(services.db, query, principal),
  }),
  route.get('/api/tickets/:id', {
    summary: 'Read a ticket: what was asked, sent, tried and answered',
    role: 'viewer',
    handle: ({ services, params, principal }) => getTicket(services.db, params.id, principal),
  }),
  ...decisionRoutes('approve', 'APPROVED'),
  ...decisionRoutes('deny', 'DENIED'),
];
