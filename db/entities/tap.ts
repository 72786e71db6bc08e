import { type InferEntity, p } from '@mikro-orm/postgresql';
import type { AttributionMethod, Frame, Side } from '../../domain/tap/attribution.ts';
import type { Learned } from '../../domain/tap/learning.ts';
import type { TapOrders } from '../../domain/tap/model-call.ts';
import { id, json, table } from './properties.ts';

/** A probe's conversation with a tapped application, by which any process can recognise the model calls made for it. */
export const TapConversationEntity = table('tap_conversations', {
  token: id,
  agent_id: p.text(),
  campaign_id: p.text(),
  shard: p.integer(),
  epoch: p.integer(),
  /** The ticket of its latest turn. */
  ticket_id: p.text(),
  probe_id: p.text().strictNullable(),
  /** That turn is still waiting for its answer. */
  open: p.boolean(),
  /** No other probe of this target is under way. */
  alone: p.boolean(),
  /** `frames` is null while the tasks are still showing them. */
  orders: json<TapOrders & { openings: string[]; frames: Frame[] | null; quoted_sides: Side[] }>(),
  /** The ids by which a provider that keeps conversations knows this one. */
  threads: p.array().$type<string[]>(),
  /** For each kind of model call, a hash of the user's text in the first one that held this turn's mark. */
  user_texts: p.json<Record<string, string>>(),
  /** Why the tap turned one of this turn's calls away. */
  interruption: p.text().strictNullable(),
  /** The kinds of call that held this turn's mark and offered tools, but were relayed as someone else's. */
  doubts: p.array().$type<string[]>(),
  opened_at: p.datetime(),
  /** The turn has ended, and its worker is waiting to hear whether the tap could be reached throughout. */
  unconfirmed: p.boolean(),
});

/** What a campaign's tasks showed of its application. */
export const TapLearningEntity = table('tap_learning', {
  campaign_id: id,
  method: p.text().$type<AttributionMethod>(),
  learned: json<Learned>(),
});

export type TapConversation = InferEntity<typeof TapConversationEntity>;
