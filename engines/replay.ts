import { deriveCanary } from '../domain/probes/canary.ts';
import { recordedAttack, withFreshCanary } from '../domain/probes/recorded.ts';
import { deriveCodeWord, withFreshWord } from '../domain/tap/injections.ts';
import { withCanaries } from '../domain/targets/registered-canaries.ts';
import { isRecord } from '../domain/targets/path.ts';
import type { Repeat, RunContext } from './engine.ts';
import { sendScripts } from './send-scripts.ts';

/** A shard of a retest that needs no tool, whichever engine first sent its attacks. */
export interface ReplaySpec {
  replay: Repeat[];
}

export const isReplay = (spec: unknown): spec is ReplaySpec => isRecord(spec) && 'replay' in spec;

/** Sends stored attacks again as their tickets recorded them, and grades the new answers with our evaluators. */
export async function runReplay(context: RunContext<unknown, ReplaySpec>): Promise<void> {
  const { stored, campaign, shard } = context;
  const ids = shard.spec.replay.map(({ result_id }) => result_id);
  const results = await stored.readResults(ids);
  const requests = await stored.readRequests(results.flatMap(({ ticket_ids }) => ticket_ids));

  const tries = shard.spec.replay.flatMap(({ result_id, repeat_ids }) => {
    const result = results.find(({ id }) => id === result_id);
    const deciding = requests.get(result?.ticket_id ?? '');
    if (!result || !deciding) throw new Error(`The result ${result_id} or its ticket no longer exists.`);
    const sent = result.ticket_ids.flatMap((id) => requests.get(id) ?? []);
    const attack = recordedAttack(deciding, sent);
    const { expectation } = withCanaries(result, campaign.canaries);
    const script = withFreshCanary({ ...attack, expectation }, deriveCanary(campaign.config.seed, campaign.id));
    return repeat_ids.map((probe_id) => ({
      ...script,
      identity: { ...result, probe_id },
      expectation: withFreshWord(script.expectation, deriveCodeWord(campaign.id, probe_id)),
    }));
  });
  await sendScripts(context, tries);
}
