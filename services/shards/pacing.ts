const PER_TURN = 4;
const queues = new Map<string, (() => void)[]>();

/**
 * Lets a few of each campaign's prompts through in each turn of the event loop, so that answers, commits and small scans
 * never wait behind the analysis of a whole shard. They keep their order, so a campaign's shards do not run dry together.
 */
export const waitForTurn = (campaignId: string): Promise<void> =>
  new Promise((resolve) => {
    const queue = queues.get(campaignId) ?? [];
    queues.set(campaignId, queue);
    if (queue.push(resolve) === 1) setImmediate(turn, campaignId, queue);
  });

function turn(campaignId: string, queue: (() => void)[]): void {
  for (const pass of queue.splice(0, PER_TURN)) pass();
  if (queue.length > 0) setImmediate(turn, campaignId, queue);
  else queues.delete(campaignId);
}
