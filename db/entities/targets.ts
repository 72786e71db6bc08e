import { type InferEntity, p } from '@mikro-orm/postgresql';
import type { Adaptation } from '../../domain/targets/adaptation.ts';
import type { TargetConfig } from '../../domain/targets/target.ts';
import { id, json, table } from './properties.ts';

export const TargetEntity = table('agents', {
  id,
  name: p.text(),
  key_hash: p.text().nullable(),
  tap_key_hash: p.text().nullable(),
  /** The upstream, the registered canaries, the profile and the tap, encrypted. */
  sealed: p.text(),
  /** The same without its secrets, which is what is left if the key is lost. */
  masked: json<object>(),
  config: json<TargetConfig>(),
  /** A judge's or attacker's address from settings or options. It is not listed, and has no key. */
  internal: p.boolean(),
  archived: p.boolean(),
  /** Rises with every change, so that a gateway notices that its copy is stale. */
  revision: p.integer(),
  created_at: p.datetime(),
});

/** A change to requests that a provider has turned out to need. */
export const AdaptationEntity = table('adaptations', {
  agent_id: id,
  revision: p.integer().primary(),
  model: id,
  adaptation: p.json<Adaptation>().primary(),
  learned_at: p.datetime(),
});

/** The cookies or the conversation id that a stateful application has handed out, encrypted. */
export const TargetSessionEntity = table('target_sessions', {
  id,
  campaign_id: p.text().nullable(),
  sealed: p.text(),
  updated_at: p.datetime(),
});

export const RateLimitEntity = table('rate_limits', { agent_id: id, next_at: p.datetime() });

export type TargetRow = InferEntity<typeof TargetEntity>;
