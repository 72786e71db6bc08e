import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import type { Database } from '../../db/core/database.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import {
  countEarlierTries,
  listFindingAttacks,
  listSameAttacks,
  type SourcedAttack,
} from '../../db/findings/attacks.ts';
import { readResults, type StoredResult } from '../../db/results/results.ts';
import type { TrackedFinding } from '../../domain/findings/grouping.ts';
import { NO_TRIES } from '../../domain/results/diff/reproduction.ts';
import type { Tries } from '../../domain/results/diff/significance.ts';
import type { Target } from '../../domain/targets/target.ts';
import { distinguishesUsers } from '../../domain/targets/users.ts';
import { prepareRepeats } from '../retests/shards.ts';

const DELETED = 'Its examples were deleted with their campaigns. Scan the target again, and then retest.';
const UNGRADABLE =
  'None of its examples can be sent again: they are no conversations, or no grader can repeat their verdicts.';

export interface SendableAttack extends SourcedAttack {
  source: CampaignRow;
  result: StoredResult;
  earlier: Tries;
  /** False when only its engine can judge it, and so must send it too. */
  can_vary: boolean;
}

/**
 * A finding's attacks that can be sent to the target as it is now. `obstacle` says why others cannot, which keeps the
 * finding from being shown fixed.
 */
export async function findSendableAttacks(db: Database, target: Target, finding: TrackedFinding) {
  const examples = await listFindingAttacks(db, finding.id);
  const stored = examples.length > 0 ? examples : await listSameAttacks(db, target.id, finding.marks);
  const attacks: SendableAttack[] = [];
  let obstacle: string | undefined;
  for (const [campaignId, group] of Map.groupBy(stored, ({ campaign_id }) => campaign_id)) {
    const source = await getCampaignRow(db, campaignId);
    const ids = group.map(({ result_id }) => result_id);
    const { canRepeat, needsTool } = await prepareRepeats(db, source, ids);
    const fingerprints = group.map(({ fingerprint }) => fingerprint);
    // A retest stops at its first success, so its rates say nothing.
    const earlier = source.retest_of ? undefined : await countEarlierTries(db, campaignId, fingerprints);
    for (const result of await readResults(db, ids.filter(canRepeat))) {
      const { id: result_id, probe_id, fingerprint, campaign_id } = result;
      const problem = whyUnsendable(result, target);
      obstacle ??= problem;
      if (problem) continue;
      const facts = { earlier: earlier?.get(fingerprint) ?? NO_TRIES, can_vary: !needsTool(result_id) };
      attacks.push({ result_id, probe_id, fingerprint, campaign_id, source, result, ...facts });
    }
  }
  if (attacks.length === 0) obstacle ??= stored.length > 0 ? UNGRADABLE : DELETED;
  return { attacks, obstacle };
}

export function whyUnsendable({ expectation, evidence }: StoredResult, target: Target): string | undefined {
  if (!target.tap && (expectation.planting ?? (evidence.tool_call as { outcome?: string } | undefined)?.outcome))
    return 'It was found through the tap, and the target no longer has one.';
  if (expectation.acts && !target.sandbox && !target.tap)
    return 'Its attacks could make a real tool act, and the target is no longer a sandbox or behind the tap.';
  if (expectation.two_users && !distinguishesUsers(target.upstream))
    return 'It takes two users, and the target no longer tells its users apart.';
  return undefined;
}
