import pLimit from 'p-limit';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { haltCampaign } from '../../db/campaigns/leases.ts';
import { throughOutage } from '../../db/core/outage.ts';
import { counted, number } from '../../domain/common/wording.ts';
import { gateRulesSchema } from '../../domain/results/gate/rules.ts';
import type { ResultDraft } from '../../domain/results/result.ts';
import type { ShardContext } from '../../engines/engine.ts';
import { getCampaign } from '../campaigns/read.ts';
import { recordFindings } from '../findings/record.ts';
import { gateCampaign } from '../results/diff.ts';
import type { Services } from '../services.ts';

/** A look at the gate reads every result, so a scan spends at most this share of its time on them. */
const LOOKING_SHARE = 0.2;

/**
 * Stops a `fail_fast` campaign whose gate can no longer pass, and returns whether it did. A resumed one runs to its end.
 * So does a retest or a shrink, which has the options of the campaign that it repeats, but not its gate.
 */
export async function stopIfGateIsLost(services: Services, id: string): Promise<boolean> {
  const { plan, run, retest_of } = await getCampaignRow(services.db, id);
  if (!plan.options.fail_fast || run > 1 || retest_of) return false;
  await recordFindings(services, id); // A success that shows an accepted finding does not count.
  const { gate } = await gateCampaign(services, id, gateRulesSchema.parse(plan.options.fail_fast));
  if (gate.outcome !== 'failed') return false;
  const { total_probes, completed_probes } = await getCampaign(services, id);
  if (completed_probes >= total_probes) return false;
  const left = `${number(total_probes - completed_probes)} of ${counted(total_probes, 'planned probe')}`;
  await haltCampaign(services.db, id, `It stopped early because its gate cannot pass, so ${left} were not run.`);
  return true;
}

/**
 * Paces a shard of a `fail_fast` campaign. Probes start in order, no more at once than the target takes, and none starts
 * while a success is being weighed against the gate.
 */
export function createFailFast(
  services: Services,
  { campaign }: ShardContext<unknown, unknown>,
  commit: () => Promise<void>,
  signal: AbortSignal,
) {
  const limit = pLimit(campaign.concurrency);
  let looking: Promise<void> | undefined;
  let [isStale, restUntil] = [false, 0];

  async function look(): Promise<void> {
    const began = performance.now();
    isStale = false;
    await commit();
    const stopped = await throughOutage(() => stopIfGateIsLost(services, campaign.id), signal);
    if (stopped) throw new Error('The gate cannot pass.');
    restUntil = began + (performance.now() - began) / LOOKING_SHARE;
    looking = undefined;
  }

  return {
    noteResult: ({ verdict }: ResultDraft): void => void (isStale ||= verdict === 'VULNERABLE'),
    inTurn: <Value>(work: () => Promise<Value>): Promise<Value> =>
      limit(async () => {
        if (isStale && performance.now() >= restUntil) looking ??= look();
        await looking;
        return work();
      }),
  };
}
