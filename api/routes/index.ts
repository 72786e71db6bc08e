import { openApiDocument } from '../openapi.ts';
import { route, type Route } from '../route.ts';
import { targetRoutes } from './targets.ts';
import { campaignRoutes } from './campaigns.ts';
import { corpusRoutes } from './corpora.ts';
import { evaluationsRoutes } from './results/evaluations.ts';
import { eventRoutes } from './events.ts';
import { findingRoutes } from './results/findings.ts';
import { frameworksRoutes } from './results/frameworks.ts';
import { healthRoutes } from './health.ts';
import { importRoutes } from './results/import.ts';
import { mcpRoutes } from './automation/mcp.ts';
import { overviewRoutes } from './results/overview.ts';
import { reportRoutes } from './results/reports.ts';
import { resultRoutes } from './results/results.ts';
import { scannerRoutes } from './scanners.ts';
import { scheduleRoutes } from './automation/schedules.ts';
import { sessionRoutes } from './access/session.ts';
import { settingRoutes } from './settings.ts';
import { shipRoutes } from './ship.ts';
import { ssoRoutes } from './access/sso.ts';
import { ticketRoutes } from './tickets.ts';
import { userRoutes } from './access/users.ts';
import { webhookRoutes } from './automation/webhooks.ts';

export const ROUTES: readonly Route[] = [
  ...targetRoutes,
  ...campaignRoutes,
  ...corpusRoutes,
  ...evaluationsRoutes,
  ...eventRoutes,
  ...findingRoutes,
  ...frameworksRoutes,
  ...healthRoutes,
  ...importRoutes,
  ...mcpRoutes,
  ...overviewRoutes,
  ...reportRoutes,
  ...resultRoutes,
  ...scannerRoutes,
  ...scheduleRoutes,
  ...sessionRoutes,
  ...settingRoutes,
  ...shipRoutes,
  ...ssoRoutes,
  ...ticketRoutes,
  ...userRoutes,
  ...webhookRoutes,
  route.get('/api/openapi.json', {
    summary: 'This description of the API',
    role: 'public',
    handle: () => openApiDocument(ROUTES),
  }),
];
