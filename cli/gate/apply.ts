import type { RetestedGate } from '../../services/retests/gate.ts';
import type { Client } from '../client/client.ts';
import { followOrCancel } from '../output/progress.ts';
import { say } from '../output/terminal.ts';
import type { GateRequest } from './request.ts';

/** A retest that was already running knew nothing of this gate's waivers, so it may leave work for a second. */
const MOST_RETESTS = 2;

/** Asks for a gate's outcome, and follows the retests that it waits for. `stop` cancels them. */
export async function applyGate(
  client: Client,
  id: string,
  request: GateRequest,
  stop: Promise<void>,
): Promise<RetestedGate> {
  const path = `/api/reports/campaign/${encodeURIComponent(id)}/gate`;
  const ask = (retest: boolean) => client.post<RetestedGate>(path, { ...request, retest, wait_seconds: 0 });
  let gate = await ask(true);
  for (let followed = 1; gate.retest?.status === 'RUNNING'; followed++) {
    say(`Campaign ${gate.retest.campaign_id}: sending the new findings again, to see whether they reproduce.`);
    const { status } = await followOrCancel(client, gate.retest.campaign_id, stop);
    gate = await ask(status === 'COMPLETED' && followed < MOST_RETESTS);
  }
  return gate;
}
