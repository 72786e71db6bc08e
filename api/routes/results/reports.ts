import { pipeline } from 'node:stream/promises';
import type { Response } from 'express';
import { z } from 'zod';
import { baselineShape } from '../../../domain/results/diff/trial.ts';
import { label } from '../../../domain/common/fields.ts';
import { gateRulesSchema } from '../../../domain/results/gate/rules.ts';
import { REPORT_FORMATS } from '../../../domain/reports/formats.ts';
import { diffCampaigns } from '../../../services/results/diff.ts';
import { renderReport, type ReportRequest } from '../../../services/reports/reports.ts';
import { gateWithRetest } from '../../../services/retests/gate.ts';
import type { Services } from '../../../services/services.ts';
import { route } from '../../route.ts';

/** Room for a baseline of about 250,000 results. */
const BASELINE_MEGABYTES = 64;

const limit = z.coerce
  .number()
  .int()
  .min(0)
  .max(1000)
  .default(100)
  .describe('The most entries in each list of changes.');

const offset = z.coerce.number().int().min(0).max(1e6).default(0).describe('How many entries of each list to skip.');

const reportQuery = z.strictObject({
  format: z.enum(REPORT_FORMATS).default('json'),
  answers: z.stringbool().default(true).describe('False leaves out every prompt and answer.'),
  location: label(1000).optional().describe("The file in your repository that SARIF's results point at."),
});

const gateSchema = gateRulesSchema.extend(baselineShape);

async function sendReport(services: Services, request: ReportRequest, response: Response): Promise<void> {
  const { filename, content_type, chunks } = await renderReport(services, request);
  await pipeline(chunks, response.attachment(filename).type(content_type));
}

const download = (kind: ReportRequest['kind']) =>
  route.get(`/api/reports/${kind}/:id`, {
    summary: `Download a ${kind}'s report`,
    role: 'viewer',
    query: reportQuery,
    handle: ({ services, principal, params: { id }, query, response }) =>
      sendReport(services, { kind, id, ...query, traces: principal.role !== 'viewer' }, response),
  });

export const reportRoutes = [
  download('campaign'),
  download('group'),
  route.get('/api/reports/campaign/:id/diff', {
    summary: 'Compare a campaign with a baseline, by default its own',
    role: 'viewer',
    query: z.strictObject({ baseline_id: baselineShape.baseline_id, limit, offset }),
    async handle({ services, params: { id }, query: { baseline_id, limit, offset } }) {
      const diff = await diffCampaigns(services, { id, baseline_id, limit: offset + limit });
      for (const changes of Object.values(diff.changes)) changes.splice(0, offset);
      return diff;
    },
  }),
  route.post('/api/reports/campaign/:id/diff', {
    summary: 'Compare a campaign with a saved JSON report, given as `baseline`. It changes nothing',
    role: 'viewer',
    body: z.strictObject({ ...baselineShape, limit }),
    bodyMegabytes: BASELINE_MEGABYTES,
    handle: ({ services, params: { id }, body }) => diffCampaigns(services, { id, ...body }),
  }),
  route.post('/api/reports/campaign/:id/gate', {
    summary: "Check a campaign against thresholds and a baseline. A reviewer's call also sends new findings again",
    role: 'viewer',
    body: gateSchema.extend({
      retest: z.boolean().default(true).describe('False sends nothing, and uses only the repeats made so far.'),
      wait_seconds: z.number().min(0).max(240).default(30).describe('How long to wait for a retest to end.'),
    }),
    bodyMegabytes: BASELINE_MEGABYTES,
    handle: ({ services, principal, params, body }) => gateWithRetest(services, principal, params.id, body),
  }),
  route.post('/api/reports/campaign/:id', {
    summary:
      "Download a campaign's report, with a gate's waivers, and its result in HTML and Markdown. It changes nothing",
    role: 'viewer',
    query: reportQuery,
    body: gateSchema,
    bodyMegabytes: BASELINE_MEGABYTES,
    async handle({ services, principal, params: { id }, query, body, response }) {
      const gate = await gateWithRetest(services, principal, id, { ...body, retest: false, wait_seconds: 0 });
      await sendReport(
        services,
        { kind: 'campaign', id, ...query, gate, waivers: body.waivers, traces: principal.role !== 'viewer' },
        response,
      );
    },
  }),
];
