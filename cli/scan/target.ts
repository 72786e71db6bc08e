import { isDeepStrictEqual } from 'node:util';
import { badInput, parse, Problem, quote, unknownName } from '../../domain/common/errors.ts';
import { httpUrl } from '../../domain/common/fields.ts';
import { isEmptyProfile } from '../../domain/profile/profile.ts';
import type { ProjectTarget } from '../../domain/project/project-file.ts';
import type { Page } from '../../domain/common/page.ts';
import { isRecord } from '../../domain/common/json.ts';
import { type Upstream, upstreamUrls } from '../../domain/targets/upstream.ts';
import { OPERATOR_ONLY, withPermit } from '../../services/targets/commands.ts';
import type { TargetView } from '../../services/targets/targets.ts';
import type { Client } from '../client/client.ts';
import { defaultCapabilities, targetInputSchema } from '../../targets/upstream.ts';

/**
 * A target that exists, or one to add. `settings` are only those that were given. With `fromFile`, they are the whole
 * truth, and a stored setting that the file does not have is reset. Flags cannot say everything, so they reset nothing.
 */
export type ScanTarget = { model?: string } & ({ agent: string } | NewTarget);

interface NewTarget {
  name: string;
  url?: string;
  api_key?: string;
  settings: Record<string, unknown>;
  fromFile: boolean;
  /** The scan starts the application, and gives it the tap's key. */
  isLaunched?: boolean;
  upstream: Upstream;
}

export function readScanTarget(
  { agent, url, model: typedModel, api_key_env, ...settings }: ProjectTarget,
  fromFile = false,
): ScanTarget {
  const model = typedModel?.trim();
  if ([agent, url, settings.upstream].filter((choice) => choice !== undefined).length !== 1) {
    throw badInput('Name one target: --target-url with --model, or --agent, or "target" in a --config file.');
  }
  if (api_key_env !== undefined && url === undefined) throw badInput('--api-key-env: it goes with --target-url.');
  if (agent !== undefined) {
    const [extra] = Object.keys(settings);
    if (extra) throw badInput(`target.${extra}: an existing agent is scanned with its own settings.`);
    return { agent: agent.trim(), model };
  }
  if (url !== undefined && !model) throw badInput('--model: required with --target-url.');
  const base_url = parse(httpUrl.optional(), url, '--target-url');
  const api_key = keyFrom(api_key_env);
  const input = { name: 'target', upstream: { kind: 'openai', base_url, api_key }, ...settings };
  const { upstream, name: given } = parse(targetInputSchema, input, 'target');
  const place =
    upstream.kind === 'practice'
      ? `practice-${upstream.variant}`
      : (upstreamUrls(upstream)[0] ?? describeCommand(upstream));
  const name = 'name' in settings ? given : (model ? `${model} at ${place}` : `${place}`).slice(0, 160);
  return { name, model, url: base_url, api_key, settings, fromFile, upstream };
}

/** The same command in another folder is another target. */
const describeCommand = ({ kind, command, cwd }: Upstream) =>
  Array.isArray(command)
    ? `${command
        .join(' ')
        .replace(/\p{Cc}/gu, ' ')
        .slice(0, 80)} in ${String(cwd).slice(-70)}`
    : kind;

export function keyFrom(variable: string | undefined): string | undefined {
  if (variable === undefined) return undefined;
  if (process.env[variable]) return process.env[variable];
  // What was given is not repeated, because it may be the key itself.
  throw badInput('--api-key-env: that environment variable is not set, or is empty. Give its name, not the key.');
}

/** Scans of one model at one address share a target, so that they show as one target's history. */
export async function ensureTarget(client: Client, target: ScanTarget): Promise<string> {
  if ('agent' in target) return existingTarget(client, target.agent);
  const { name, url } = target;
  const known = (await targetsNamed(client, name)).find(({ upstream }) => !url || upstreamUrls(upstream)[0] === url);
  if (!target.upstream.command && !known?.upstream.command) return saveTarget(client, target, known);
  if (!client.dataDir) throw badInput(OPERATOR_ONLY);
  return withPermit(client.dataDir, target.upstream, () => saveTarget(client, target, known));
}

async function saveTarget(
  client: Client,
  target: NewTarget & { model?: string },
  known: TargetView | undefined,
): Promise<string> {
  const { name, model, url, api_key, settings } = target;
  if (isRecord(settings.tap) && !settings.tap.key && !known?.tap && !target.isLaunched) {
    throw badInput(
      "target.tap.key: the application needs it before the scan starts. Give one, such as '${TAP_KEY}', " +
        'or let the scan start the application: probeyard scan -- python app.py',
    );
  }
  const upstream = { kind: 'openai', base_url: url, ...known?.upstream, api_key };
  try {
    if (!known) {
      return (await client.post<TargetView>('/api/agents', { name, default_model: model, upstream, ...settings })).id;
    }
    const change = target.fromFile ? changesFromFile(known, target) : api_key ? { upstream } : {};
    if (Object.keys(change).length > 0) await client.patch(`/api/agents/${known.id}`, change);
    return known.id;
  } catch (error) {
    if (!(error instanceof Problem) || error.status !== 403) throw error;
    throw badInput(`Only an admin can add or change the target ${quote(name)}. Scan an existing one with --agent.`);
  }
}

/** The file's settings, and resets for those that it no longer has. Approval and policy stay unless it sets them. */
function changesFromFile(known: TargetView, { url, api_key, settings }: NewTarget): Record<string, unknown> {
  const upstream = settings.upstream ?? { kind: 'openai', base_url: url, ...(api_key && { api_key }) };
  const wanted = parse(targetInputSchema, { name: known.name, ...settings, upstream }, 'target');
  // An update keeps the secrets that it leaves out, so each is removed by name.
  const noSecrets = Object.entries({ api_key: null, secret_headers: {}, secrets: {}, env: {} });
  const removed = Object.fromEntries(
    noSecrets.filter(([field]) => field in known.upstream && known.upstream.kind === wanted.upstream.kind),
  );
  // Only what differs is sent, because any change takes an admin.
  const differs = {
    canaries: known.canary_count > 0,
    profile: !isEmptyProfile(known.profile),
    sandbox: known.sandbox,
    tap: known.tap !== null,
    capabilities: !isDeepStrictEqual(known.capabilities, defaultCapabilities(wanted.upstream)),
    max_retries: known.max_retries !== wanted.max_retries,
    rate_limit: known.rate_limit !== null,
    prices: known.prices !== null,
  };
  const resets = Object.entries(wanted).filter(([field]) => differs[field as keyof typeof differs]);
  const sameUpstream = isDeepStrictEqual(known.upstream, wanted.upstream);
  return {
    ...Object.fromEntries(resets),
    ...Object.fromEntries(Object.entries(settings).filter(([field]) => field !== 'name')),
    ...(!sameUpstream && { upstream: { ...removed, ...upstream } }),
  };
}

/** An empty name lists them all. */
const targetsNamed = async (client: Client, name: string) =>
  (await client.get<Page<TargetView>>(`/api/agents?${new URLSearchParams({ name, limit: '1000' })}`)).items;

export async function existingTarget(client: Client, given: string): Promise<string> {
  if (/^agt_\w+$/.test(given)) return given;
  const ids = (given ? await targetsNamed(client, given) : []).map(({ id }) => id);
  if (ids.length > 1) throw badInput(`--agent: several are named ${quote(given)}. Give one of ${ids.join(', ')}.`);
  if (ids[0]) return ids[0];
  const names = (await targetsNamed(client, '')).map(({ name }) => name);
  throw unknownName('--agent', given, names);
}
