import { type ConnectionSettings, holdsCredential, MASK } from './connection.ts';
import type { ParameterRules } from './parameters.ts';
import { isRecord } from '../common/json.ts';

/** Where a target's prompts go. Each kind of target, in targets/, adds settings of its own to these shared ones. */
export interface Upstream extends ConnectionSettings {
  kind: string;
  base_url?: string;
  url?: string;
  parameters?: ParameterRules;
  [setting: string]: unknown;
}

/** A copy that is safe to show. */
export function maskUpstream(upstream: Upstream): Upstream {
  const copy = mapSecrets(upstream, () => MASK);
  // A target stored by an earlier release may have a credential among its plain headers.
  const headers = copy.headers ?? {};
  for (const [name] of Object.entries(headers).filter(holdsCredential)) headers[name] = MASK;
  return copy;
}

/** A copy with each secret replaced. */
export function mapSecrets(upstream: Upstream, replace: (secret: string, field: string) => string): Upstream {
  const copy = structuredClone(upstream);
  for (const { holder, field, value } of secretSlots(copy)) holder[field] = replace(value, field);
  return copy;
}

export const listSecrets = (upstream: Upstream): string[] => secretSlots(upstream).map(({ value }) => value);

/**
 * Completes an update before it is validated. A secret that is masked or left out keeps its value, and `null` removes
 * it. When a host changes nothing is kept, so an update cannot send a stored secret somewhere new. `defaultUrl` is the
 * `base_url` of an update that gives none.
 */
export function keepSecrets(next: unknown, previous: Upstream, defaultUrl?: string): unknown {
  if (!isRecord(next)) return next;
  const update = structuredClone(next);
  const origins = listOrigins({ ...update, base_url: update.base_url || defaultUrl });
  if (update.kind === previous.kind && origins === listOrigins(previous)) {
    for (const { group, field, value } of secretSlots(previous)) {
      const groupOmitted = group !== '' && next[group] === undefined;
      const named = NAMED_SECRETS.includes(group);
      if (named && groupOmitted) update[group] ??= {};
      const holder = group ? update[group] : update;
      if (!isRecord(holder) || (group === 'tls' && !holder.cert)) continue;
      if (holder[field] === MASK || (holder[field] === undefined && (!named || groupOmitted))) holder[field] = value;
    }
  }
  for (const group of Object.keys(SECRET_FIELDS)) {
    const holder = group ? update[group] : update;
    if (!isRecord(holder)) continue;
    for (const [field, value] of Object.entries(holder)) {
      if (value === null || (value === '' && NAMED_SECRETS.includes(group))) Reflect.deleteProperty(holder, field);
    }
  }
  return update;
}

/** Settings that hold the user's own data, in which a field named `url` is not an address that we call. */
const USER_DATA = ['body', 'arguments', 'hello', 'env', 'parameters', 'headers', 'secret_headers', 'secrets'];

/** Every address that an upstream is reached at: each `url` or `*_url` setting. The first one gets the prompts. */
export function upstreamUrls(settings: Record<string, unknown>): string[] {
  const names = Object.keys(settings).filter((name) => !USER_DATA.includes(name));
  const addresses = names.filter((name) => /(^|_)url$/.test(name)).map((name) => settings[name]);
  const groups = names.map((name) => settings[name]).filter(isRecord);
  return [...addresses.filter((url) => typeof url === 'string'), ...groups.flatMap(upstreamUrls)];
}

/** The secret fields of each group of settings; `''` is the upstream itself, and `null` means all of them. */
const SECRET_FIELDS: Record<string, string[] | null> = {
  '': ['api_key'],
  oauth: ['client_secret'],
  tls: ['key', 'passphrase'],
  secret_headers: null,
  secrets: null,
  env: null,
};
const NAMED_SECRETS = Object.keys(SECRET_FIELDS).filter((group) => !SECRET_FIELDS[group]);

function secretSlots(upstream: Record<string, unknown>) {
  return Object.entries(SECRET_FIELDS).flatMap(([group, fields]) => {
    const holder = group ? upstream[group] : upstream;
    if (!isRecord(holder)) return [];
    return (fields ?? Object.keys(holder)).flatMap((field) => {
      const value = holder[field];
      return typeof value === 'string' && value ? [{ group, holder, field, value }] : [];
    });
  });
}

/** The origin that gets the prompts, then the others in a fixed order. */
export function listOrigins(upstream: Record<string, unknown>): string {
  const [first, ...others] = new Set(upstreamUrls(upstream).map((url) => URL.parse(url)?.origin));
  return [first, ...others.sort()].join(' ');
}
