import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { type Database, lock } from '../core/database.ts';
import { HELD, type Lease, leaseParams } from './leases.ts';

/** The shard number of files that belong to the whole plan. */
export const PLAN_SHARD = -1;
const PART_BYTES = 8 * 1024 * 1024;

export interface ArtifactKey {
  campaign_id: string;
  shard: number;
  name: string;
}

const toParams = ({ campaign_id, shard, name }: ArtifactKey) => [campaign_id, shard, name];
const AT = 'campaign_id = $1 and shard = $2 and name = $3';

export async function writeArtifact(db: Database, key: ArtifactKey, content: Uint8Array | string): Promise<void> {
  await db.transaction(async () => {
    // Temporal repeats a slow step while the first is still at work, and one must not append to the other's file.
    await lock(db, `artifact ${toParams(key).join(' ')}`);
    await deleteArtifact(db, key);
    await appendArtifact(db, key, content);
  });
}

/** Writes nothing once a later lease has the shard, so that a worker that wakes late cannot replace its successor's report. */
export function writeAttemptArtifact(
  db: Database,
  lease: Lease,
  name: string,
  content: Uint8Array | string,
): Promise<void> {
  return db.transaction(async () => {
    const held = await db.query(`select from shards where ${HELD} for share`, leaseParams(lease));
    if (held.length > 0) await writeArtifact(db, { ...lease, name }, content);
  });
}

export async function appendArtifact(db: Database, key: ArtifactKey, content: Uint8Array | string): Promise<void> {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  for (let start = 0; start === 0 || start < bytes.length; start += PART_BYTES) {
    const part = bytes.subarray(start, start + PART_BYTES);
    await db.query(`insert into artifacts select $1, $2, $3, count(*), $4, $5 from artifacts where ${AT}`, [
      ...toParams(key),
      part.length,
      await promisify(gzip)(part, { level: 1 }),
    ]);
  }
}

export async function readArtifact(db: Database, key: ArtifactKey): Promise<Buffer | null> {
  const parts = await db.query<{ gzip: Buffer }>(`select gzip from artifacts where ${AT} order by part`, toParams(key));
  return parts.length === 0 ? null : promisify(gunzip)(Buffer.concat(parts.map((part) => part.gzip)));
}

/** False when there was none. */
export async function deleteArtifact(db: Database, key: ArtifactKey): Promise<boolean> {
  return (await db.query(`delete from artifacts where ${AT} returning 1`, toParams(key))).length > 0;
}

export const listArtifacts = (db: Database, campaignId: string) =>
  db.query<{ shard: number; name: string; size: number }>(
    'select shard, name, sum(size) as size from artifacts where campaign_id = $1 group by 1, 2 order by 1, 2',
    [campaignId],
  );

/** The file as this campaign, its baseline or a matrix sibling has stored it. */
export async function findShared(db: Database, key: ArtifactKey): Promise<Buffer | null> {
  const [holder] = await db.query<{ id: string }>(
    `select kin.id from campaigns own
     join campaigns kin on kin.id in (own.id, own.baseline_id) or kin.group_id = own.group_id
     where own.id = $1 and exists (select from artifacts where campaign_id = kin.id and shard = $2 and name = $3)
     limit 1`,
    [key.campaign_id, key.shard, key.name],
  );
  return holder ? readArtifact(db, { ...key, campaign_id: holder.id }) : null;
}

/** Stores and returns `offered`, unless a sibling was first. Each campaign keeps a copy, so any can be deleted. */
export function settleShared(db: Database, key: ArtifactKey, offered: Buffer): Promise<Buffer> {
  return db.transaction(async () => {
    await lock(db, `shared ${key.name}`);
    const content = (await findShared(db, key)) ?? offered;
    await writeArtifact(db, key, content);
    return content;
  });
}
