import { ensureCampaignToken } from '../../../db/access/scan-tokens.ts';
import { getCampaignRow, insertCampaign, type NewCampaign } from '../../../db/campaigns/campaigns.ts';
import { takeLease } from '../../../db/campaigns/leases.ts';
import { insertShards } from '../../../db/campaigns/shards.ts';
import type { Database } from '../../../db/core/database.ts';
import { newId } from '../../../db/core/ids.ts';
import type { Authority } from '../../../db/tickets/writes.ts';

/** A running campaign with a target of its own, and a lease on its one shard of 10 probes. */
export async function addLeasedCampaign(db: Database, fields: Partial<NewCampaign> = {}) {
  const agent_id = newId('agt');
  await db.query(
    `insert into agents (id, name, sealed, masked, config, internal, archived, revision, created_at)
     values ($1, 'target', '', '{}', '{"approval_ttl_seconds": 60}', false, false, 1, now())`,
    [agent_id],
  );
  const plan = {
    options: { seed: 1 },
    target: {},
    helpers: {},
    concurrency: 1,
    parallel_shards: 1,
    versions: {},
    notes: [],
    not_applicable: [],
  };
  const campaign = { name: 'scan', engine: 'native', target_model: 'm', created_by: 'test', agent_id, plan };
  const id = await insertCampaign(db, { ...campaign, status: 'RUNNING', run: 1, ...fields });
  await insertShards(db, id, [{ label: 'all', planned: 10, spec: {} }]);
  const token = await ensureCampaignToken(db, await getCampaignRow(db, id));
  const { lease, secret } = (await takeLease(db, token, 0))!;
  const authority: Authority = { ...lease, agent_id, revision: 1, token_id: null };
  return { id, token, lease, secret, authority };
}
