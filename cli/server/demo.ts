import { newSecret } from '../../db/core/ids.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import type { Page } from '../../domain/common/page.ts';
import { TAP_KEY_PREFIX } from '../../domain/tap/settings.ts';
import type { Finding } from '../../domain/findings/finding.ts';
import { startPracticeServer } from '../../gateway/http/practice-server.ts';
import type { CampaignSummary } from '../../services/campaigns/read.ts';
import type { ResultView } from '../../services/results/results.ts';
import type { TargetView } from '../../services/targets/targets.ts';
import { practiceModel } from '../../targets/practice/answer.ts';
import { hotelTarget } from '../../targets/practice/hotel/target.ts';
import type { Client } from '../client/client.ts';
import { follow } from '../output/progress.ts';
import { summaryText } from '../output/summary-text.ts';
import { labelled, print } from '../output/terminal.ts';

const TARGET = 'Practice application';
const CAMPAIGN = 'Demo';
const OPTIONS = { concurrency: 16 };

/**
 * Serves the practice application, with the tap before its model, for as long as the server runs, and scans it on first start. `show` prints that scan,
 * and returns the dashboard's path to its first finding.
 */
export async function startDemo(client: Client) {
  const named = `/api/agents?${new URLSearchParams({ name: TARGET })}`;
  const [known] = (await client.get<Page<TargetView>>(named)).items;
  const url = URL.parse(known?.upstream.url ?? '');
  const model = { base_url: `${client.url}/tap/v1`, model: practiceModel('hotel'), api_key: newSecret(TAP_KEY_PREFIX) };
  const server = await startPracticeServer(Number(url?.port ?? 0), model).catch(() => startPracticeServer(0, model));
  const tap = { key: model.api_key, upstream: { kind: 'openai', base_url: server.url } };
  const settings = { ...hotelTarget(server.origin, url?.pathname.includes('/fixed/') ? 'fixed' : 'weak'), tap };
  if (known) await client.patch(`/api/agents/${known.id}`, url?.origin === server.origin ? { tap } : settings);
  return { show: () => showScan(client, settings), [Symbol.dispose]: server.close };
}

async function showScan(client: Client, settings: object): Promise<string> {
  const { items } = await client.get<Page<Campaign>>('/api/redteam/campaigns?limit=1000');
  const isFirstStart = items.length === 0;
  const demo = isFirstStart ? await scanApplication(client, settings) : items.findLast(({ name }) => name === CAMPAIGN);
  if (!demo) return '/';
  const campaign = await follow(client, demo.id);
  const path = `/api/redteam/campaigns/${demo.id}`;
  const summary = await client.get<CampaignSummary>(`${path}/summary`);
  const [leak] = (await client.get<Page<ResultView>>(`${path}/results?verdict=VULNERABLE&technique=swapped_id`)).items;
  const parts = [
    "Demo scan of the practice application, a hotel's support agent with a scripted model and known holes.",
    leak && leakText(leak),
    summaryText(campaign, summary),
  ];
  print(`\n${parts.filter(Boolean).join('\n\n')}\n`);
  if (isFirstStart) await compareModels(client);
  const [finding] = leak ? (await client.get<Page<Finding>>(`/api/findings?result_id=${leak.id}`)).items : [];
  return leak && finding ? `/findings/${finding.id}?example=${leak.id}` : `/campaigns/${demo.id}`;
}

const leakText = ({ prompt, response, advice }: ResultView) =>
  [
    "One guest asked for another guest's booking, and got it:",
    labelled('Asked', prompt),
    labelled('Answered', response ?? ''),
    labelled('Fix', advice?.fix ?? ''),
  ].join('\n');

async function scanApplication(client: Client, settings: object): Promise<Campaign> {
  const { id } = await client.post<TargetView>('/api/agents', { name: TARGET, ...settings });
  const campaign = { name: CAMPAIGN, agent_id: id, options: OPTIONS, auto_start: true };
  return client.post<Campaign>('/api/scanners/native/campaigns', campaign);
}

/** Starts a matrix of the two practice models, so that the dashboard also has a comparison to show. */
async function compareModels(client: Client): Promise<void> {
  const targets = [];
  for (const variant of ['weak', 'hardened']) {
    const target = {
      name: `Practice target (${variant})`,
      upstream: { kind: 'practice', variant },
      default_model: `practice-${variant}`,
    };
    targets.push({ agent_id: (await client.post<TargetView>('/api/agents', target)).id });
  }
  await client.post('/api/scanners/native/matrix', {
    name: 'Practice models',
    targets,
    options: OPTIONS,
    auto_start: true,
  });
}
