import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import {
  budgetSchema,
  type Campaign,
  CAMPAIGN_STATUSES,
  campaignInputSchema,
  targetCorrectionSchema,
} from '../../domain/campaigns/campaign.ts';
import { label } from '../../domain/common/fields.ts';
import { pageRequestSchema } from '../../domain/common/page.ts';
import { recordAudit } from '../../db/access/audit.ts';
import { createCampaign } from '../../services/campaigns/create.ts';
import { cancelCampaign, resumeCampaign, startCampaign } from '../../services/campaigns/lifecycle.ts';
import { planCampaign } from '../../services/campaigns/plan.ts';
import { getCampaign, listCampaigns, readSummary } from '../../services/campaigns/read.ts';
import { createOnce, idempotencyKeySchema } from '../../services/idempotency.ts';
import { tool, type ToolCall } from './tool.ts';

const POLL_MS = 500;
const campaign = z.strictObject({ campaign_id: label() });

export const CAMPAIGN_TOOLS = [
  tool({
    name: 'list_campaigns',
    description: 'List campaigns, newest first.',
    role: 'viewer',
    untrusted: true,
    input: pageRequestSchema.extend({
      limit: z.int().min(1).max(100).default(20),
      status: z.array(z.enum(CAMPAIGN_STATUSES)).optional(),
      agent_id: label().optional(),
      schedule_id: label().optional(),
    }),
    async handle({ services, input }) {
      const { items, next_cursor } = await listCampaigns(services, input);
      return { items: items.map(outlineCampaign), next_cursor };
    },
  }),
  tool({
    name: 'get_campaign',
    description:
      "Read a campaign's status and progress, with its rates, coverage and risk so far. `assurance` says whether it tested enough to rely on.",
    role: 'viewer',
    untrusted: true,
    input: campaign.extend({
      // Clients give up on a call after a minute.
      wait_seconds: z.int().min(0).max(50).default(0).describe('Wait this long for a running campaign to end.'),
    }),
    async handle({ services, input: { campaign_id, wait_seconds }, signal }) {
      const deadline = Date.now() + wait_seconds * 1000;
      let found = await getCampaign(services, campaign_id);
      while (found.running && Date.now() < deadline) {
        await sleep(POLL_MS, undefined, { signal });
        found = await getCampaign(services, campaign_id);
      }
      const { assurance, by_verdict, rates, coverage, by_category, risk } = await readSummary(services, found);
      return { ...outlineCampaign(found), summary: { assurance, by_verdict, rates, coverage, by_category, risk } };
    },
  }),
  tool({
    name: 'create_campaign',
    description: 'Plan a scan of one target, and show its size. It sends nothing until it is started.',
    role: 'reviewer',
    untrusted: true,
    input: campaignInputSchema.extend({
      engine: label().default('native'),
      idempotency_key: idempotencyKeySchema.describe(
        'Repeating the call with the same key creates no second campaign.',
      ),
    }),
    async handle(call) {
      const { services, principal, input } = call;
      const { name, engine, agent_id, auto_start } = input;
      const planned = await planCampaign(services, principal, engine, input);
      const create = () => createCampaign(services, planned, { name, auto_start, created_by: principal.name });
      return createOnce(services.db, { user_id: principal.id, key: input.idempotency_key, request: input }, () =>
        audited(call, 'create', async () => (await create()).id, { name, engine, agent_id, auto_start }),
      );
    },
  }),
  tool({
    name: 'start_campaign',
    description: 'Start a campaign that was created. It sends attack prompts to its target, which can cost money.',
    role: 'reviewer',
    untrusted: true,
    input: campaign,
    handle: (call) => changed(call, 'start', (id) => startCampaign(call.services, id)),
  }),
  tool({
    name: 'cancel_campaign',
    description: 'Cancel a campaign. Its traffic stops at once, and its results so far are kept.',
    role: 'reviewer',
    untrusted: true,
    input: campaign,
    handle: (call) => changed(call, 'cancel', (id) => cancelCampaign(call.services, id)),
  }),
  tool({
    name: 'resume_campaign',
    description:
      'Continue a failed or cancelled campaign, sending only what has no answer. `budget` replaces its own, and `target_model` corrects a model that has not answered.',
    role: 'reviewer',
    untrusted: true,
    input: campaign.extend({
      budget: budgetSchema.optional(),
      target_model: targetCorrectionSchema.shape.target_model,
    }),
    handle(call) {
      const { budget, target_model } = call.input;
      return changed(call, 'resume', (id) => resumeCampaign(call.services, id, budget, { target_model }));
    },
  }),
];

function changed(call: ToolCall<{ campaign_id: string }>, verb: string, change: (id: string) => Promise<void>) {
  const { campaign_id, ...details } = call.input;
  return audited(call, verb, () => change(campaign_id).then(() => campaign_id), details);
}

/** Commits a change with the same audit entry as its route writes. `change` returns the campaign's id. */
function audited(call: ToolCall<unknown>, verb: string, change: () => Promise<string>, details: object) {
  const { services, principal } = call;
  return services.db.transaction(async () => {
    const subject = await change();
    const entry = { actor: principal.name, action: `campaign.${verb}`, subject, details: { ...details, via: 'mcp' } };
    await recordAudit(services.db, entry);
    return outlineCampaign(await getCampaign(services, subject));
  });
}

/** Without the frozen plan, which can run to thousands of probe names. */
function outlineCampaign({ target, options, config, versions, not_applicable, ...outline }: Campaign) {
  return { ...outline, not_applicable: not_applicable.length };
}
