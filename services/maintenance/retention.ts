import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  countOlder,
  deleteExpiredRows,
  deleteTicketsOutsideCampaigns,
  lockOldCampaign,
  unknownCampaigns,
} from '../../db/maintenance/retention.ts';
import { recordAudit } from '../../db/access/audit.ts';
import { deleteCampaign } from '../campaigns/lifecycle.ts';
import { CAMPAIGN_FOLDERS, eraseEngineCopies, removeLocalFiles } from '../campaigns/local-files.ts';
import type { Services } from '../services.ts';
import { readSettings } from '../settings/settings.ts';

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);

export const previewRetention = ({ db }: Services, days: number) => countOlder(db, daysAgo(days));

/** Deletes what is older than the `retention_days` setting, and whatever has expired. */
export async function applyRetention(services: Services): Promise<void> {
  const { db } = services;
  const { retention_days } = await readSettings(services);
  if (retention_days) {
    const before = daysAgo(retention_days);
    while (await deleteOneOlder(services, before));
    await deleteTicketsOutsideCampaigns(db, before);
  }
  await deleteExpiredRows(db);
  await removeStrayWorkingCopies(services);
  await eraseEngineCopies(services);
}

/** The row is locked as it is chosen, so that a campaign that is resumed, or that another process takes, is left alone. */
function deleteOneOlder(services: Services, before: Date): Promise<boolean> {
  const { db } = services;
  return db.transaction(async () => {
    const campaign = await lockOldCampaign(db, before);
    if (!campaign) return false;
    await recordAudit(db, { actor: 'retention', action: 'campaign.delete', subject: campaign.id });
    await deleteCampaign(services, campaign.id);
    return true;
  });
}

/** Each worker has its own folder, which a deletion through another process does not reach. */
async function removeStrayWorkingCopies(services: Services): Promise<void> {
  const listed = CAMPAIGN_FOLDERS.map((folder) => readdir(join(services.dataDir, folder)).catch(() => []));
  const folders = (await Promise.all(listed)).flat();
  for (const { id } of await unknownCampaigns(services.db, folders)) await removeLocalFiles(services, id);
}
