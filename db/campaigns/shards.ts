import { ShardEntity, type ShardRow } from '../entities/campaigns.ts';
import type { Database } from '../core/database.ts';
import { type Lease, leaseParams, storable, HELD } from './leases.ts';
import { rowSet } from '../core/rows.ts';

/** How often a shard may fall short before the campaign gives up on it. */
const MAX_FAILURES = 3;

export interface ShardDraft {
  label: string;
  planned: number;
  spec: unknown;
  first?: boolean;
}

export type Shard = ShardDraft & Pick<ShardRow, 'index' | 'status' | 'completed' | 'epoch' | 'error'>;

const DRAFTS = rowSet<ShardDraft & { offset_: number }>({
  offset_: 'int',
  label: 'text',
  planned: 'int',
  spec: 'json',
  first: 'bool',
});

/** Changes nothing once a later lease has the shard. */
const updateHeld = (db: Database, { campaign_id, shard, epoch }: Lease, change: Partial<ShardRow>) =>
  db.em.nativeUpdate(ShardEntity, { campaign_id, index: shard, epoch }, change);

/** Appends shards to a campaign's plan. */
export async function insertShards(db: Database, campaignId: string, shards: readonly ShardDraft[]): Promise<void> {
  await db.query(
    `insert into shards (campaign_id, index, label, planned, spec, first)
     select $6, (select count(*) from shards where campaign_id = $6) + offset_, label, planned, spec, first from ${DRAFTS.from}`,
    [
      ...DRAFTS.params(shards.map((shard, offset_) => ({ first: false, ...shard, spec: shard.spec ?? {}, offset_ }))),
      campaignId,
    ],
  );
}

/** Adds the shards that a run has generated, once for each shard. */
export function extendPlan(db: Database, lease: Lease, shards: readonly ShardDraft[], notes: string[]): Promise<void> {
  return db.transaction(async () => {
    await db.query('select from campaigns where id = $1 for no key update', [lease.campaign_id]);
    const first = await db.query(
      `update shards set extended = true, notes = $4 where ${HELD} and not extended returning 1`,
      [...leaseParams(lease), JSON.stringify(notes)],
    );
    if (first.length > 0) await insertShards(db, lease.campaign_id, shards);
  });
}

export async function getShard(db: Database, campaignId: string, index: number): Promise<Shard> {
  const [shard] = await db.query<Shard>(
    'select index, label, spec, status, planned, completed, epoch, error from shards where campaign_id = $1 and index = $2',
    [campaignId, index],
  );
  if (!shard) throw new Error(`Campaign ${campaignId} has no shard ${index}.`);
  return shard;
}

/** The shards that may run now. While a `first` one is not done, even if it has failed, no other is among them. */
export const unfinishedShards = (db: Database, campaignId: string, limit: number) =>
  db.query<{ index: number; label: string; first: boolean }>(
    `select index, label, first from shards where campaign_id = $1 and status in ('open', 'waiting')
       and (first or not exists (select from shards where campaign_id = $1 and first and status <> 'done'))
     order by index limit $2`,
    [campaignId, limit],
  );

export const listShards = (db: Database, campaignId: string) =>
  db.query<Omit<Shard, 'spec'>>(
    'select index, label, status, planned, completed, epoch, error from shards where campaign_id = $1 order by index',
    [campaignId],
  );

export async function setPlanned(db: Database, lease: Lease, planned: number): Promise<void> {
  await db.query(
    `update shards set planned = $4 - (select count(*) from unsupported_probes where campaign_id = $1 and shard = $2)
     where ${HELD}`,
    [...leaseParams(lease), planned],
  );
}

/** Remembers why a run fell short, for the step that reads its report. */
export async function setShardError(db: Database, lease: Lease, error: string | null): Promise<void> {
  await updateHeld(db, lease, { error: error && storable(error) });
}

export async function setShardTables(db: Database, lease: Lease, tables: Record<string, object[]>): Promise<void> {
  await db.query(`update shards set tables = $4 where ${HELD}`, [...leaseParams(lease), JSON.stringify(tables)]);
}

/** `extended` when the shard has added others to the plan. */
export async function completeShard(db: Database, lease: Lease): Promise<'done' | 'extended' | 'incomplete'> {
  const [row] = await db.query<{ extended: boolean }>(
    `update shards set status = 'done', planned = completed, answered = 0, error = null where ${HELD} returning extended`,
    leaseParams(lease),
  );
  return !row ? 'incomplete' : row.extended ? 'extended' : 'done';
}

/** `final` when running the shard again would not help. */
export async function failShard(
  db: Database,
  lease: Lease,
  error: string,
  final = false,
): Promise<'incomplete' | 'failed'> {
  const [row] = await db.query<Pick<Shard, 'status'>>(
    `update shards set failures = failures + 1, error = $4, answered = 0,
       status = case when $5 or failures + 1 >= ${MAX_FAILURES} then 'failed' else 'open' end
     where ${HELD} returning status`,
    [...leaseParams(lease), storable(error), final],
  );
  return row?.status === 'failed' ? 'failed' : 'incomplete';
}

/** Sets a shard aside until one of its `held` tickets is decided. */
export async function parkShard(db: Database, lease: Lease, held: number): Promise<void> {
  await updateHeld(db, lease, { status: 'waiting', held });
}

export const shardsToWake = (db: Database) =>
  db.query<{ campaign_id: string; shards: number[] }>(
    `select s.campaign_id, array_agg(index) as shards from shards s join campaigns c on c.id = s.campaign_id
     where s.status = 'waiting' and c.status = 'RUNNING' and held > (
       select count(*) from tickets t where t.status = 'PENDING' and t.campaign_id = s.campaign_id and t.shard = s.index)
     group by 1`,
  );

export async function markWoken(db: Database, campaignId: string, shards: number[]): Promise<void> {
  await db.em.nativeUpdate(
    ShardEntity,
    { campaign_id: campaignId, index: shards, status: 'waiting' },
    { status: 'open' },
  );
}

/** Opens every shard that is unfinished, or among `withReopenedTickets`. Returns how many. */
export async function reopenShards(db: Database, campaignId: string, withReopenedTickets: number[]): Promise<number> {
  const rows = await db.query(
    `update shards set status = 'open', failures = 0, error = null
     where campaign_id = $1 and (status <> 'done' or index = any($2)) returning 1`,
    [campaignId, withReopenedTickets],
  );
  return rows.length;
}

/** The engine's own tables, such as garak's pass and fail counts, joined across shards. */
export async function engineTables(db: Database, campaignId: string): Promise<Record<string, object[]>> {
  const rows = await db.query<{ tables: Record<string, object[]> }>(
    'select tables from shards where campaign_id = $1 and tables is not null order by index',
    [campaignId],
  );
  const joined: Record<string, object[]> = {};
  for (const [name, table] of rows.flatMap(({ tables }) => Object.entries(tables)))
    (joined[name] ??= []).push(...table);
  return joined;
}
