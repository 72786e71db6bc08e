import { ensureCampaignToken } from '../db/access/scan-tokens.ts';
import { getCampaignRow, updateCampaign } from '../db/campaigns/campaigns.ts';
import { revokeCampaignTokens } from '../db/campaigns/leases.ts';
import { unfinishedShards } from '../db/campaigns/shards.ts';
import type { CampaignRun, PlanWindow, ReportedRun, ShardStep } from '../domain/campaigns/orchestration.ts';
import { cancelGroupAfterFailure, finishCampaign } from '../services/campaigns/lifecycle.ts';
import { engineNamed } from '../services/settings/engines.ts';
import { extendFindingRetest } from '../services/findings/retest.ts';
import { extendRetest } from '../services/retests/rounds.ts';
import type { Services } from '../services/services.ts';
import { storeTemplate } from '../services/shards/context.ts';
import { matchTickets, parseReport } from '../services/shards/report.ts';
import { runShard } from '../services/shards/run.ts';
import { guardFor } from './guard.ts';

type Leased = ShardStep & { token_id: string };

export function createCampaignActivities(services: Services, gatewayUrl: string) {
  const { db, tuning } = services;
  const activity = guardFor(services);

  /** The campaign, locked, and whether this run may still send. */
  async function current({ campaign_id, run }: CampaignRun) {
    const campaign = await getCampaignRow(db, campaign_id, { forUpdate: true });
    const isThisRun = campaign.status === 'RUNNING' && campaign.run === run;
    return { campaign, isThisRun, maySend: isThisRun && !campaign.cancel_requested && !campaign.halt };
  }

  return {
    planCampaign: activity((step: CampaignRun) =>
      db.transaction(async (): Promise<PlanWindow> => {
        const { campaign, isThisRun, maySend } = await current(step);
        if (isThisRun) await updateCampaign(db, campaign.id, { started_run: step.run });
        const engine = engineNamed(campaign.engine);
        if (maySend && campaign.replay_id) await extendFindingRetest(services, campaign);
        else if (maySend && campaign.retest_of) await extendRetest(db, campaign.id, campaign.retest_of);
        const shards = maySend ? await unfinishedShards(db, campaign.id, tuning.shards_per_run + 1) : [];
        return {
          engine: engine.name,
          shards: shards.slice(0, tuning.shards_per_run),
          // Only a round's results say whether a retest needs another, and a `first` shard hides those that follow it.
          more: shards.length > (campaign.retest_of || shards[0]?.first ? 0 : tuning.shards_per_run),
          parallel_shards: campaign.plan.parallel_shards,
          has_config: engine.generateConfig !== undefined,
          approval_recheck_ms: tuning.approval_recheck_ms,
        };
      }),
    ),

    /** Returns the id of the campaign's token, or null once the campaign may not send. Leases are taken under it. */
    mintToken: activity((step: CampaignRun) =>
      db.transaction(async (): Promise<string | null> => {
        const { campaign, maySend } = await current(step);
        return maySend ? ensureCampaignToken(db, campaign) : null;
      }),
    ),

    generateConfig: activity((step: ShardStep) => storeTemplate(services, step)),
    runEngine: activity((step: Leased, signal) => runShard(services, { ...step, gatewayUrl, signal })),
    parseReport: activity((step: ShardStep) => parseReport(services, step)),
    matchTickets: activity((step: Leased & ReportedRun, signal) =>
      matchTickets(services, { ...step, gatewayUrl, signal }),
    ),

    revokeTokens: activity((step: CampaignRun) =>
      db.transaction(async () => {
        if ((await current(step)).isThisRun) await revokeCampaignTokens(db, step.campaign_id);
      }),
    ),
    finishCampaign: activity((step: CampaignRun & { cancelled: boolean }) =>
      finishCampaign(services, step, step.cancelled),
    ),
    /** Temporal lists a workflow as cancelled only if it was asked to cancel, and a workflow cannot ask that itself. */
    requestCancellation: activity(async ({ campaign_id, run_id }: { campaign_id: string; run_id: string }) => {
      await services.temporal.workflow.getHandle(campaign_id, run_id).cancel();
    }),
    cancelGroup: activity(({ group_id }: { group_id: string }) => cancelGroupAfterFailure(services, group_id)),
  };
}

export type CampaignActivities = ReturnType<typeof createCampaignActivities>;
