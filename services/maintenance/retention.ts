import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { recordAudit } from '../access/audit.ts';
import { deleteCampaign } from '../campaigns/lifecycle.ts';
import { CAMPAIGN_FOLDERS, eraseEngineCopies, removeLocalFiles } from '../campaigns/local-files.ts';
import type { Services } from '../services.ts';
import { readSettings } from '../settings/settings.ts';

/** Rows that have run out, whatever the settings say. */
const SPENT = [
  'api_tokens where expires_at < now()',
  `workers where seen_at < now() - interval '1 day'`,
  `events where type = 'results' and created_at < now() - interval '1 day'`,
  `target_sessions where campaign_id is null and updated_at < now() - interval '1 day'`,
  `deliveries where created_at < now() - interval '30 days'`,
  'groups g where not exists (select from campaigns where group_id = g.id)',
];

/** Deletes what is older than the `retention_days` setting, and whatever has merely run out. */
export async function applyRetention(services: Services): Promise<void> {
  const { db } = services;
  const { retention_days } = await readSettings(services);
  if (retention_days) {
    const before = new Date(Date.now() - retention_days * 86_400_000);
    while (await deleteOneOlder(services, before));
    await db.query('delete from tickets where campaign_id is null and finished_at < $1', [before]);
  }
  for (const rows of SPENT) await db.query(`delete from ${rows}`);
  await removeStrayWorkingCopies(services);
  await eraseEngineCopies(services);
}

/** The row is locked as it is chosen, so that a campaign that is resumed, or that another process takes, is left alone. */
function deleteOneOlder(services: Services, before: Date): Promise<boolean> {
  const { db } = services;
  return db.transaction(async () => {
    // An import has its report's dates, and its age counts from when it came.
    const oldest = `select id from campaigns c where coalesce(imported_at, finished_at) < $1
      and not exists (select from campaigns where retest_of = c.id and status = 'RUNNING')
      order by id limit 1 for update skip locked`;
    const [campaign] = await db.query<{ id: string }>(oldest, [before]);
    if (!campaign) return false;
    await deleteCampaign(services, campaign.id);
    await recordAudit(db, { actor: 'retention', action: 'campaign.delete', subject: campaign.id });
    return true;
  });
}

/** Each worker has its own folder, which a deletion through another process does not reach. */
async function removeStrayWorkingCopies(services: Services): Promise<void> {
  const listed = CAMPAIGN_FOLDERS.map((folder) => readdir(join(services.dataDir, folder)).catch(() => []));
  const folders = (await Promise.all(listed)).flat();
  const strays = await services.db.query<{ id: string }>(
    `select id from unnest($1::text[]) as id where id like 'cmp\\_%' except select id from campaigns`,
    [folders],
  );
  for (const { id } of strays) await removeLocalFiles(services, id);
}
