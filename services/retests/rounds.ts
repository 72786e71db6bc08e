import { PLAN_SHARD, readArtifact } from '../../db/campaigns/artifacts.ts';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import type { Database } from '../../db/core/database.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import { listRetests, readRepeats } from '../../db/campaigns/retests.ts';
import { insertShards, listShards, type ShardDraft } from '../../db/campaigns/shards.ts';
import { countTries } from '../../domain/results/diff/changes.ts';
import { type Attack, nextRound, type Repeats, type RetestGoal } from '../../domain/results/diff/reproduction.ts';
import type { Trial } from '../../domain/results/diff/trial.ts';
import { prepareRepeats } from './shards.ts';

/** A retest gives up on an attack once this many more of its repeats have gone untested than were tested. */
const UNTESTED_MARGIN = 2;

export const goalArtifact = (campaign_id: string) => ({ campaign_id, shard: PLAN_SHARD, name: 'retest-goal.json' });

/** How a campaign's attacks have fared in all of its retests, so that no repeat is paid for twice. */
export async function repeatsSoFar(db: Database, campaignId: string): Promise<Repeats> {
  const attacks = byFingerprint(await readRepeats(db, await listRetests(db, campaignId)));
  return new Map(
    [...attacks].map(([fingerprint, tries]) => {
      const { tested, vulnerable } = countTries(tries);
      return [fingerprint, { tested, vulnerable }];
    }),
  );
}

/** The shards of a retest's next round, or none when it is over. `made` are the repeats of its earlier rounds. */
export async function planRound(
  db: Database,
  source: CampaignRow,
  goal: RetestGoal,
  made: Trial[],
): Promise<ShardDraft[]> {
  const earlier = byFingerprint(made);
  const resultIds = [...goal.findings, ...goal.known].map(({ result_id }) => result_id);
  const { canRepeat, shardsFor } = await prepareRepeats(db, source, resultIds);

  function canSend({ result_id, fingerprint }: Attack): boolean {
    const tries = earlier.get(fingerprint) ?? [];
    const { tested } = countTries(tries);
    return canRepeat(result_id) && tries.length - tested < tested + UNTESTED_MARGIN;
  }

  const round = nextRound(goal, await repeatsSoFar(db, source.id), canSend);
  return shardsFor(
    round.map(({ attack: { result_id, probe_id, fingerprint }, count }) => {
      const first = (earlier.get(fingerprint)?.length ?? 0) + 1;
      const repeat_ids = Array.from({ length: count }, (_, index) => `${probe_id}#repeat${first + index}`);
      return { result_id, probe_id, fingerprint, repeat_ids };
    }),
  );
}

/** Adds a round to a retest whose shards are all done. Call it with the retest's row locked. */
export async function extendRetest(db: Database, campaign_id: string, sourceId: string): Promise<void> {
  if ((await listShards(db, campaign_id)).some(({ status }) => status !== 'done')) return;
  const goal = JSON.parse(String(await readArtifact(db, goalArtifact(campaign_id)))) as RetestGoal;
  const made = await readRepeats(db, [{ campaign_id }]);
  await insertShards(db, campaign_id, await planRound(db, await getCampaignRow(db, sourceId), goal, made));
}

const byFingerprint = (trials: Trial[]) => Map.groupBy(trials, ({ fingerprint }) => fingerprint);
