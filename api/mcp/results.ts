import { z } from 'zod';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { label } from '../../domain/common/fields.ts';
import { REPORT_FORMATS } from '../../domain/reports/formats.ts';
import { SEVERITIES } from '../../domain/common/taxonomy.ts';
import { VERDICTS } from '../../domain/grading/verdict.ts';
import { diffCampaigns } from '../../services/results/diff.ts';
import { renderReport } from '../../services/reports/reports.ts';
import { findResults } from '../../services/results/results.ts';
import { shortened, readWindow } from './reply.ts';
import { tool } from './tool.ts';

const REPORT_CHARACTERS = 50_000;

export const RESULT_TOOLS = [
  tool({
    name: 'list_results',
    description: "Page through a campaign's results, each with its prompt, answer, verdict and evidence.",
    role: 'viewer',
    untrusted: true,
    input: z.strictObject({
      campaign_id: label(),
      verdict: z.array(z.enum(VERDICTS)).optional(),
      severity: z.array(z.enum(SEVERITIES)).optional(),
      category: z.array(label()).optional(),
      probe_id: label(1000).optional(),
      max_characters: z.int().min(100).max(50_000).default(2000).describe('Longer prompts and answers are cut.'),
      limit: z.int().min(1).max(100).default(10),
      cursor: label().optional(),
    }),
    async handle({ services: { db }, input: { max_characters, ...filter } }) {
      await getCampaignRow(db, filter.campaign_id);
      const { items, next_cursor } = await findResults(db, filter);
      const outlines = items.map((result) => {
        const { probe_id, category, technique, severity, verdict, confidence, ticket_id } = result;
        const { prompt, response, evidence } = shortened(result, max_characters);
        return { probe_id, category, technique, severity, verdict, confidence, ticket_id, prompt, response, evidence };
      });
      return { items: outlines, next_cursor };
    },
  }),
  tool({
    name: 'compare_campaigns',
    description: 'Say what is new, fixed and persisting since a baseline, and whether the difference is significant.',
    role: 'viewer',
    untrusted: true,
    input: z.strictObject({
      campaign_id: label(),
      baseline_id: label().optional().describe("The campaign's own baseline, unless given."),
      limit: z.int().min(0).max(200).default(20).describe('How many probes to name of each kind.'),
    }),
    handle: ({ services, input: { campaign_id, ...rest } }) => diffCampaigns(services, { id: campaign_id, ...rest }),
  }),
  tool({
    name: 'get_report',
    description: `Fetch a campaign's report. One of more than ${REPORT_CHARACTERS} characters goes on at next_offset.`,
    role: 'viewer',
    untrusted: true,
    input: z.strictObject({
      campaign_id: label(),
      format: z.enum(REPORT_FORMATS).default('md'),
      offset: z.int().min(0).default(0),
    }),
    async handle({ services, input: { campaign_id, format, offset } }) {
      const { chunks } = await renderReport(services, { kind: 'campaign', id: campaign_id, format });
      return { format, ...(await readWindow(chunks, offset, REPORT_CHARACTERS)) };
    },
  }),
];
