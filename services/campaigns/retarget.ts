import { isDeepStrictEqual } from 'node:util';
import { updateCampaign } from '../../db/campaigns/campaigns.ts';
import { hasTargetAnswered, retireTargetTickets } from '../../db/tickets/decisions.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import { findTarget } from '../../db/targets.ts';
import { sealCampaignSecrets } from '../../db/campaigns/secrets.ts';
import { reopenShards } from '../../db/campaigns/shards.ts';
import { type Target, FALLBACK_MODEL } from '../../domain/targets/target.ts';
import type { TargetCorrection } from '../../domain/campaigns/campaign.ts';
import { conflict } from '../../domain/common/errors.ts';
import { isSameSystem } from '../../domain/targets/system.ts';
import { targetView, resolveCapabilities, getTarget } from '../targets/targets.ts';
import type { Services } from '../services.ts';

/**
 * One campaign tests one system. Before a run, it takes over a corrected address or model if nothing has answered it
 * yet, and refuses one otherwise. Call it with the campaign's row locked.
 */
export async function applyTargetCorrection(services: Services, campaign: CampaignRow, given: TargetCorrection = {}) {
  const { db, keys } = services;
  const { id, plan } = campaign;
  const target = given.agent_id
    ? await getTarget(services, given.agent_id)
    : await findTarget(services, { id: campaign.agent_id ?? '' });
  if (!target || !campaign.agent_id) {
    if (given.agent_id ?? given.target_model)
      throw conflict('The campaign tests a file, so it has no target to correct.');
    return;
  }
  if (target.archived) throw conflict("The campaign's target has been removed, so nothing more can be sent to it.");
  // A retest belongs to the system that answered the campaign which it repeats.
  const answered = Boolean(campaign.retest_of) || (await hasTargetAnswered(db, id));
  const target_model = given.target_model ?? (answered ? campaign.target_model : correctedModel(campaign, target));
  const moved = target.id !== campaign.agent_id || !isSameSystem(plan.target, target.upstream);
  if (!moved && target_model === campaign.target_model) return;

  if (answered) {
    const what = moved ? 'address or settings' : 'model';
    throw conflict(
      `The target has already answered this campaign, so its ${what} cannot change. Put the old ${what} back, or start a new campaign.`,
    );
  }
  if (moved && !isDeepStrictEqual(resolveCapabilities(target), plan.target.capabilities)) {
    throw conflict(
      'The target no longer takes the kinds of prompt that the campaign was planned for. Start a new campaign.',
    );
  }
  if (plan.target.sandbox && !target.sandbox) {
    throw conflict('The campaign was planned for a sandbox, and could make real tools act. Start a new campaign.');
  }
  await reopenShards(db, id, await retireTargetTickets(db, id));
  await updateCampaign(db, id, {
    agent_id: target.id,
    target_model,
    plan: { ...plan, target: JSON.parse(JSON.stringify(targetView(target))) as Record<string, unknown> },
    sealed: sealCampaignSecrets(keys, target) ?? campaign.sealed,
  });
}

/** A campaign that asked for its target's default model follows a correction of that default. */
const correctedModel = ({ target_model, plan }: CampaignRow, { default_model }: Target): string =>
  target_model === (plan.target.default_model ?? FALLBACK_MODEL) ? (default_model ?? target_model) : target_model;
