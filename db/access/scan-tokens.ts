import type { RequiredEntityData } from '@mikro-orm/postgresql';
import { notFound } from '../../domain/common/errors.ts';
import type { PageRequest } from '../../domain/common/page.ts';
import type { Database } from '../core/database.ts';
import { newId } from '../core/ids.ts';
import { findPage } from '../core/pages.ts';
import type { CampaignRow } from '../entities/campaigns.ts';
import { ScanTokenEntity, type ScanTokenRow } from '../entities/access.ts';

export const insertScanToken = (db: Database, token: RequiredEntityData<ScanTokenRow>) =>
  db.em.insert(ScanTokenEntity, token);

export const findLiveScanToken = (db: Database, hash: string) =>
  db.em.findOne(ScanTokenEntity, { hash, revoked_at: null, expires_at: { $gt: new Date() } });

/** The id of the token under which a campaign's shards take their leases. It is made if none is live. */
export async function ensureCampaignToken(db: Database, campaign: CampaignRow): Promise<string> {
  const { id: campaign_id, agent_id, engine: purpose, created_by } = campaign;
  const own = { campaign_id, hash: null, revoked_at: null };
  const live = await db.em.findOne(ScanTokenEntity, own);
  return (
    live?.id ?? insertScanToken(db, { ...own, id: newId('stk'), agent_id, purpose, created_by, created_at: new Date() })
  );
}

/** Newest first. */
export function listScanTokens(
  db: Database,
  { by_hand, ...request }: PageRequest & { agent_id?: string; campaign_id?: string; by_hand?: boolean },
) {
  // `findPage` is typed for equal values, and hands any condition on to the ORM.
  const hasSecret = by_hand ? { hash: { $ne: null } as never } : {};
  return findPage(db, ScanTokenEntity, { ...request, ...hasSecret }, 'desc', ['hash']);
}

/** A campaign's own token is revoked by cancelling the campaign. */
export async function revokeScanToken(db: Database, id: string): Promise<void> {
  const revoked = await db.em.nativeUpdate(ScanTokenEntity, { id, hash: { $ne: null } }, { revoked_at: new Date() });
  if (revoked === 0) throw notFound('scan token that was minted by hand with the id', id);
}
