import { z } from 'zod';
import { listArtifacts, readArtifact } from '../../db/campaigns/artifacts.ts';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { logLines } from '../../db/campaigns/events.ts';
import { listShards } from '../../db/campaigns/shards.ts';
import { CAMPAIGN_STATUSES } from '../../domain/campaigns/campaign.ts';
import { notFound } from '../../domain/common/errors.ts';
import { label, listOf } from '../../domain/common/fields.ts';
import { pageRequestSchema, slicePage, slicingSchema } from '../../domain/common/page.ts';
import type { Database } from '../../db/core/database.ts';
import { deleteCampaign } from '../../services/campaigns/lifecycle.ts';
import { getCampaign, listCampaigns, readSummary } from '../../services/campaigns/read.ts';
import { route } from '../route.ts';

const shortList = (name: string, summary: string, read: (db: Database, id: string) => Promise<object[]>) =>
  route.get(`/api/redteam/campaigns/:id/${name}`, {
    summary,
    role: 'viewer',
    query: slicingSchema,
    async handle({ services: { db }, params: { id }, query }) {
      await getCampaignRow(db, id);
      return slicePage(await read(db, id), query);
    },
  });

export const campaignQuerySchema = pageRequestSchema.extend({
  status: listOf(z.enum(CAMPAIGN_STATUSES)).optional(),
  engine: label().optional(),
  agent_id: label().optional(),
  schedule_id: label().optional(),
});

export const campaignRoutes = [
  route.get('/api/redteam/campaigns', {
    summary: 'List campaigns, newest first',
    role: 'viewer',
    query: campaignQuerySchema.extend({
      group_id: label().optional(),
      retest_of: label().optional().describe("A campaign's retests, which the list leaves out otherwise."),
    }),
    handle: ({ services, query }) => listCampaigns(services, query),
  }),
  route.get('/api/redteam/campaigns/:id', {
    summary: 'Read a campaign',
    role: 'viewer',
    handle: ({ services, params }) => getCampaign(services, params.id),
  }),
  route.delete('/api/redteam/campaigns/:id', {
    summary: 'Delete a campaign, with its tickets, results and artifacts',
    role: 'admin',
    audit: 'campaign.delete',
    status: 204,
    handle: ({ services, params }) => deleteCampaign(services, params.id),
  }),
  route.get('/api/redteam/campaigns/:id/summary', {
    summary: 'Counts, rates, coverage, usage, risk and compliance',
    role: 'viewer',
    handle: async ({ services, params }) => readSummary(services, await getCampaign(services, params.id)),
  }),
  shortList('shards', "A campaign's shards and how each stands", listShards),
  shortList('log', "The first 400 lines of the engine's log", logLines),
  shortList('artifacts', "A campaign's configs, raw reports and whole logs", listArtifacts),
  route.get('/api/redteam/campaigns/:id/artifacts/:shard/:name', {
    summary: 'Download an artifact',
    role: 'viewer',
    async handle({ services, params: { id, shard, name }, response }) {
      const content =
        /^-?\d{1,9}$/.test(shard) && (await readArtifact(services.db, { campaign_id: id, shard: Number(shard), name }));
      if (!content) throw notFound('artifact', `${shard}/${name}`);
      response.attachment(name).type('application/octet-stream').send(content);
    },
  }),
];
