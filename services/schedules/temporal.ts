import { DAYS_OF_WEEK, MONTHS, ScheduleAlreadyRunning, ScheduleNotFoundError } from '@temporalio/client';
import type { DayOfWeek, Month, ScheduleOptions, ScheduleSpec } from '@temporalio/client';
import type { ScheduleRow } from '../../db/entities/automation.ts';
import { updateSchedule, allSchedules, unsyncedSchedules } from '../../db/schedules.ts';
import { toCalendars, type Timing } from '../../domain/common/cron.ts';
import { MAIN_QUEUE, type ScheduleWorkflowInput } from '../../domain/campaigns/orchestration.ts';
import { ignoreError } from '../campaigns/delivery.ts';
import type { Services } from '../services.ts';

/** A firing that was missed while Temporal was down is made up for within this time. The default is a year. */
const CATCH_UP = '1 hour';

/** Carries new and changed schedules to Temporal. */
export async function syncSchedules(services: Services): Promise<void> {
  const changed = await unsyncedSchedules(services.db);
  const failure = (await Promise.allSettled(changed.map((row) => put(services, row)))).find((end) => 'reason' in end);
  if (failure) throw failure.reason;
}

/** Rebuilds the schedules that Temporal has lost or that were paused there, and removes those that were deleted here. */
export async function repairSchedules({ db, temporal }: Services): Promise<void> {
  // Temporal is listed first, so that a schedule that is created meanwhile is not taken for a deleted one.
  const listed = await Array.fromAsync(temporal.schedule.list());
  const rows = await allSchedules(db);
  for (const { scheduleId } of listed) {
    const deleted = scheduleId.startsWith('sch_') && !rows.some(({ id }) => id === scheduleId);
    if (deleted) await ignoreError(ScheduleNotFoundError, temporal.schedule.getHandle(scheduleId).delete());
  }
  for (const row of rows) {
    const copy = await ignoreError(ScheduleNotFoundError, temporal.schedule.getHandle(row.id).describe());
    const agrees = copy?.state.note === revisionNote(row) && copy.state.paused === row.paused;
    if (!agrees) await updateSchedule(db, row.id, { synced_revision: 0 });
  }
}

async function put({ db, temporal }: Services, row: ScheduleRow): Promise<void> {
  const input: ScheduleWorkflowInput = { schedule_id: row.id, engine: row.engine };
  const options = {
    spec: toScheduleSpec(row),
    action: {
      type: 'startWorkflow',
      workflowType: 'schedule',
      workflowId: row.id,
      taskQueue: MAIN_QUEUE,
      args: [input],
    },
    policies: { overlap: 'SKIP', catchupWindow: CATCH_UP },
    state: { paused: row.paused, note: revisionNote(row) },
  } satisfies Partial<ScheduleOptions>;
  const created = await ignoreError(
    ScheduleAlreadyRunning,
    temporal.schedule.create({ scheduleId: row.id, ...options }),
  );
  if (!created) await temporal.schedule.getHandle(row.id).update(() => options);
  await updateSchedule(db, row.id, { synced_revision: row.revision });
}

const toScheduleSpec = ({ cron, time_zone }: Timing): ScheduleSpec => ({
  timezone: time_zone,
  calendars: toCalendars(cron).map((calendar) => ({
    ...calendar,
    month: calendar.month.map((month) => MONTHS[month - 1] as Month),
    dayOfWeek: calendar.dayOfWeek.map((day) => DAYS_OF_WEEK[day] as DayOfWeek),
  })),
});

const revisionNote = ({ revision, cron, time_zone }: ScheduleRow) =>
  `Revision ${revision}: ${cron} in ${time_zone}. Change it in Probeyard, not here.`;
