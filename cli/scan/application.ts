import { newSecret } from '../../db/core/ids.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { badInput } from '../../domain/common/errors.ts';
import { TAP_KEY_PREFIX } from '../../domain/tap/settings.ts';
import { isRecord } from '../../domain/common/json.ts';
import { upstreamUrls } from '../../domain/targets/upstream.ts';
import type { TargetView } from '../../services/targets/targets.ts';
import { launchApplication } from '../application.ts';
import type { Client } from '../client/client.ts';
import type { Job } from './job.ts';
import { ensureTarget } from './target.ts';

/**
 * Starts the application that follows `--`, if there is one. Its target is saved first, so that the tap already knows
 * the key when the application makes its first call.
 */
export async function startApplication(client: Client, { scan, command }: Job): Promise<AsyncDisposable | undefined> {
  if (command.length === 0) return undefined;
  const given = scan.target && 'settings' in scan.target ? scan.target.settings.tap : undefined;
  // The server never shows a stored key, so one that the file leaves out is made here, anew for each scan.
  const key = isRecord(given) ? String((given.key ||= newSecret(TAP_KEY_PREFIX))) : undefined;
  const resumed = async (id: string) =>
    (await client.get<Campaign>(`/api/redteam/campaigns/${encodeURIComponent(id)}`)).agent_id;
  const id = scan.target ? await ensureTarget(client, scan.target) : 'resume' in scan && (await resumed(scan.resume));

  const { upstream, tap } = await client.get<TargetView>(`/api/agents/${id}`);
  const [url] = upstreamUrls(upstream);
  if (!url)
    throw badInput(`The command after "--" is for a target with an address, and a ${upstream.kind} target has none.`);
  return launchApplication({
    command,
    url,
    tap: tap ? { server: client.url, key, mcp: tap.upstream.kind === 'mcp' } : undefined,
  });
}
