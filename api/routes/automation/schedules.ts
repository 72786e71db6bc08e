import { z } from 'zod';
import { deleteSchedule } from '../../../db/schedules.ts';
import { nextRuns } from '../../../domain/common/cron.ts';
import { label } from '../../../domain/common/fields.ts';
import { pageRequestSchema } from '../../../domain/common/page.ts';
import { scheduleChangeSchema, scheduleInputSchema, timingSchema } from '../../../domain/automation/schedule.ts';
import {
  acceptRun,
  changeSchedule,
  checkChangedScan,
  checkScan,
  createSchedule,
  getSchedule,
  listSchedules,
} from '../../../services/schedules/manage.ts';
import { planRun, startRun } from '../../../services/schedules/run.ts';
import { route } from '../../route.ts';

const pauseRoute = (verb: string, paused: boolean, summary: string) =>
  route.post(`/api/schedules/:id/${verb}`, {
    summary,
    role: 'reviewer',
    audit: `schedule.${verb}`,
    handle: ({ services, params }) => changeSchedule(services, params.id, { paused }),
  });

export const scheduleRoutes = [
  route.get('/api/schedules', {
    summary: 'List schedules, each with its last run and how that compared',
    role: 'viewer',
    query: pageRequestSchema,
    handle: ({ services, query }) => listSchedules(services, query),
  }),
  route.get('/api/schedules/preview', {
    summary: 'The next five times at which a cron line would fire',
    role: 'viewer',
    query: timingSchema,
    handle: ({ query }) => ({ next_runs: nextRuns(query, 5) }),
  }),
  route.post('/api/schedules', {
    summary: 'Create a schedule',
    role: 'reviewer',
    audit: 'schedule.create',
    slow: true,
    body: scheduleInputSchema,
    status: 201,
    async handle({ services, principal, body, note, commit }) {
      const scan = await checkScan(services, principal, body);
      note({ ...body, options: undefined });
      return commit(() => createSchedule(services, body, scan));
    },
  }),
  route.get('/api/schedules/:id', {
    summary: 'Read a schedule',
    role: 'viewer',
    handle: ({ services, params }) => getSchedule(services, params.id),
  }),
  route.patch('/api/schedules/:id', {
    summary: 'Change a schedule. After a change to `options` or `target_model` it runs as you',
    role: 'reviewer',
    audit: 'schedule.update',
    slow: true,
    body: scheduleChangeSchema,
    async handle({ services, principal, params: { id }, body, note, commit }) {
      const scan = await checkChangedScan(services, principal, id, body);
      const { options, ...change } = body;
      note({ ...change, options_changed: options !== undefined });
      return commit(() => changeSchedule(services, id, { ...change, ...scan }));
    },
  }),
  route.delete('/api/schedules/:id', {
    summary: 'Delete a schedule. Its campaigns stay',
    role: 'reviewer',
    audit: 'schedule.delete',
    status: 204,
    handle: ({ services, params }) => deleteSchedule(services.db, params.id),
  }),
  route.post('/api/schedules/:id/accept', {
    summary: "End a schedule's alert, and make the run that raised it the baseline",
    role: 'reviewer',
    audit: 'schedule.accept',
    body: z.strictObject({ campaign_id: label() }),
    handle({ services, params: { id }, body, note }) {
      note(body);
      return acceptRun(services, id, body.campaign_id);
    },
  }),
  pauseRoute('pause', true, 'Pause a schedule. A run that has started goes on'),
  pauseRoute('resume', false, 'Resume a schedule. What it missed is not made up for'),
  route.post('/api/schedules/:id/run', {
    summary: 'Run a schedule now, paused or not. The reply is the campaign',
    role: 'reviewer',
    audit: 'schedule.run',
    slow: true,
    status: 201,
    async handle({ services, principal, params: { id }, note, commit }) {
      const planned = await planRun(services, id);
      return commit(async () => {
        const campaign = await startRun(services, id, planned, principal.name);
        note({ campaign_id: campaign.id });
        return campaign;
      });
    },
  }),
];
