import { proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { ScheduleActivities } from '../activities/schedule.ts';
import { engineQueue, type ScheduleWorkflowInput } from '../domain/campaigns/orchestration.ts';
import { RETRY } from './steps.ts';

/**
 * One firing of a schedule. It returns the id of the campaign that it started, if it started one. Overlap is judged in
 * PostgreSQL, which also knows the runs that were started or resumed by hand.
 */
export async function schedule({ schedule_id, engine }: ScheduleWorkflowInput): Promise<string | null> {
  const step = { schedule_id, firing: workflowInfo().workflowId };
  const withEngine = { ...RETRY, taskQueue: engineQueue(engine), scheduleToStartTimeout: 60_000 };
  // Planning needs the engine. When none of its workers is free, any worker tries, and records why it could not.
  return proxyActivities<ScheduleActivities>(withEngine)
    .fireSchedule(step)
    .catch(() => proxyActivities<ScheduleActivities>(RETRY).fireSchedule(step));
}
