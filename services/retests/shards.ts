import type { Database } from '../../db/core/database.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import { listResults, type StoredResult } from '../../db/results/results.ts';
import { getShard, type ShardDraft } from '../../db/campaigns/shards.ts';
import { readPages } from '../../domain/common/page.ts';
import { counted } from '../../domain/common/wording.ts';
import { needsCampaignSecrets } from '../../domain/targets/campaign-secrets.ts';
import type { Repeat } from '../../engines/engine.ts';
import { engineNamed } from '../settings/engines.ts';

const ATTACKS_PER_SHARD = 200;

/** Stands for the replay of a result's tickets. Any other way is the number of the shard whose tool must judge it. */
const REPLAY = 'replay';
type Way = typeof REPLAY | number;

/** Finds out how each of these results of a campaign can be sent again, and plans the shards that do it. */
export async function prepareRepeats(db: Database, source: CampaignRow, resultIds: string[]) {
  const engine = engineNamed(source.engine);
  const specs = new Map<number, unknown>();
  const ways = new Map<string, Way>();

  async function toolCanRepeat({ id, shard, probe_id, fingerprint }: StoredResult): Promise<boolean> {
    if (!engine.repeatSpec) return false;
    if (!specs.has(shard)) specs.set(shard, (await getShard(db, source.id, shard)).spec);
    return engine.repeatSpec(specs.get(shard), [{ result_id: id, probe_id, fingerprint, repeat_ids: [] }]) !== null;
  }

  for await (const results of readPages((page) => listResults(db, { ids: resultIds, history: true, ...page }))) {
    for (const result of results) {
      const { id, ticket_id, answered, tapped, override, evidence } = result;
      const hasEvidence = answered.length > 0 || !!tapped?.tool_calls.length;
      // No grader would see in a repeat what only a reviewer saw in the first answer.
      if (!ticket_id || !hasEvidence || (override && override.previous_verdict !== 'VULNERABLE')) continue;
      // Secrets that were lost with the secret key could leak unseen.
      if (needsCampaignSecrets(result) && !source.sealed) continue;
      const judgedByTool = evidence.second_opinion !== undefined && !evidence.hard_evidence?.length;
      if (judgedByTool && (await toolCanRepeat(result))) ways.set(id, result.shard);
      else if (!judgedByTool || evidence.second_opinion?.verdict === 'VULNERABLE') ways.set(id, REPLAY);
    }
  }

  return {
    canRepeat: (resultId: string): boolean => ways.has(resultId),
    needsTool: (resultId: string): boolean => ways.get(resultId) !== REPLAY,
    shardsFor: (repeats: Repeat[]): ShardDraft[] =>
      [...Map.groupBy(repeats, ({ result_id }) => ways.get(result_id)!)].flatMap(([way, group]) =>
        chunks(group, ATTACKS_PER_SHARD).map((batch) => {
          const planned = batch.flatMap(({ repeat_ids }) => repeat_ids).length;
          const spec = way === REPLAY ? { replay: batch } : engine.repeatSpec?.(specs.get(way), batch);
          return { label: `${counted(planned, 'repeat')} of ${counted(batch.length, 'attack')}`, planned, spec };
        }),
      ),
  };
}

const chunks = <T>(items: T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));
