import { type ArtifactKey, readArtifact, writeArtifact } from '../../db/campaigns/artifacts.ts';
import { type Database, lock } from '../../db/core/database.ts';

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
