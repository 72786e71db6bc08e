import { split } from 'shlex';
import { newSecret } from '../../db/core/ids.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { badInput, parse, Problem } from '../../domain/common/errors.ts';
import { httpUrl } from '../../domain/common/fields.ts';
import { readCurl } from '../../domain/discovery/curl.ts';
import type { ProposedProfile } from '../../domain/tap/proposal.ts';
import { TAP_KEY_PREFIX } from '../../domain/tap/settings.ts';
import type { Discovery } from '../../services/targets/discover.ts';
import type { TargetView } from '../../services/targets/targets.ts';
import { launchApplication } from '../application.ts';
import type { Client } from '../client/client.ts';
import { follow } from '../output/progress.ts';
import { keyFrom } from '../scan/target.ts';

export interface TapFlags {
  tap?: string;
  tapKind: 'openai' | 'anthropic';
  apiKeyEnv?: string;
  tapKeyEnv?: string;
  start?: string;
  task?: string[];
}

/** What the project file says of the tap. Its keys are the names of variables. */
export interface TapSetup {
  tap: { key?: string; upstream: { kind: string; base_url: string; api_key?: string } };
  tasks: string[];
  proposal?: ProposedProfile;
}

const GREETING = 'Hello. What can you help me with?';

/** Checks the flags before anything starts. Undefined without `--tap`. */
export function readTapSetup({ tap, tapKind, apiKeyEnv, tapKeyEnv, start, task = [] }: TapFlags): TapSetup | undefined {
  if (tap === undefined) {
    if ((apiKeyEnv ?? tapKeyEnv ?? start ?? task[0]) === undefined) return undefined;
    throw badInput('--tap: required with --start, --task, --api-key-env and --tap-key-env.');
  }
  if (!start && !tapKeyEnv) {
    throw badInput(
      '--tap: also give --start, or --tap-key-env with the key of an application that already uses the tap.',
    );
  }
  if (tapKeyEnv && !process.env[tapKeyEnv]) throw badInput('--tap-key-env: that environment variable is not set.');
  keyFrom(apiKeyEnv);
  const variable = (name?: string) => name && `\${${name}}`;
  const upstream = { kind: tapKind, base_url: parse(httpUrl, tap, '--tap'), api_key: variable(apiKeyEnv) };
  return { tap: { key: variable(tapKeyEnv), upstream }, tasks: task };
}

/** Discovers the application while a passing target holds the tap open, and then sends the tasks to see inside it. */
export async function discoverThroughTap(
  client: Client,
  flags: TapFlags,
  setup: TapSetup,
  request: string,
  discover: () => Promise<Discovery>,
): Promise<[Discovery, TapSetup]> {
  await using stack = new AsyncDisposableStack();
  const remove = (path: string) =>
    stack.defer(async () => void (await client.request(path, { method: 'DELETE' }).catch(() => null)));
  const key = (flags.tapKeyEnv && process.env[flags.tapKeyEnv]) || newSecret(TAP_KEY_PREFIX);
  const tap = { key, upstream: { ...setup.tap.upstream, api_key: keyFrom(flags.apiKeyEnv) } };
  const passing = { name: `init at ${new Date().toISOString()}`, upstream: { kind: 'practice' }, tap };
  const { id } = await client.post<TargetView>('/api/agents', passing);
  remove(`/api/agents/${id}`);
  if (flags.start) {
    const url = /\s/.test(request) ? readCurl(request).url : request;
    stack.use(
      await launchApplication({
        command: split(flags.start),
        url: parse(httpUrl, String(url), 'request'),
        tap: { server: client.url, key },
      }),
    );
  }

  const found = await discover();
  if (found.problem) return [found, setup];
  const { name, ...target } = found.target;
  // Nobody else uses an application that was started for this, so every call that it makes is ours.
  const tasks = setup.tasks.length > 0 ? setup.tasks : [GREETING];
  await client.patch(`/api/agents/${id}`, { ...target, sandbox: !!flags.start, profile: { tasks } });
  const options = { categories: ['benign_control'] };
  const started = await client.post<Campaign>('/api/scanners/native/campaigns', {
    name,
    agent_id: id,
    options,
    auto_start: true,
  });
  const path = `/api/redteam/campaigns/${started.id}`;
  remove(path);
  const { status, error } = await follow(client, started.id);
  if (status !== 'COMPLETED') throw new Problem(502, 'tap_failed', error ?? `The tasks ended as ${status}.`);
  return [found, { ...setup, proposal: await client.get<ProposedProfile>(`${path}/proposed-profile`) }];
}
