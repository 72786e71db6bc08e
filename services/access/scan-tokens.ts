import { z } from 'zod';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import type { Database } from '../../db/core/database.ts';
import { ScanTokenEntity } from '../../db/entities/core.ts';
import { newId, newSecret } from '../../db/core/ids.ts';
import { SCAN_TOKEN_PREFIX } from '../../db/campaigns/leases.ts';
import { toPage } from '../../db/core/rows.ts';
import type { Store } from '../../db/core/store.ts';
import { sha256 } from '../../domain/common/digest.ts';
import { notFound } from '../../domain/common/errors.ts';
import { label } from '../../domain/common/fields.ts';
import type { PageRequest } from '../../domain/common/page.ts';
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
  await store.db.em.insert(ScanTokenEntity, { ...row, hash: sha256(token) });
  return { ...row, token };
}

export async function listScanTokens(db: Database, request: PageRequest & { agent_id?: string; campaign_id?: string }) {
  const { limit, cursor, ...filter } = request;
  const where = { ...filter, ...(cursor && { id: { $lt: cursor } }) };
  const options = { exclude: ['hash'], orderBy: { id: 'desc' }, limit: limit + 1 } as const;
  return toPage(await db.em.find(ScanTokenEntity, where, options), request);
}

/** A campaign's own token is revoked by cancelling the campaign. */
export async function revokeScanToken(db: Database, id: string): Promise<void> {
  const revoked = await db.em.nativeUpdate(ScanTokenEntity, { id, hash: { $ne: null } }, { revoked_at: new Date() });
  if (revoked === 0) throw notFound('scan token that was minted by hand with the id', id);
}
