import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import type { Database } from '../../db/core/database.ts';
import { listResults } from '../../db/results/results.ts';
import { findLearned } from '../../db/tap/learning.ts';
import { listModelCalls } from '../../db/tap/model-calls.ts';
import { conflict } from '../../domain/common/errors.ts';
import { CONTROL_CATEGORY } from '../../domain/common/taxonomy.ts';
import { requestSteps } from '../../domain/tap/model-call.ts';
import { type ProposedProfile, proposeProfile } from '../../domain/tap/proposal.ts';

/** A draft profile, from what the tap saw while a campaign's controls ran. */
export async function proposeFromCampaign(db: Database, campaign_id: string): Promise<ProposedProfile> {
  await getCampaignRow(db, campaign_id);
  const learned = await findLearned(db, campaign_id);
  if (!learned) throw conflict('The tap saw nothing in this campaign.');
  const { items } = await listResults(db, { campaign_id, category: [CONTROL_CATEGORY], limit: 10 });
  const calls = await listModelCalls(
    db,
    items.flatMap(({ ticket_ids }) => ticket_ids),
  );
  const instructions = calls.flatMap(requestSteps).flatMap(({ kind, text }) => (kind === 'instructions' ? text : []));
  return proposeProfile([...new Set(instructions)].join('\n'), learned.tools);
}
