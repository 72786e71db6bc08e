import type { Learned } from '../../domain/tap/learning.ts';
import type { Database } from '../core/database.ts';

export async function findLearned(db: Database, campaignId: string): Promise<Learned | null> {
  const sql = 'select method, learned from tap_learning where campaign_id = $1';
  const [row] = await db.query<Pick<Learned, 'method'> & { learned: Learned }>(sql, [campaignId]);
  return row ? { ...row.learned, method: row.method } : null;
}

/** Two shards can learn at once. The first to finish decides for both. */
export async function settleLearned(db: Database, campaignId: string, learned: Learned): Promise<Learned> {
  const sql = 'insert into tap_learning values ($1, $2, $3) on conflict do nothing';
  await db.query(sql, [campaignId, learned.method, JSON.stringify(learned)]);
  return (await findLearned(db, campaignId)) ?? learned;
}

/** For a sandbox that turns out to make calls with no sign of their probe. */
export async function requireTurns(db: Database, campaignIds: string[]): Promise<void> {
  await db.query(`update tap_learning set method = 'turns' where campaign_id = any($1) and method <> 'turns'`, [
    campaignIds,
  ]);
}
