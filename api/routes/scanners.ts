import {
  budgetSchema,
  campaignInputSchema,
  matrixInputSchema,
  targetCorrectionSchema,
} from '../../domain/campaigns/campaign.ts';
import { slicePage, slicingSchema } from '../../domain/common/page.ts';
import { createCampaign, createMatrix, planMatrix } from '../../services/campaigns/create.ts';
import {
  cancelCampaign,
  cancelGroup,
  resumeCampaign,
  startCampaign,
  startGroup,
} from '../../services/campaigns/lifecycle.ts';
import { campaignOptionsSchema, planCampaign } from '../../services/campaigns/plan.ts';
import { previewPlan } from '../../services/campaigns/estimate.ts';
import { compareMatrix, getCampaign, groupCampaigns } from '../../services/campaigns/read.ts';
import { readEngineCatalogue, engineNamed, listEngines } from '../../services/settings/engines.ts';
import { toJsonSchema } from '../openapi.ts';
import { route } from '../route.ts';

const campaignAction = (verb: string, summary: string, act: typeof startCampaign) =>
  route.post(`/api/scanners/campaigns/:id/${verb}`, {
    summary,
    role: 'reviewer',
    audit: `campaign.${verb}`,
    handle: ({ services, params: { id } }) => act(services, id).then(() => getCampaign(services, id)),
  });

const groupAction = (verb: string, summary: string, act: typeof startGroup) =>
  route.post(`/api/scanners/groups/:id/${verb}`, {
    summary,
    role: 'reviewer',
    audit: `group.${verb}`,
    async handle({ services, params: { id } }) {
      await act(services, id);
      return { group_id: id, campaigns: await groupCampaigns(services, id) };
    },
  });

export const scannerRoutes = [
  route.get('/api/scanners', {
    summary: 'List the engines',
    role: 'viewer',
    handle: async ({ services }) => ({ engines: await listEngines(services) }),
  }),
  route.get('/api/scanners/groups/:id', {
    summary: "Compare a matrix's campaigns",
    role: 'viewer',
    handle: ({ services, params }) => compareMatrix(services, params.id),
  }),
  groupAction('start', "Start a matrix's campaigns", startGroup),
  groupAction('cancel', "Cancel a matrix's campaigns", cancelGroup),
  route.get('/api/scanners/:engine/probes', {
    summary: "An engine's catalogue",
    role: 'viewer',
    query: slicingSchema,
    handle: async ({ services, params, query }) => slicePage(await readEngineCatalogue(services, params.engine), query),
  }),
  route.get('/api/scanners/:engine/options', {
    summary: "The JSON Schema of an engine's `options`",
    role: 'viewer',
    handle: ({ params }) => toJsonSchema(campaignOptionsSchema(engineNamed(params.engine))),
  }),
  route.post('/api/scanners/:engine/plan', {
    summary: 'Show what a campaign would run, and create nothing',
    role: 'reviewer',
    body: campaignInputSchema.partial({ name: true }),
    handle: async ({ services, principal, params, body }) =>
      previewPlan(services.db, await planCampaign(services, principal, params.engine, body)),
  }),
  route.post('/api/scanners/:engine/campaigns', {
    summary: 'Create a campaign',
    role: 'reviewer',
    audit: 'campaign.create',
    slow: true,
    body: campaignInputSchema,
    status: 201,
    async handle({ services, principal, params: { engine }, body, note, commit }) {
      const { name, auto_start, agent_id } = body;
      const planned = await planCampaign(services, principal, engine, body);
      note({ name, engine, agent_id, auto_start });
      return commit(() => createCampaign(services, planned, { name, auto_start, created_by: principal.name }));
    },
  }),
  route.post('/api/scanners/:engine/matrix', {
    summary: 'Create one campaign for each target, with the same probes and seed',
    role: 'reviewer',
    audit: 'group.create',
    slow: true,
    body: matrixInputSchema,
    status: 201,
    async handle({ services, principal, params: { engine }, body, note, commit }) {
      const plans = await planMatrix(services, principal, engine, body);
      note({ name: body.name, engine, targets: body.targets, auto_start: body.auto_start });
      return commit(() => createMatrix(services, plans, { ...body, created_by: principal.name }));
    },
  }),
  campaignAction('start', 'Start a campaign', startCampaign),
  campaignAction('cancel', 'Cancel a campaign. Its traffic stops before the reply', cancelCampaign),
  route.post('/api/scanners/campaigns/:id/resume', {
    summary:
      "Continue a failed or cancelled campaign, or retry a completed one's errors. `budget` replaces its budget, and `agent_id` or `target_model` corrects a target that has not answered",
    role: 'reviewer',
    audit: 'campaign.resume',
    body: targetCorrectionSchema.extend({ budget: budgetSchema.optional() }),
    async handle({ services, params: { id }, body, note }) {
      const { budget, ...correction } = body;
      note(body);
      await resumeCampaign(services, id, budget, correction);
      return getCampaign(services, id);
    },
  }),
];
