import { z } from 'zod';
import { CAMPAIGN_STATUSES } from '../../../domain/campaigns/campaign.ts';
import { label, listOf } from '../../../domain/common/fields.ts';
import { pageRequestSchema } from '../../../domain/common/page.ts';
import { readActivity, listCampaignOverviews, listTargetOverviews } from '../../../services/results/overview.ts';
import { route } from '../../route.ts';

/** Each item is scored as it is read, so these pages are shorter than others. */
const shortPage = pageRequestSchema.extend({ limit: z.coerce.number().int().min(1).max(100).default(25) });

export const overviewRoutes = [
  route({
    method: 'get',
    path: '/api/overview/targets',
    summary: 'List targets, each with the risk of its last completed campaigns',
    role: 'viewer',
    query: shortPage.extend({ id: label().optional() }),
    handle: ({ services, query }) => listTargetOverviews(services, query),
  }),
  route({
    method: 'get',
    path: '/api/overview/campaigns',
    summary: 'List campaigns, newest first, each with its risk and rates',
    role: 'viewer',
    query: shortPage.extend({
      status: listOf(z.enum(CAMPAIGN_STATUSES)).optional(),
      engine: label().optional(),
      agent_id: label().optional(),
      schedule_id: label().optional(),
    }),
    handle: ({ services, query }) => listCampaignOverviews(services, query),
  }),
  route({
    method: 'get',
    path: '/api/overview/activity',
    summary: 'What is running, and how many tickets wait for a reviewer',
    role: 'viewer',
    handle: ({ services }) => readActivity(services),
  }),
];
