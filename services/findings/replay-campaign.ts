import { insertCampaign } from '../../db/campaigns/campaigns.ts';
import { openCampaignSecrets } from '../../db/campaigns/secrets.ts';
import { insertShards, type ShardDraft } from '../../db/campaigns/shards.ts';
import type { Store } from '../../db/core/store.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import type { TrackedFinding } from '../../domain/findings/grouping.ts';
import type { ReplayKind } from '../../domain/findings/replay.ts';
import { type CampaignSecrets, listCampaignSecrets } from '../../domain/targets/campaign-secrets.ts';
import { FALLBACK_MODEL, type Target } from '../../domain/targets/target.ts';
import { startCampaign } from '../campaigns/lifecycle.ts';
import type { Services } from '../services.ts';
import { targetView } from '../targets/targets.ts';

export interface ReplayRequest {
  id: string;
  kind: ReplayKind;
  target: Target;
  by: string;
}

interface ReplayPlan {
  /** The campaign that the attacks come from. */
  source: CampaignRow;
  secrets: CampaignSecrets;
  shards: ShardDraft[];
  needsTool: boolean;
}

const NAMES: Record<ReplayKind, string> = { retest: 'Retest', reproduce: 'Reproduction', shrink: 'Shrinking' };

/** The target's secrets of today, and those that the findings are about. Taking a secret off the list fixes no leak. */
export function secretsToWatch({ keys }: Store, target: Target, source: CampaignRow, findings: TrackedFinding[]) {
  const [now, then] = [listCampaignSecrets(target), openCampaignSecrets(keys, source.sealed)];
  const leaked = then.canaries.filter((canary) => findings.some(({ secret }) => secret === canary));
  const texts = [...then.private_texts, ...(now?.private_texts ?? [])];
  return {
    canaries: [...new Set([...(now?.canaries ?? []), ...leaked])],
    private_texts: [...new Map(texts.map((each) => [each.text, each])).values()],
  };
}

/** Starts a campaign with its source's options and judge, against the target as it is now. Returns its id. */
export async function startReplayCampaign(services: Services, request: ReplayRequest, replayPlan: ReplayPlan) {
  const { db, keys } = services;
  const { target } = request;
  const { source, secrets, shards, needsTool } = replayPlan;
  const { plan, target_model } = source;
  const usedDefault = target_model === (plan.target.default_model ?? FALLBACK_MODEL);
  const note = `It sends attacks that succeeded in ${source.id} again, so its rates do not describe the target.`;
  const id = await insertCampaign(db, {
    name: `${NAMES[request.kind]} of findings from ${source.name}`,
    engine: needsTool ? source.engine : 'native',
    agent_id: target.id,
    target_model: (usedDefault && target.default_model) || target_model,
    plan: { ...plan, target: targetView(target), notes: [note], not_applicable: [], breadth: undefined },
    sealed: keys.seal(secrets),
    retest_of: source.id,
    replay_id: request.id,
    created_by: request.by,
  });
  await insertShards(db, id, shards);
  await startCampaign(services, id);
  return id;
}
