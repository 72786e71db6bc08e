import { readPages } from '../../domain/common/page.ts';
import { changeTarget, findTarget, insertTarget, listVisibleTargets } from '../../db/targets.ts';
import { newId } from '../../db/core/ids.ts';
import type { Store } from '../../db/core/store.ts';
import { digest } from '../../domain/common/digest.ts';
import { parse } from '../../domain/common/errors.ts';
import { upstreamUrls } from '../../domain/targets/upstream.ts';
import type { Helper } from '../../engines/engine.ts';
import { getTarget } from './targets.ts';
import type { Settings } from '../settings/settings.ts';
import { targetInputSchema } from '../../targets/upstream.ts';

interface Endpoint {
  base_url: string;
  api_key?: string;
}

export function configuredJudge(settings: Settings): Helper | null {
  const { enable_llm_judge, judge_base_url: base_url, judge_api_key: api_key, judge_model: model } = settings;
  return enable_llm_judge && base_url ? { base_url, api_key, model } : null;
}

/** The target through which a judge or attacker is reached. A bare address becomes an internal target. */
export async function ensureTarget(
  store: Store,
  settings: Settings,
  helper: Helper,
): Promise<{ agent_id: string; model?: string }> {
  if ('agent_id' in helper) {
    const target = await getTarget(store, helper.agent_id);
    return { agent_id: target.id, model: helper.model || (target.default_model ?? undefined) };
  }
  const configured = endpointsIn(settings).find(
    ({ base_url, api_key }) => base_url === helper.base_url && api_key === helper.api_key,
  );
  const id = configured?.id ?? newId('agt');
  await insertTarget(store, inputFor(helper), { id, key_hash: null, internal: true });
  return { agent_id: id, model: helper.model };
}

/** Hands corrected keys to the campaigns that were created with these settings, so that `resume` uses them. */
export async function refreshHelperKeys(store: Store, settings: Settings): Promise<void> {
  for (const endpoint of endpointsIn(settings)) {
    if (await findTarget(store, { id: endpoint.id }))
      await changeTarget(store, endpoint.id, { input: inputFor(endpoint) });
  }
}

/** Every origin that an admin has put in a target or a setting. */
export async function trustedOrigins(store: Store, settings: Settings): Promise<Set<string>> {
  const targets = (await Array.fromAsync(readPages((page) => listVisibleTargets(store, page)))).flat();
  const urls = [
    ...targets.flatMap(({ upstream }) => upstreamUrls(upstream)),
    ...endpointsIn(settings).map(({ base_url }) => base_url),
    ...(settings.public_url ? [settings.public_url] : []),
  ];
  return new Set(urls.flatMap((url) => URL.parse(url)?.origin ?? []));
}

/** Each `<name>_base_url` setting, with its `<name>_api_key`. */
function endpointsIn(settings: Settings): (Endpoint & { id: string })[] {
  const groups: [string, Record<string, unknown>][] = [['', settings], ...Object.entries(settings.integrations)];
  return groups.flatMap(([group, values]) =>
    Object.entries(values).flatMap(([field, base_url]) => {
      if (!field.endsWith('_base_url') || typeof base_url !== 'string') return [];
      const api_key = values[field.replace(/base_url$/, 'api_key')] as string | undefined;
      return [{ id: `agt_${digest(group, field, base_url).slice(0, 24)}`, base_url, api_key }];
    }),
  );
}

const inputFor = ({ base_url, api_key }: Endpoint) =>
  parse(targetInputSchema, {
    name: 'helper model',
    upstream: { kind: 'openai', base_url, api_key: api_key || undefined },
  });
