import { listExampleIds } from '../../../db/findings/examples.ts';
import { listFindings } from '../../../db/findings/findings.ts';
import { label } from '../../../domain/common/fields.ts';
import { pageRequestSchema } from '../../../domain/common/page.ts';
import { triageSchema } from '../../../domain/findings/finding.ts';
import { findingQuerySchema, getFinding, triageFinding } from '../../../services/findings/findings.ts';
import { findResults } from '../../../services/results/results.ts';
import { route } from '../../route.ts';

export const findingRoutes = [
  route.get('/api/findings', {
    summary: 'List findings: open ones first, and then the most severe',
    role: 'viewer',
    query: findingQuerySchema,
    handle: ({ services, query }) => listFindings(services.db, query),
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
];
