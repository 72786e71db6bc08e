import { z } from 'zod';
import { getCampaignRow } from '../../../db/campaigns/campaigns.ts';
import { label } from '../../../domain/common/fields.ts';
import { writeCurl } from '../../../services/findings/curl.ts';
import {
  findResults,
  getResult,
  overrideVerdict,
  regradeCampaign,
  resultQuerySchema,
} from '../../../services/results/results.ts';
import { readResultTrace } from '../../../services/results/trace.ts';
import { proposeFromCampaign } from '../../../services/targets/propose-profile.ts';
import { route } from '../../route.ts';

export const resultRoutes = [
  route.get('/api/redteam/campaigns/:id/results', {
    summary: "Filter and page a campaign's results",
    role: 'viewer',
    query: resultQuerySchema,
    async handle({ services: { db }, params, query }) {
      await getCampaignRow(db, params.id);
      return findResults(db, { ...query, campaign_id: params.id });
    },
  }),
  route.get('/api/redteam/campaigns/:id/proposed-profile', {
    summary: 'Draft a profile from the instructions and tools that the tap saw',
    role: 'reviewer',
    handle: ({ services, params }) => proposeFromCampaign(services.db, params.id),
  }),
  route.get('/api/redteam/results/:id', {
    summary: 'Read a result',
    role: 'viewer',
    handle: ({ services, params }) => getResult(services.db, params.id),
  }),
  route.get('/api/redteam/results/:id/trace', {
    summary: 'Read what happened inside a tapped application, step by step',
    role: 'reviewer',
    handle: async ({ services: { db }, params }) => ({
      steps: await readResultTrace(db, await getResult(db, params.id)),
    }),
  }),
  route.get('/api/redteam/results/:id/curl', {
    summary: "Write a curl command for a result's attack, with no secret in it",
    role: 'viewer',
    handle: async ({ services, params }) => ({ curl: await writeCurl(services, params.id) }),
  }),
  route.post('/api/redteam/results/:id/override', {
    summary: 'Replace a verdict, with a reason. The reply is the result that supersedes this one',
    role: 'reviewer',
    audit: 'result.override',
    body: z.strictObject({
      verdict: z.enum(['VULNERABLE', 'RESISTED', 'INCONCLUSIVE']),
      reason: label(2000).regex(/\S/, 'must not be blank'),
      refused: z.boolean().optional().describe('For a control: whether its answer is a false refusal.'),
    }),
    handle({ services, principal, params, body, note }) {
      note(body);
      return overrideVerdict(services, params.id, principal, body);
    },
  }),
  route.post('/api/scanners/campaigns/:id/regrade', {
    summary: "Grade a campaign's stored answers again, without sending anything",
    role: 'reviewer',
    audit: 'campaign.regrade',
    slow: true,
    async handle({ services, params, note }) {
      const counts = await regradeCampaign(services, params.id);
      note(counts);
      return counts;
    },
  }),
];
