import { targetRoutes } from './agents.ts';
import { campaignRoutes } from './campaigns.ts';
import { corpusRoutes } from './corpora.ts';
import { evaluationsRoutes } from './evaluations.ts';
import { eventRoutes } from './events.ts';
import { frameworksRoutes } from './frameworks.ts';
import { healthRoutes } from './health.ts';
import { importRoutes } from './import.ts';
import { mcpRoutes } from './mcp.ts';
import { overviewRoutes } from './overview.ts';
import { reportRoutes } from './reports.ts';
import { resultRoutes } from './results.ts';
import { scannerRoutes } from './scanners.ts';
import { scheduleRoutes } from './schedules.ts';
import { sessionRoutes } from './session.ts';
import { settingRoutes } from './settings.ts';
import { shipRoutes } from './ship.ts';
import { ticketRoutes } from './tickets.ts';
import { userRoutes } from './users.ts';
import { webhookRoutes } from './webhooks.ts';

export const ROUTE_GROUPS = [
  targetRoutes,
  campaignRoutes,
  corpusRoutes,
  evaluationsRoutes,
  eventRoutes,
  frameworksRoutes,
  healthRoutes,
  importRoutes,
  mcpRoutes,
  overviewRoutes,
  reportRoutes,
  resultRoutes,
  scannerRoutes,
  scheduleRoutes,
  sessionRoutes,
  settingRoutes,
  shipRoutes,
  ticketRoutes,
  userRoutes,
  webhookRoutes,
];
