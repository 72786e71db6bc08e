import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Database } from '../core/database.ts';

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
    await deleteArtifact(db, key);
    await appendArtifact(db, key, content);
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

export async function deleteArtifact(db: Database, key: ArtifactKey): Promise<void> {
  await db.query(`delete from artifacts where ${AT}`, toParams(key));
}

export const listArtifacts = (db: Database, campaignId: string) =>
  db.query<{ shard: number; name: string; size: number }>(
    'select shard, name, sum(size) as size from artifacts where campaign_id = $1 group by 1, 2 order by 1, 2',
    [campaignId],
  );
