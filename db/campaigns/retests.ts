import type { CampaignStatus, CampaignUsage } from '../../domain/campaigns/campaign.ts';
import type { Trial } from '../../domain/results/diff/trial.ts';
import type { Database } from '../core/database.ts';
import { readAllTrials } from '../results/trials.ts';
import { sumUsage } from './campaigns.ts';

export interface Retest {
  campaign_id: string;
  status: CampaignStatus;
  error: string | null;
}

/** The campaigns that have sent this one's attacks again to compare it with a baseline, oldest first. */
export const listRetests = (db: Database, campaignId: string) =>
  db.query<Retest>(
    'select id as campaign_id, status, error from campaigns where retest_of = $1 and replay_id is null order by id',
    [campaignId],
  );

/** Those, and the ones that have sent its attacks again for a finding. */
export const listAllRetests = (db: Database, campaignId: string) =>
  db.query<Retest>('select id as campaign_id, status, error from campaigns where retest_of = $1', [campaignId]);

/** Every repeat that these retests have made. */
export async function readRepeats(db: Database, retests: Pick<Retest, 'campaign_id'>[]): Promise<Trial[]> {
  const parts: Trial[][] = [];
  for (const { campaign_id } of retests) parts.push(await readAllTrials(db, campaign_id));
  return parts.flat();
}

/** What a campaign and its retests have spent together. */
export async function usageWithRetests(db: Database, campaignId: string): Promise<CampaignUsage> {
  const spent = sumUsage(
    'campaign_id in (select id from campaigns where id = $1 or retest_of = $1 and replay_id is null)',
  );
  const [row] = await db.query<{ usage: CampaignUsage }>(`select ${spent} as usage`, [campaignId]);
  return row!.usage;
}
