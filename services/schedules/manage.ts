import type { ScheduleRow } from '../../db/entities/automation.ts';
import { newId } from '../../db/core/ids.ts';
import { insertSchedule, listScheduleRows, lockSchedule, updateSchedule } from '../../db/schedules.ts';
import { nextRuns } from '../../domain/common/cron.ts';
import { badInput, conflict, notFound } from '../../domain/common/errors.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { Principal } from '../../domain/common/principal.ts';
import {
  type Schedule,
  type ScheduleChange,
  type ScheduleInput,
  whyUserCannotRun,
} from '../../domain/automation/schedule.ts';
import { MASK } from '../../domain/targets/connection.ts';
import { planCampaign } from '../campaigns/plan.ts';
import type { Services } from '../services.ts';
import { withoutSecrets } from '../settings/settings.ts';
import { readHistory, readLastRun } from './history.ts';

type Scan = Pick<ScheduleInput, 'engine' | 'agent_id' | 'target_model' | 'options'>;
type StoredScan = Pick<ScheduleRow, 'target_model' | 'sealed' | 'masked' | 'seed' | 'user_id' | 'error'>;

export async function listSchedules(
  services: Services,
  request: PageRequest & { id?: string },
): Promise<Page<Schedule>> {
  const { items: rows, next_cursor } = await listScheduleRows(services.db, request);
  const items: Schedule[] = [];
  for (const { accepted_run, user_may_scan, ...row } of rows) {
    const last_run = await readLastRun(services, row.id);
    const { alert } = await readHistory(services, row.id, accepted_run);
    const userProblem = user_may_scan ? null : whyUserCannotRun(row.runs_as);
    const error = row.agent_removed ? 'Its target has been removed.' : (userProblem ?? row.error);
    items.push({ ...row, error, next_run_at: row.paused ? null : (nextRuns(row, 1)[0] ?? null), last_run, alert });
  }
  return { items, next_cursor };
}

export async function getSchedule(services: Services, id: string): Promise<Schedule> {
  const [schedule] = (await listSchedules(services, { id, limit: 1 })).items;
  if (!schedule) throw notFound('schedule', id);
  return schedule;
}

/** Plans the scan once, so that what a run would refuse is refused now. That can take seconds, so it comes first. */
export async function checkScan(services: Services, by: Principal, scan: Scan, seed?: number): Promise<StoredScan> {
  const { engine, target_model, options } = scan;
  const masked = Object.keys(options).find((name) => options[name] === MASK);
  // Keeping the stored key would let whoever edits the options send it elsewhere.
  if (masked) throw badInput(`options.${masked}: give the key again when you change a schedule's scan.`);
  const planned = await planCampaign(services, by, engine, { ...scan, options: { seed, ...options } });
  return {
    target_model,
    sealed: services.keys.seal(options),
    masked: withoutSecrets(options),
    seed: planned.options.seed,
    user_id: by.id,
    error: null,
  };
}

/** Null when the change does not name the scan. Whoever sets the scan is the user whose role it then runs under. */
export async function checkChangedScan(services: Services, by: Principal, id: string, change: ScheduleChange) {
  if (change.target_model === undefined && change.options === undefined) return null;
  const { engine, agent_id, seed, ...stored } = await getSchedule(services, id);
  const { target_model = stored.target_model, options = stored.options } = change;
  return checkScan(services, by, { engine, agent_id: agent_id ?? undefined, target_model, options }, seed);
}

/** This and the changes below commit a request. The reconciler carries it to Temporal. */
export async function createSchedule(services: Services, input: ScheduleInput, scan: StoredScan): Promise<Schedule> {
  const { options, ...fields } = input;
  const id = newId('sch');
  await insertSchedule(services.db, { id, ...fields, ...scan });
  services.nudge();
  return getSchedule(services, id);
}

export function changeSchedule(services: Services, id: string, change: Partial<ScheduleRow>): Promise<Schedule> {
  return services.db.transaction(async () => {
    const { revision } = await lockSchedule(services.db, id);
    await updateSchedule(services.db, id, { ...change, revision: revision + 1 });
    services.nudge();
    return getSchedule(services, id);
  });
}

/** Ends an alert by making its run the baseline. The run is named, so that nobody accepts one that they have not seen. */
export async function acceptRun(services: Services, id: string, campaign_id: string): Promise<Schedule> {
  const { accepted_run } = await lockSchedule(services.db, id);
  const { alert } = await readHistory(services, id, accepted_run);
  if (alert?.campaign_id !== campaign_id) {
    throw conflict(
      alert ? `The schedule's alert is about another run, ${alert.campaign_id}.` : 'The schedule has no alert.',
    );
  }
  await updateSchedule(services.db, id, { accepted_run: campaign_id });
  return getSchedule(services, id);
}
