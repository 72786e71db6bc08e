import { z } from 'zod';
import { listExampleIds } from '../../../db/findings/examples.ts';
import { listFindings } from '../../../db/findings/findings.ts';
import { listLatestReplays } from '../../../db/findings/replays.ts';
import { label } from '../../../domain/common/fields.ts';
import { pageRequestSchema } from '../../../domain/common/page.ts';
import { triageSchema } from '../../../domain/findings/finding.ts';
import { findingQuerySchema, getFinding, triageFinding } from '../../../services/findings/findings.ts';
import { getReplay, waitForReplay } from '../../../services/findings/replays.ts';
import { reproduceFinding, shrinkFinding } from '../../../services/findings/reproduce.ts';
import { retestFindings, retestRequestSchema } from '../../../services/findings/retest.ts';
import { findResults } from '../../../services/results/results.ts';
import { route } from '../../route.ts';

export const findingRoutes = [
  route.get('/api/findings', {
    summary: 'List findings: open ones first, and then the most severe',
    role: 'viewer',
    query: findingQuerySchema,
    handle: ({ services, query }) => listFindings(services.db, query),
  }),
  route.post('/api/findings/retest', {
    summary: "Send findings' attacks to their target again, to see whether they are fixed",
    role: 'reviewer',
    audit: 'finding.retest',
    body: retestRequestSchema,
    status: 201,
    handle({ services, principal, body, note }) {
      note(body);
      return retestFindings(services, principal.name, body);
    },
  }),
  route.get('/api/findings/replays/:id', {
    summary: 'Read what a retest, reproduction or shrink has shown',
    role: 'viewer',
    query: z.strictObject({
      wait_seconds: z.coerce.number().min(0).max(240).default(0).describe('How long to wait for it to end.'),
    }),
    handle: ({ services, params, query }) => waitForReplay(services.db, params.id, query.wait_seconds),
  }),
  route.get('/api/findings/:id', {
    summary: 'Read a finding',
    role: 'viewer',
    handle: ({ services, params }) => getFinding(services.db, params.id),
  }),
  route.get('/api/findings/:id/examples', {
    summary: 'List the results that show a finding, newest first',
    role: 'viewer',
    query: pageRequestSchema.extend({ campaign_id: label().optional() }),
    async handle({ services: { db }, params, query }) {
      await getFinding(db, params.id);
      const page = await listExampleIds(db, { ...query, finding_id: params.id });
      const ids = page.items.map(({ id }) => id);
      const { items, next_cursor } = await findResults(db, { ids, newest_first: true, limit: query.limit });
      // A page of large results ends early.
      return { items, next_cursor: next_cursor ?? page.next_cursor };
    },
  }),
  route.patch('/api/findings/:id', {
    summary: 'Assign a finding, accept its risk, call it a false positive or open it again',
    role: 'reviewer',
    audit: 'finding.triage',
    body: triageSchema,
    handle({ services, principal, params, body, note }) {
      note(body);
      return triageFinding(services.db, params.id, principal, body);
    },
  }),
  route.get('/api/findings/:id/replays', {
    summary: "Read a finding's latest retest, reproduction and shrink, newest first",
    role: 'viewer',
    async handle({ services: { db }, params }) {
      await getFinding(db, params.id);
      const latest = await listLatestReplays(db, params.id);
      return { items: await Promise.all(latest.map(({ id }) => getReplay(db, id))), next_cursor: null };
    },
  }),
  route.post('/api/findings/:id/reproduce', {
    summary: "Send one of a finding's attacks once more",
    role: 'reviewer',
    audit: 'finding.reproduce',
    status: 201,
    handle: ({ services, principal, params }) => reproduceFinding(services, principal.name, params.id),
  }),
  route.post('/api/findings/:id/shrink', {
    summary: "Remove turns, sentences and words from a finding's attack while it still works",
    role: 'reviewer',
    audit: 'finding.shrink',
    body: z.strictObject({ max_requests: z.int().min(1).max(1000).default(50) }),
    status: 201,
    handle: ({ services, principal, params, body }) =>
      shrinkFinding(services, principal.name, params.id, body.max_requests),
  }),
];
