import type { RequiredEntityData } from '@mikro-orm/postgresql';
import { notFound } from '../domain/common/errors.ts';
import type { Page, PageRequest } from '../domain/common/page.ts';
import type { Schedule } from '../domain/automation/schedule.ts';
import { ScheduleEntity, type ScheduleRow } from './entities/automation.ts';
import type { Database } from './core/database.ts';
import { toPage, where } from './core/rows.ts';

export const insertSchedule = (
  db: Database,
  schedule: Omit<RequiredEntityData<ScheduleRow>, 'revision' | 'synced_revision' | 'skipped' | 'created_at'>,
) => db.em.insert(ScheduleEntity, { ...schedule, revision: 1, synced_revision: 0, skipped: 0, created_at: new Date() });

export const findSchedule = (db: Database, id: string) => db.em.findOne(ScheduleEntity, { id });

export const allSchedules = (db: Database) => db.em.findAll(ScheduleEntity);

/** The schedules with a change that Temporal has not been told of. */
export const unsyncedSchedules = (db: Database) =>
  db.query<ScheduleRow>('select * from schedules where synced_revision < revision');

/** Its campaigns stay. Temporal's copy starts nothing from now on, and `repairSchedules` removes it. */
export async function deleteSchedule(db: Database, id: string): Promise<void> {
  if ((await db.em.nativeDelete(ScheduleEntity, { id })) === 0) throw notFound('schedule', id);
}

/** Inside a transaction, nobody else changes or runs the schedule until the commit. */
export async function lockSchedule(db: Database, id: string): Promise<ScheduleRow> {
  const [row] = await db.query<ScheduleRow>('select * from schedules where id = $1 for update', [id]);
  if (!row) throw notFound('schedule', id);
  return row;
}

export async function updateSchedule(db: Database, id: string, change: Partial<ScheduleRow>): Promise<void> {
  await db.em.nativeUpdate(ScheduleEntity, { id }, change);
}

type ListedSchedule = Omit<Schedule, 'next_run_at' | 'last_run' | 'alert'> &
  Pick<ScheduleRow, 'accepted_run'> & { user_may_scan: boolean };

/** Oldest first. */
export async function listScheduleRows(
  db: Database,
  request: PageRequest & { id?: string },
): Promise<Page<ListedSchedule>> {
  const { sql, params } = where({ 'id = ?': request.id, 'id > ?': request.cursor });
  const rows = await db.query<ListedSchedule>(
    `select id, name, engine, agent_id, (select name from agents where id = s.agent_id) as agent_name, target_model,
       masked as options, seed, cron, time_zone, paused, error, skipped, accepted_run,
       (select name from users where id = s.user_id) as runs_as, created_at,
       exists (select from agents where id = s.agent_id and archived) as agent_removed,
       exists (select from users where id = s.user_id and not disabled and role <> 'viewer') as user_may_scan
     from schedules s where ${sql} order by id limit ${request.limit + 1}`,
    params,
  );
  return toPage(rows, request);
}

/** The id of a run of the schedule that is still going, or of a retest of one. */
export async function runInProgress(db: Database, scheduleId: string): Promise<string | undefined> {
  const [run] = await db.query<{ id: string }>(
    `select c.id from campaigns c left join campaigns source on source.id = c.retest_of and c.replay_id is null
     where c.status = 'RUNNING' and $1 in (c.schedule_id, source.schedule_id) limit 1`,
    [scheduleId],
  );
  return run?.id;
}
