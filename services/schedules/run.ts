import { queueNotice } from '../../db/webhooks/deliveries.ts';
import { getUser } from '../../db/access/users.ts';
import type { ScheduleRow } from '../../db/entities/automation.ts';
import type { Database } from '../../db/core/database.ts';
import { storable } from '../../db/campaigns/leases.ts';
import { isOutage } from '../../db/core/outage.ts';
import { lockSchedule, runInProgress, updateSchedule, findSchedule } from '../../db/schedules.ts';
import { whyUserCannotRun } from '../../domain/automation/schedule.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { forbidden, errorMessage, Problem, quote } from '../../domain/common/errors.ts';
import { hasRole } from '../../domain/common/principal.ts';
import { recordAudit } from '../../db/access/audit.ts';
import { createCampaign } from '../campaigns/create.ts';
import { planCampaign, type PlannedCampaign } from '../campaigns/plan.ts';
import type { Services } from '../services.ts';
import { readHistory } from './history.ts';

const OVERLAP = 'run_in_progress';

export interface Firing {
  schedule_id: string;
  /** The same for every attempt at one firing. */
  firing: string;
}

/** Starts the run that Temporal says is due, and returns its id. Otherwise the schedule records why there is none. */
export async function fireSchedule(services: Services, { schedule_id: id, firing }: Firing): Promise<string | null> {
  const { db, log } = services;
  const schedule = await findSchedule(db, id);
  if (!schedule || schedule.paused || schedule.last_firing === firing) return null;
  const once = <T>(work: (current: ScheduleRow) => Promise<T>) =>
    db.transaction(async () => {
      const current = await lockSchedule(db, id);
      if (current.last_firing === firing) return null;
      await updateSchedule(db, id, { last_firing: firing });
      return work(current);
    });

  try {
    const planned = await planRun(services, id);
    return await once(async () => {
      const campaign = await startRun(services, id, planned, 'schedule');
      const details = { campaign_id: campaign.id };
      await recordAudit(db, { actor: 'schedule', action: 'schedule.run', subject: id, details });
      return campaign.id;
    });
  } catch (error) {
    if (isOutage(error)) throw error;
    if (error instanceof Problem && error.code === OVERLAP) {
      await once(({ skipped }) => updateSchedule(db, id, { skipped: skipped + 1 }));
    } else if (await findSchedule(db, id)) {
      log.warn({ err: error, schedule_id: id }, 'a schedule could not start its run');
      await once((current) => recordFailure(db, current, storable(errorMessage(error))));
    }
    return null;
  }
}

/** Plans with the schedule's seed, so that every run sends the same probes. */
export async function planRun(services: Services, id: string): Promise<PlannedCampaign> {
  const { db, keys } = services;
  const { engine, agent_id, target_model, sealed, seed, user_id } = await lockSchedule(db, id);
  await refuseOverlap(db, id);
  const user = await getUser(db, user_id);
  if (user.disabled || !hasRole(user, 'reviewer')) {
    throw forbidden(whyUserCannotRun(user.name));
  }
  const options = { ...keys.open<object>(sealed), seed };
  return planCampaign(services, user, engine, { agent_id: agent_id ?? undefined, target_model, options });
}

export function startRun(services: Services, id: string, planned: PlannedCampaign, by: string): Promise<Campaign> {
  const { db } = services;
  return db.transaction(async () => {
    const { name, time_zone, accepted_run } = await lockSchedule(db, id);
    await refuseOverlap(db, id);
    await updateSchedule(db, id, { error: null });
    const { baseline_id } = await readHistory(services, id, accepted_run);
    const at = new Date().toLocaleString('sv', { timeZone: time_zone, dateStyle: 'short', timeStyle: 'short' });
    const labels = { name: `${name} ${at}`, created_by: by, schedule_id: id, auto_start: true };
    return createCampaign(services, { ...planned, baseline_id }, labels);
  });
}

async function refuseOverlap(db: Database, id: string): Promise<void> {
  const running = await runInProgress(db, id);
  if (running) throw new Problem(409, OVERLAP, `The schedule's campaign ${running} is still running.`);
}

async function recordFailure(db: Database, { id, name }: ScheduleRow, error: string): Promise<void> {
  await updateSchedule(db, id, { error });
  const text = `The schedule ${quote(name)} could not start its scan.`;
  await queueNotice(db, { event: 'schedule.failed', subject: id, text, data: { schedule: { id, name, error } } });
}
