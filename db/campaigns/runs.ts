import type { Database } from '../core/database.ts';
import { CampaignEntity, type CampaignRow } from '../entities/campaigns.ts';

const FIELDS = ['id', 'run', 'status', 'engine', 'agent_id', 'group_id', 'cancel_requested'] as const;

/** Where a campaign's latest run stands. It leaves out the plan, which can be large. */
export type RunState = Pick<CampaignRow, (typeof FIELDS)[number]>;

/** Oldest first. */
export const findRuns = (db: Database, filter: Partial<RunState>): Promise<RunState[]> =>
  db.em.find(CampaignEntity, filter, { fields: FIELDS, orderBy: { id: 'asc' } });

const runningWhere = (db: Database, condition: string) =>
  db.query<RunState>(`select ${FIELDS.join()} from campaigns where status = 'RUNNING' and ${condition} order by id`);

/** The runs with a start or a cancellation that Temporal has not been told of. */
export const undeliveredRuns = (db: Database) =>
  runningWhere(db, '(started_run < run or cancel_requested and not cancel_delivered)');

/** The runs that should have a workflow by now. */
export const startedRuns = (db: Database) =>
  runningWhere(db, 'started_run = run and not exists (select from groups g where g.id = group_id and start_requested)');

/** Changes nothing if the campaign has been resumed since this run. */
export const updateRun = (
  db: Database,
  run: Pick<RunState, 'id' | 'run'> & Partial<RunState>,
  change: Partial<CampaignRow>,
) => db.em.nativeUpdate(CampaignEntity, run, change);

/** Locks the campaign until the commit. Returns false if it has been resumed since this run. */
export const lockRun = async (db: Database, id: string, run: number): Promise<boolean> =>
  (await db.query('select from campaigns where id = $1 and run = $2 for no key update', [id, run])).length > 0;

export const countCampaigns = (db: Database, filter: Partial<RunState> = {}) => db.em.count(CampaignEntity, filter);
