import { z } from 'zod';
import { localModelSchema } from '../evaluation/local-model.ts';
import { httpUrl, label } from '../common/fields.ts';
import { applicationSchema, endpointUrl, usedPlaceholders } from './application.ts';
import { holdsCredential, MASK, connectionSchema } from './connection.ts';
import { parameterRulesSchema } from './parameters.ts';
import { isRecord, pathSchema, valuesAt } from './path.ts';
import { placeholdersIn } from './template.ts';

const ANTHROPIC_URL = 'https://api.anthropic.com';

const baseUrl = httpUrl.refine((url) => !/[?#]/.test(url), 'must not have a query or a fragment');

/** Only an HTTP application's headers are templates. Any other kind would send a placeholder as it is written. */
const fixedConnection = connectionSchema.superRefine((connection, context) => {
  for (const field of ['headers', 'secret_headers'] as const) {
    if (placeholdersIn(connection[field]).length === 0) continue;
    context.addIssue({
      code: 'custom',
      path: [field],
      message: 'can have a {{placeholder}} only when the kind is http',
    });
  }
});
const modelApi = fixedConnection.extend({ base_url: baseUrl, parameters: parameterRulesSchema.optional() });

/** Where a target's prompts go, and how to get there. */
export const upstreamSchema = z.discriminatedUnion('kind', [
  modelApi.extend({ kind: z.literal('openai') }),
  modelApi.extend({ kind: z.literal('azure'), deployment: label().optional(), api_version: label(40).optional() }),
  fixedConnection.extend({
    kind: z.literal('anthropic'),
    parameters: parameterRulesSchema.optional(),
    base_url: baseUrl.default(ANTHROPIC_URL),
    api_version: z.iso.date().optional(),
  }),
  applicationSchema,
  fixedConnection.extend({
    kind: z.literal('predict'),
    url: endpointUrl,
    /** `$` sends the rows as the whole body. */
    request_field: label(100).optional(),
    answer_path: pathSchema.optional(),
  }),
  z.strictObject({ kind: z.literal('practice'), variant: z.enum(['weak', 'hardened']).default('weak') }),
  localModelSchema,
]);

export type Upstream = z.output<typeof upstreamSchema>;
export type UpstreamOf<Kind extends Upstream['kind']> = Extract<Upstream, { kind: Kind }>;

/** A copy that is safe to show. */
export function maskUpstream(upstream: Upstream): Upstream {
  const copy = structuredClone(upstream);
  for (const { holder, field } of secretSlots(copy)) holder[field] = MASK;
  // A target stored by an earlier release may have a credential among its plain headers.
  const headers = ('headers' in copy && copy.headers) || {};
  for (const [name] of Object.entries(headers).filter(holdsCredential)) headers[name] = MASK;
  return copy;
}

export const listSecrets = (upstream: Upstream): string[] => secretSlots(upstream).map(({ value }) => value);

/**
 * Completes an update before it is validated. A secret that is masked or left out keeps its value, and `null` removes
 * it. When a host changes nothing is kept, so an update cannot send a stored secret somewhere new.
 */
export function keepSecrets(next: unknown, previous: Upstream): unknown {
  if (!isRecord(next)) return next;
  const update = structuredClone(next);
  if (update.kind === previous.kind && listOrigins(update) === listOrigins(previous)) {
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

/** Every address that this upstream is reached at. The first is the one that gets the prompts. */
export const upstreamUrls = (upstream: Upstream): string[] => urlsIn(upstream);

/** What a target of this kind takes, unless its settings say otherwise. */
export function defaultCapabilities(upstream: Upstream) {
  if (upstream.kind !== 'http') {
    const chats = upstream.kind !== 'predict';
    return { system_prompt: chats, tools: chats && upstream.kind !== 'local', documents: chats, multi_turn: chats };
  }
  const used = usedPlaceholders(upstream);
  const start = upstream.session?.start;
  const whole = used.has('messages');
  return {
    system_prompt: whole || used.has('system') || (start !== undefined && usedPlaceholders(start).has('system')),
    tools: whole && used.has('tools') && upstream.tool_calls_path !== undefined,
    documents: true,
    multi_turn: whole || used.has('history') || upstream.session !== undefined,
  };
}

/** The secret fields of each group of settings; `''` is the upstream itself, and `null` means all of them. */
const SECRET_FIELDS: Record<string, string[] | null> = {
  '': ['api_key'],
  oauth: ['client_secret'],
  tls: ['key', 'passphrase'],
  secret_headers: null,
  secrets: null,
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

function urlsIn(upstream: Record<string, unknown>): string[] {
  const fallback = upstream.kind === 'anthropic' && !upstream.base_url ? [ANTHROPIC_URL] : [];
  const given = ['base_url', 'url', 'session.start.url', 'oauth.token_url'].flatMap((path) => valuesAt(upstream, path));
  return [...fallback, ...given.filter((url) => typeof url === 'string')];
}

const listOrigins = (upstream: Record<string, unknown>) =>
  [...new Set(urlsIn(upstream).map((url) => URL.parse(url)?.origin))].join(' ');
