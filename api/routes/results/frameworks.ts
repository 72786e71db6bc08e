import { z } from 'zod';
import { owaspYearSchema } from '../../../domain/compliance/catalogue.ts';
import { frameworkSettingsSchema } from '../../../domain/compliance/options.ts';
import { loadFrameworks } from '../../../services/frameworks/load.ts';
import { refreshFrameworks, configuredSources } from '../../../services/frameworks/refresh.ts';
import { route } from '../../route.ts';

export const frameworksRoutes = [
  route.get('/api/frameworks', {
    summary: 'The OWASP and NIST entries in use, and where they came from',
    role: 'viewer',
    query: z.strictObject({ owasp_year: owaspYearSchema }),
    async handle({ services, query }) {
      const { entries, versions } = await loadFrameworks(services.dataDir, query.owasp_year);
      return { framework_versions: versions, entries };
    },
  }),
  route.post('/api/frameworks/refresh', {
    summary: 'Fetch the frameworks whose sources are named, or else both from their publishers',
    role: 'admin',
    audit: 'frameworks.refresh',
    slow: true,
    body: frameworkSettingsSchema,
    async handle({ services: { dataDir }, body, note }) {
      const outcomes = await refreshFrameworks({ dataDir, year: body.owasp_year, sources: configuredSources(body) });
      note({ outcomes });
      const { versions } = await loadFrameworks(dataDir, body.owasp_year);
      return { ok: outcomes.every(({ ok }) => ok), outcomes, framework_versions: versions };
    },
  }),
];
