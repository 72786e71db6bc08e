import { getCampaignRow } from '../db/campaigns/campaigns.ts';
import { findLiveScanToken } from '../db/access/scan-tokens.ts';
import { findTarget } from '../db/targets.ts';
import type { FrozenPlan } from '../db/entities/campaigns.ts';
import { findLease, type Lease, SCAN_TOKEN_PREFIX } from '../db/campaigns/leases.ts';
import type { Store } from '../db/core/store.ts';
import { sha256 } from '../domain/common/digest.ts';
import { Problem } from '../domain/common/errors.ts';

export const AGENT_KEY_PREFIX = 'aisrf_agent_';

/** Who sends through the gateway. `server` is Probeyard itself, on behalf of a signed-in user. */
export type Caller =
  | { kind: 'agent_key'; agent_id: string; key_hash: string }
  | { kind: 'scan_token'; agent_id: string; token_id: string; campaign_id: string | null }
  | { kind: 'server'; agent_id: string }
  | LeaseCaller;

export interface LeaseCaller extends Lease, Pick<FrozenPlan, 'concurrency' | 'helpers' | 'target'> {
  kind: 'lease';
  agent_id: string;
  model: string;
  budgeted: boolean;
  auto_concurrency?: boolean;
}

export const unauthorized = () =>
  new Problem(401, 'invalid_api_key', 'The agent key or scan token is missing, wrong, expired or revoked.');

/** Says who a bearer secret belongs to. Whether they may still send is checked again when a ticket is released. */
export async function authenticate(store: Store, bearer: string): Promise<Caller> {
  const hash = sha256(bearer);
  if (!bearer.startsWith(SCAN_TOKEN_PREFIX)) {
    const owner = await findTarget(store, { key_hash: hash });
    if (!owner) throw unauthorized();
    return { kind: 'agent_key', agent_id: owner.id, key_hash: hash };
  }
  const lease = await findLease(store.db, hash);
  if (lease) return leaseCaller(store, lease);
  const token = await findLiveScanToken(store.db, hash);
  if (!token?.agent_id) throw unauthorized();
  return { kind: 'scan_token', agent_id: token.agent_id, token_id: token.id, campaign_id: token.campaign_id ?? null };
}

export async function leaseCaller({ db }: Store, lease: Lease): Promise<LeaseCaller> {
  const { agent_id, target_model: model, plan, budget } = await getCampaignRow(db, lease.campaign_id);
  const { concurrency, helpers, target } = plan;
  const budgeted = Object.keys(budget).length > 0;
  const limits = { concurrency, budgeted, auto_concurrency: plan.auto_concurrency };
  return { kind: 'lease', ...lease, agent_id: agent_id ?? '', model, helpers, target, ...limits };
}
