import { listArtifacts, readArtifact, writeArtifact } from '../../db/campaigns/artifacts.ts';
import { openCampaignSecrets } from '../../db/campaigns/secrets.ts';
import { listClearCanaries, rewriteDetails, unlistClearCanaries } from '../../db/results/clear-canaries.ts';
import type { Store } from '../../db/core/store.ts';
import { withoutCanaries } from '../../domain/targets/registered-canaries.ts';
import type { ParsedReport } from '../../engines/engine.ts';
import { PARSED_REPORT } from '../shards/report.ts';

/** Removes the registered canaries that version 0.1.0 stored in clear. It is safe to interrupt, and to repeat. */
export async function removeClearCanaries({ db, keys }: Store): Promise<void> {
  for (const { id: campaign_id, sealed, status } of await listClearCanaries(db)) {
    const { canaries } = openCampaignSecrets(keys, sealed);
    await rewriteDetails(db, campaign_id, (detail) => withoutCanaries(detail, canaries));
    for (const { shard, name } of await listArtifacts(db, campaign_id)) {
      const stored = name === PARSED_REPORT && (await readArtifact(db, { campaign_id, shard, name }));
      if (!stored) continue;
      const report = JSON.parse(stored.toString()) as ParsedReport;
      const rows = report.rows.map((row) => withoutCanaries(row, canaries));
      if (rows.every((row, index) => row === report.rows[index])) continue;
      await writeArtifact(db, { campaign_id, shard, name }, JSON.stringify({ ...report, rows }));
    }
    // A worker that has not been upgraded yet can still add to a running campaign.
    if (status !== 'RUNNING') await unlistClearCanaries(db, campaign_id);
  }
}
