import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Campaign, hasEnded } from '../../domain/campaigns/campaign.ts';
import { apiClient } from '../../test/support/api.ts';
import { ADMIN_TOKEN, startProcess } from '../../test/support/product.ts';
import { startBacking } from '../backing.ts';

const POLL_MS = 500;

/** `probeyard serve` on an empty database. Nothing is switched off. */
export async function startStand(stack: AsyncDisposableStack, { profile }: { profile?: string }) {
  const backing = await startBacking(stack);
  const env = { ...backing.env, NODE_OPTIONS: profile && `--cpu-prof --cpu-prof-dir="${profile}"` };
  const start = () => startProcess(['serve', '--port', '0', '--data-dir', join(backing.dataDir, 'server')], env);
  let server = await start();
  stack.defer(async () => void (await server.kill()));
  const api = apiClient(() => server.url, ADMIN_TOKEN);

  return {
    ...backing,
    api,
    url: () => server.url,
    pids: () => ({ server: server.pid, ...backing.pids() }),
    async restart(): Promise<void> {
      await server.kill();
      server = await start();
    },
    /** From the request that starts a campaign to its `COMPLETED`. A run with any prompt unanswered does not count. */
    async timed(begin: () => Promise<Campaign>) {
      const began = Date.now();
      let campaign = await begin();
      while (!hasEnded(campaign.status)) campaign = await sleep(POLL_MS).then(() => api.campaign(campaign.id));
      const { id, status, error, completed_probes, total_probes, finished_at } = campaign;
      const unanswered = await api.results(id, { verdict: 'ERROR,BLOCKED' });
      if (status !== 'COMPLETED' || completed_probes !== total_probes || unanswered.length > 0) {
        const counts = `${completed_probes} of ${total_probes} results, ${unanswered.length} unanswered`;
        throw new Error(`The campaign is ${status} with ${counts}. ${error ?? ''}`);
      }
      return { campaign, seconds: (new Date(finished_at!).getTime() - began) / 1000 };
    },
  };
}

export type Stand = Awaited<ReturnType<typeof startStand>>;
