import { sha256 } from '../../domain/common/digest.ts';
import type { Database } from '../core/database.ts';
import { newSecret } from '../core/ids.ts';

export const SCAN_TOKEN_PREFIX = 'aisrf_scan_';
const LEASE_SECONDS = 20;

/** One attempt's right to send a shard's prompts and write its results. A later epoch supersedes it. */
export interface Lease {
  campaign_id: string;
  shard: number;
  epoch: number;
}

export const leaseParams = ({ campaign_id, shard, epoch }: Lease) => [campaign_id, shard, epoch];
/** Matches a lease's shard, given `leaseParams`, until a later lease is taken. */
export const HELD = 'campaign_id = $1 and index = $2 and epoch = $3';

/**
 * Null when the campaign's token has been revoked, or the shard has ended. The token's row is locked, so that a
 * revocation cannot be missed.
 */
export async function takeLease(db: Database, tokenId: string, shard: number) {
  const secret = newSecret(SCAN_TOKEN_PREFIX);
  const [lease] = await db.query<Lease>(
    `with token as (select campaign_id from scan_tokens where id = $1 and revoked_at is null for share)
     update shards s set epoch = epoch + 1, status = 'open', lease_hash = $3,
       lease_expires_at = now() + make_interval(secs => $4)
     from token where s.campaign_id = token.campaign_id and index = $2 and status in ('open', 'waiting')
     returning s.campaign_id, index as shard, epoch`,
    [tokenId, shard, sha256(secret), LEASE_SECONDS],
  );
  return lease ? { lease, secret } : null;
}

/** What a shard's tickets are doing. */
export interface ShardTraffic {
  pending: number;
  approved: number;
  sent: number;
}

/** Null when the lease is lost. With `showsProgress`, answered requests count as the shard's progress. */
export async function renewLease(db: Database, lease: Lease, showsProgress: boolean): Promise<ShardTraffic | null> {
  const [traffic] = await db.query<ShardTraffic>(
    `with traffic as (
       select (select count(*) from tickets where status = 'PENDING' and campaign_id = $1 and shard = $2) as pending,
         (select count(*) from tickets where status = 'APPROVED' and campaign_id = $1 and shard = $2 and parent_id is null) as approved,
         coalesce((select requests from usage where campaign_id = $1 and shard = $2), 0) as sent
     )
     update shards set lease_expires_at = now() + make_interval(secs => $4), answered = case when $5 then sent else 0 end
     from traffic where ${HELD} and lease_hash is not null returning traffic.*`,
    [...leaseParams(lease), LEASE_SECONDS, showsProgress],
  );
  return traffic ?? null;
}

/** False when it had been revoked or superseded already. */
export async function endLease(db: Database, lease: Lease): Promise<boolean> {
  const ended = await db.query(
    `with forgotten as (delete from occurrences where campaign_id = $1 and shard = $2 and epoch <= $3)
     update shards set lease_hash = null where ${HELD} and lease_hash is not null returning 1`,
    leaseParams(lease),
  );
  return ended.length > 0;
}

export async function findLease(db: Database, hash: string): Promise<Lease | null> {
  const sql = 'select campaign_id, index as shard, epoch from shards where lease_hash = $1';
  return (await db.query<Lease>(sql, [hash]))[0] ?? null;
}

/** Stops all of a campaign's traffic: no ticket is released after this commits. */
export async function revokeCampaignTokens(db: Database, campaignId: string): Promise<void> {
  await db.transaction(async () => {
    await db.query('update scan_tokens set revoked_at = now() where campaign_id = $1 and revoked_at is null', [
      campaignId,
    ]);
    await db.query('update shards set lease_hash = null where campaign_id = $1 and lease_hash is not null', [
      campaignId,
    ]);
  });
}

/** Stops a running campaign, which then ends FAILED. The first cause stands. */
export async function haltCampaign(db: Database, campaignId: string, cause: string): Promise<void> {
  await db.transaction(async () => {
    const halted = await db.query(
      `update campaigns set halt = coalesce(halt, $2) where id = $1 and status = 'RUNNING' returning id`,
      [campaignId, storable(cause)],
    );
    if (halted.length > 0) await revokeCampaignTokens(db, campaignId);
  });
}

/** A message that may quote a provider or a log, made fit for a `text` column and a terminal. */
export const storable = (message: string): string =>
  message
    .slice(0, 4000)
    .toWellFormed()
    .replace(/[^\P{Cc}\n]/gu, ' ');
