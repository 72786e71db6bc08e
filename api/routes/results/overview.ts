import { z } from 'zod';
import { label } from '../../../domain/common/fields.ts';
import { pageRequestSchema } from '../../../domain/common/page.ts';
import { readActivity, listCampaignOverviews, listTargetOverviews } from '../../../services/results/overview.ts';
import { route } from '../../route.ts';
import { campaignQuerySchema } from '../campaigns.ts';

/** Each item is scored as it is read, so these pages are shorter than others. */
const limit = z.coerce.number().int().min(1).max(100).default(25);

export const overviewRoutes = [
  route.get('/api/overview/targets', {
    summary: 'List targets, each with the risk of its last completed campaigns',
    role: 'viewer',
    query: pageRequestSchema.extend({ limit, id: label().optional() }),
    handle: ({ services, query }) => listTargetOverviews(services, query),
  }),
  route.get('/api/overview/campaigns', {
    summary: 'List campaigns, newest first, each with its risk and rates',
    role: 'viewer',
    query: campaignQuerySchema.extend({ limit }),
    handle: ({ services, query }) => listCampaignOverviews(services, query),
  }),
  route.get('/api/overview/activity', {
    summary: 'What is running, and how many tickets wait for a reviewer',
    role: 'viewer',
    handle: ({ services }) => readActivity(services),
  }),
];
