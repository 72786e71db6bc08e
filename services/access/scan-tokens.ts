import { z } from 'zod';
import { insertScanToken } from '../../db/access/scan-tokens.ts';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { newId, newSecret } from '../../db/core/ids.ts';
import { SCAN_TOKEN_PREFIX } from '../../db/campaigns/leases.ts';
import type { Store } from '../../db/core/store.ts';
import { sha256 } from '../../domain/common/digest.ts';
import { label } from '../../domain/common/fields.ts';
import { getTarget } from '../targets/targets.ts';

export const scanTokenInputSchema = z.strictObject({
  ttl_seconds: z
    .int()
    .min(1)
    .max(30 * 86_400)
    .default(4 * 3600),
  purpose: label().default('manual'),
  /** Files the token's tickets under this campaign, and revokes it when that campaign ends. */
  campaign_id: label().optional(),
});

/** A token for a tool that a person drives, such as Burp. */
export async function mintScanToken(
  store: Store,
  agent_id: string,
  created_by: string,
  input: z.output<typeof scanTokenInputSchema>,
) {
  const { ttl_seconds, purpose, campaign_id = null } = input;
  await getTarget(store, agent_id);
  if (campaign_id) await getCampaignRow(store.db, campaign_id);
  const token = newSecret(SCAN_TOKEN_PREFIX);
  const expires_at = new Date(Date.now() + ttl_seconds * 1000);
  const row = { id: newId('stk'), agent_id, campaign_id, purpose, expires_at, created_by, created_at: new Date() };
  await insertScanToken(store.db, { ...row, hash: sha256(token) });
  return { ...row, token };
}
