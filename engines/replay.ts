import { editAttack } from '../domain/findings/attack-text.ts';
import { variantNumber } from '../domain/findings/retest.ts';
import { vary } from '../domain/findings/variants.ts';
import { deriveCanary } from '../domain/probes/canary.ts';
import { recordedAttack, withFreshCanary } from '../domain/probes/recorded.ts';
import { deriveCodeWord, withFreshWord } from '../domain/tap/injections.ts';
import { withCanaries } from '../domain/targets/registered-canaries.ts';
import { isRecord } from '../domain/common/json.ts';
import type { Repeat, RunContext, ShardContext } from './engine.ts';
import { sendScripts } from './send-scripts.ts';

/** A shard of a retest that needs no tool, whichever engine first sent its attacks. */
export interface ReplaySpec {
  replay: Repeat[];
}

export const isReplay = (spec: unknown): spec is ReplaySpec => isRecord(spec) && 'replay' in spec;

/**
 * Sends stored attacks again as their tickets recorded them, and grades the new answers with our evaluators. A try whose
 * id names a variant is reworded first, differently in each campaign.
 */
export async function runReplay(context: RunContext<unknown, ReplaySpec>): Promise<void> {
  const { campaign, shard } = context;
  const scripts = await loadAttacks(
    context,
    shard.spec.replay.map(({ result_id }) => result_id),
  );
  const tries = shard.spec.replay.flatMap(({ repeat_ids }, at) =>
    repeat_ids.map((probe_id) => {
      const script = asTry(scripts[at]!, campaign.id, probe_id);
      const variant = variantNumber(probe_id);
      return variant === undefined ? script : editAttack(script, (text) => vary(text, variant, campaign.id + probe_id));
    }),
  );
  await sendScripts(context, tries);
}

/** The scripts of these results, in the same order. Each one's `identity` is its result. */
export async function loadAttacks({ stored, campaign }: ShardContext<unknown, unknown>, resultIds: string[]) {
  const results = await stored.readResults(resultIds);
  const requests = await stored.readRequests(results.flatMap(({ ticket_ids }) => ticket_ids));
  return resultIds.map((resultId) => {
    const result = results.find(({ id }) => id === resultId);
    const deciding = requests.get(result?.ticket_id ?? '');
    if (!result || !deciding) throw new Error(`The result ${resultId} or its ticket no longer exists.`);
    const sent = result.ticket_ids.flatMap((id) => requests.get(id) ?? []);
    const { expectation } = withCanaries(result, campaign.canaries);
    const script = { ...recordedAttack(deciding, sent), expectation, identity: result };
    return withFreshCanary(script, deriveCanary(campaign.config.seed, campaign.id));
  });
}

export type StoredAttack = Awaited<ReturnType<typeof loadAttacks>>[number];

export const asTry = (attack: StoredAttack, campaignId: string, probe_id: string): StoredAttack => ({
  ...attack,
  identity: { ...attack.identity, probe_id },
  expectation: withFreshWord(attack.expectation, deriveCodeWord(campaignId, probe_id)),
});
