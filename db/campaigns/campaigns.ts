import type { CampaignUsage } from '../../domain/campaigns/campaign.ts';
import { notFound } from '../../domain/common/errors.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { UnsupportedProbes } from '../../domain/probes/unsupported-probes.ts';
import type { Database } from '../core/database.ts';
import { CampaignEntity, type CampaignRow } from '../entities/campaigns.ts';
import { newId } from '../core/ids.ts';
import { toPage, where } from '../core/rows.ts';
import { UNSUPPORTED_COLUMNS } from './unsupported-probes.ts';

export type NewCampaign = Pick<CampaignRow, 'name' | 'engine' | 'target_model' | 'plan' | 'created_by'> &
  Partial<CampaignRow>;

export async function insertCampaign(db: Database, campaign: NewCampaign): Promise<string> {
  const id = newId('cmp');
  await db.em.insert(CampaignEntity, {
    id,
    status: 'CREATED',
    budget: {},
    imported: false,
    run: 0,
    started_run: 0,
    cancel_requested: false,
    cancel_delivered: false,
    created_at: new Date(),
    ...campaign,
    // MikroORM would store an option that is undefined as null, which no schema of options accepts.
    plan: JSON.parse(JSON.stringify(campaign.plan)) as CampaignRow['plan'],
  });
  return id;
}

/** With `forUpdate`, inside a transaction, nobody else changes the campaign until the commit. */
export async function getCampaignRow(db: Database, id: string, { forUpdate = false } = {}): Promise<CampaignRow> {
  if (forUpdate) await db.query('select from campaigns where id = $1 for no key update', [id]);
  return db.em.findOneOrFail(CampaignEntity, { id }, { failHandler: () => notFound('campaign', id) });
}

export async function updateCampaign(db: Database, id: string, change: Partial<CampaignRow>): Promise<void> {
  await db.em.nativeUpdate(CampaignEntity, { id }, change);
}

export interface CampaignFilter {
  id?: string;
  status?: string[];
  engine?: string;
  agent_id?: string;
  group_id?: string;
  schedule_id?: string;
  /** Retests are listed only when they are asked for: by this, by `id`, or by `with_retests`. */
  retest_of?: string;
  with_retests?: boolean;
}

export interface CampaignProgress extends UnsupportedProbes {
  agent_name: string | null;
  agent_removed: boolean;
  baseline_deleted: boolean;
  total_probes: number;
  completed_probes: number;
  pending_tickets: number;
  shard_notes: string[][] | null;
  run_notes: string[] | null;
  usage: CampaignUsage;
  has_worker: boolean;
}

/** An expression for the `CampaignUsage` of the rows of `usage` that meet the condition. */
export const sumUsage = (condition: string) => `(select to_json(spent) from (
  select coalesce(sum(requests), 0) as requests, coalesce(sum(prompt_tokens), 0) as prompt_tokens,
    coalesce(sum(completion_tokens), 0) as completion_tokens, coalesce(sum(cost), 0) as cost
  from usage where ${condition}) spent)`;

/** Newest first. */
export async function listCampaignRows(
  db: Database,
  filter: CampaignFilter & PageRequest,
): Promise<Page<CampaignRow & CampaignProgress>> {
  const { sql, params } = where({
    'id = ?': filter.id,
    'status = any(?)': filter.status,
    'engine = ?': filter.engine,
    'agent_id = ?': filter.agent_id,
    'group_id = ?': filter.group_id,
    'schedule_id = ?': filter.schedule_id,
    'retest_of = ?': filter.retest_of,
    '(retest_of is null or ?)': Boolean(filter.id ?? filter.retest_of ?? filter.with_retests),
    'id < ?': filter.cursor,
  });
  const rows = await db.query<CampaignRow & CampaignProgress>(
    `select c.*, progress.*, (select name from agents where id = c.agent_id and not internal) as agent_name,
       exists (select from agents where id = c.agent_id and archived) as agent_removed,
       c.baseline_id is not null and not exists (select from campaigns where id = c.baseline_id) as baseline_deleted,
       (select count(*) from tickets where status = 'PENDING' and campaign_id = c.id) as pending_tickets,
       exists (select from workers where c.engine = any(engines) and seen_at > now() - interval '20 s') as has_worker,
       (select json_agg(note order by note) from campaign_notes where campaign_id = c.id) as run_notes, ${UNSUPPORTED_COLUMNS},
       ${sumUsage('campaign_id = c.id')} as usage
     from (select * from campaigns where ${sql} order by id desc limit ${filter.limit + 1}) c, lateral (
       select coalesce(sum(greatest(planned, completed)), 0) as total_probes,
         coalesce(sum(greatest(completed, least(answered, planned))), 0) as completed_probes,
         json_agg(notes order by index) filter (where notes is not null) as shard_notes
       from shards where campaign_id = c.id) progress
     order by c.id desc`,
    params,
  );
  return toPage(rows, filter);
}

/** Removes a campaign with every prompt and answer in it. The audit trail stays. */
export async function deleteCampaignRows(db: Database, id: string): Promise<void> {
  await db.transaction(async () => {
    for (const table of ['tickets', 'results', 'usage', 'events', 'occurrences', 'slot_holdings', 'target_sessions']) {
      await db.query(`delete from ${table} where campaign_id = $1`, [id]);
    }
    await db.query('delete from deliveries where subject = $1', [id]);
    await db.query('delete from campaigns where id = $1', [id]);
  });
}
