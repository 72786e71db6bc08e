import { PLAN_SHARD, readArtifact, writeArtifact } from '../../db/campaigns/artifacts.ts';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { openCampaignSecrets } from '../../db/campaigns/secrets.ts';
import { watchCampaignSecrets } from '../../domain/targets/campaign-secrets.ts';
import { getShard } from '../../db/campaigns/shards.ts';
import type { ShardStep } from '../../domain/campaigns/orchestration.ts';
import { isControlSpec, runControls } from '../../engines/controls.ts';
import type { CommonOptions, Engine, ShardContext } from '../../engines/engine.ts';
import { isReplay, runReplay } from '../../engines/replay.ts';
import { isShrink, runShrink } from '../../engines/shrink.ts';
import { engineNamed } from '../settings/engines.ts';
import type { Services } from '../services.ts';
import { storedData } from './stored-data.ts';

export const TEMPLATE = 'config-template';

type ShardRunner = Pick<Engine, 'generateConfig' | 'run' | 'parseReport'>;

/** Everything that a step of a shard needs, read from PostgreSQL, so that any worker can run it. */
export async function shardContext(
  services: Services,
  { campaign_id, shard }: ShardStep,
): Promise<{ engine: ShardRunner; context: ShardContext<unknown, unknown> }> {
  const { db, keys, toolsDir, dataDir } = services;
  const [{ engine, target_model, plan, sealed }, { label, planned, spec }] = await Promise.all([
    getCampaignRow(db, campaign_id),
    getShard(db, campaign_id, shard),
  ]);
  const secrets = openCampaignSecrets(keys, sealed);
  const context = {
    stored: storedData(db),
    toolsDir,
    dataDir,
    campaign: {
      id: campaign_id,
      model: target_model,
      config: plan.options as unknown as CommonOptions,
      concurrency: plan.concurrency,
      canaries: secrets.canaries,
    },
    grader: watchCampaignSecrets(services.grader, secrets),
    shard: { index: shard, label, planned, spec },
    artifacts: {
      read: async (name: string) =>
        (await readArtifact(db, { campaign_id, shard, name })) ??
        readArtifact(db, { campaign_id, shard: PLAN_SHARD, name }),
      write: (name: string, content: Uint8Array | string) => writeArtifact(db, { campaign_id, shard, name }, content),
    },
  };
  return { engine: runnerFor(spec, engine), context };
}

/** Controls, replays and shrinks are the platform's own shards, which need no tool. */
function runnerFor(spec: unknown, engine: string): ShardRunner {
  if (isControlSpec(spec)) return { run: runControls };
  if (isShrink(spec)) return { run: runShrink };
  return isReplay(spec) ? { run: runReplay } : engineNamed(engine);
}

export async function storeTemplate(services: Services, step: ShardStep): Promise<void> {
  const { engine, context } = await shardContext(services, step);
  await context.artifacts.write(TEMPLATE, (await engine.generateConfig?.(context)) ?? '');
}
