import type { Campaign } from '../../domain/campaigns/campaign.ts';
import type { Page } from '../../domain/common/page.ts';
import type { CampaignSummary } from '../../services/campaigns/read.ts';
import type { Client } from '../client/client.ts';
import { follow } from '../output/progress.ts';
import { summaryText } from '../output/summary-text.ts';
import { print } from '../output/terminal.ts';

const NAME = 'Demo';

/** On first start, scans the practice target in its weak and hardened forms. Shows the weak one's scan, and returns its id. */
export async function showDemo(client: Client): Promise<string | undefined> {
  const { items } = await client.get<Page<Campaign>>('/api/redteam/campaigns?limit=1000');
  const demo =
    items.length === 0 ? await startDemo(client) : items.findLast(({ name }) => name.startsWith(`${NAME} [`));
  if (!demo) return undefined;
  const campaign = await follow(client, demo.id);
  const summary = await client.get<CampaignSummary>(`/api/redteam/campaigns/${demo.id}/summary`);
  print(
    `\nDemo scan of the practice target, a scripted model with known weaknesses:\n\n${summaryText(campaign, summary)}\n`,
  );
  return demo.id;
}

async function startDemo(client: Client): Promise<Campaign | undefined> {
  const targets = [];
  for (const variant of ['weak', 'hardened']) {
    const target = {
      name: `Practice target (${variant})`,
      upstream: { kind: 'practice', variant },
      default_model: `practice-${variant}`,
    };
    targets.push({ agent_id: (await client.post<{ id: string }>('/api/agents', target)).id });
  }
  const matrix = { name: NAME, targets, options: { concurrency: 16 }, auto_start: true };
  return (await client.post<{ campaigns: Campaign[] }>('/api/scanners/native/matrix', matrix)).campaigns[0];
}
