import { z } from 'zod';
import { findSetting, saveSetting } from '../../db/settings.ts';
import { lock } from '../../db/core/database.ts';
import type { Store } from '../../db/core/store.ts';
import { ssoSchema } from '../../domain/access/sso.ts';
import { badInput, parse } from '../../domain/common/errors.ts';
import { httpUrl, label } from '../../domain/common/fields.ts';
import { MASK, secret } from '../../domain/targets/connection.ts';
import { asRecord, isRecord } from '../../domain/common/json.ts';
import { ENGINES } from '../../engines/registry.ts';

const ROW = 'settings';

const integrations = z.strictObject(
  Object.fromEntries(
    ENGINES.map(({ name, settings }) => [
      name,
      settings
        .safeExtend({ enabled: z.boolean().default(true) })
        .strict()
        .prefault({}),
    ]),
  ),
);

export const settingsSchema = z.strictObject({
  public_url: httpUrl
    .optional()
    .describe('Where engines reach the gateway. Without it, each worker serves its own on loopback.'),
  enable_llm_judge: z
    .boolean()
    .default(false)
    .describe('Sends uncertain answers to the LLM judge, unless a campaign opts out.'),
  judge_base_url: httpUrl.optional().describe("The judge's OpenAI-style address."),
  judge_api_key: label(4000).optional().describe("The judge's key."),
  judge_model: label(200).optional().describe("The judge's model."),
  retention_days: z
    .number()
    .positive()
    .max(36_500)
    .optional()
    .describe('Deletes campaigns that ended longer ago. Without it, they are kept.'),
  sso: ssoSchema.optional().describe('Single sign-on by OpenID Connect.'),
  integrations: integrations.prefault({}).describe("Each engine's settings, under its name."),
});

export type Settings = Omit<z.output<typeof settingsSchema>, 'integrations'> & {
  integrations: Record<string, Record<string, unknown> & { enabled: boolean }>;
};

const parseSettings = (changes: unknown) => parse(settingsSchema, changes) as Settings;

/** With their secrets in the clear. Only what an admin has changed is stored, so defaults follow upgrades. */
export const readSettings = async (store: Store): Promise<Settings> => parseSettings(await stored(store));

/** Applies a JSON merge patch: `null` restores a default, and a masked secret keeps its value at the same host. */
export function changeSettings(store: Store, patch: Record<string, unknown>): Promise<Settings> {
  return store.db.transaction(async () => {
    await lock(store.db, ROW);
    const changes = merge(await stored(store), patch);
    const settings = parseSettings(changes);
    const missing = (['judge_base_url', 'judge_model'] as const).find((field) => !settings[field]);
    if (settings.enable_llm_judge && missing) throw badInput(`${missing}: needed while enable_llm_judge is true.`);
    await saveSetting(store.db, {
      id: ROW,
      sealed: store.keys.seal(changes),
      masked: withoutSecrets(changes),
    });
    return settings;
  });
}

const isSecret = (field: string) => field.endsWith('api_key') || field === 'client_secret';

export const withoutSecrets = (value: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(value).map(([field, inner]) => [
      field,
      isRecord(inner) ? withoutSecrets(inner) : inner && isSecret(field) ? MASK : inner,
    ]),
  );

async function stored({ db, keys }: Store): Promise<Record<string, unknown>> {
  const row = await findSetting(db, ROW);
  return row ? keys.open(row.sealed) : {};
}

function merge(base: unknown, patch: Record<string, unknown>): Record<string, unknown> {
  const merged = new Map(Object.entries(asRecord(base)));
  for (const key of keysLeftBehind(merged, patch)) merged.delete(key);
  for (const [field, value] of Object.entries(patch)) {
    if (value === null) merged.delete(field);
    else if (isRecord(value)) merged.set(field, merge(merged.get(field), value));
    else if (value !== MASK) merged.set(field, isSecret(field) ? parse(secret, value, field) : value);
  }
  return Object.fromEntries(merged);
}

/**
 * Each `<name>_api_key` whose `<name>_base_url` moves to another host, and the `client_secret` of an `issuer_url` that
 * does. A key goes only where it was stored for.
 */
function keysLeftBehind(before: Map<string, unknown>, patch: Record<string, unknown>): string[] {
  const origin = (url: unknown) => (typeof url === 'string' ? URL.parse(url)?.origin : undefined);
  // A key may be stored before its first address, except promptfoo's, which without one is a key for OpenAI.
  const hasHost = (field: string) => before.has(field) || field === 'generation_base_url';
  return Object.keys(patch)
    .filter((field) => /_base_url$|^issuer_url$/.test(field) && hasHost(field))
    .filter((field) => origin(patch[field]) !== origin(before.get(field)))
    .map((field) => (field === 'issuer_url' ? 'client_secret' : field.replace(/base_url$/, 'api_key')));
}
