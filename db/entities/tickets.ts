import { type InferEntity, p } from '@mikro-orm/postgresql';
import type { ChatCompletion, ChatRequest } from '../../domain/common/chat.ts';
import type { TapRecord } from '../../domain/tap/model-call.ts';
import type { Decision, Failure, Flag, TicketRole, TicketStatus, UpstreamTry } from '../../domain/traffic/ticket.ts';
import { id, json, table } from './properties.ts';

export const TicketEntity = table('tickets', {
  id,
  agent_id: p.text(),
  campaign_id: p.text().strictNullable(),
  shard: p.integer().strictNullable(),
  epoch: p.integer().strictNullable(),
  /** The same request in a later run of the shard has the same key, and is answered from this ticket. */
  key: p.text().strictNullable(),
  /** For a call that an application made to its model: the ticket of the probe that caused it. */
  parent_id: p.text().strictNullable(),
  tap: json<TapRecord>().strictNullable(),
  probe_id: p.text().strictNullable(),
  turn: p.integer().strictNullable(),
  conversation: p.text().strictNullable(),
  role: p.text().$type<TicketRole>(),
  source: p.text(),
  model: p.text(),
  status: p.text().$type<TicketStatus>(),
  request: json<ChatRequest>(),
  findings: json<Flag[]>(),
  decision: json<Decision>().strictNullable(),
  /** Its `body` is left out when it equals `request`. */
  sent: json<{ body?: unknown }>().strictNullable(),
  completion: json<ChatCompletion>().strictNullable(),
  failure: json<Failure>().strictNullable(),
  failure_kind: p.text().strictNullable(),
  tries: p.json<UpstreamTry[]>().strictNullable(),
  created_at: p.datetime(),
  expires_at: p.datetime().strictNullable(),
  finished_at: p.datetime().strictNullable(),
});

export const UsageEntity = table('usage', {
  campaign_id: id,
  shard: p.integer().primary(),
  requests: p.bigint('number'),
  prompt_tokens: p.bigint('number'),
  completion_tokens: p.bigint('number'),
  cost: p.double(),
});

/** Numbers the equal requests of one lease, so that each gets a ticket of its own. */
export const OccurrenceEntity = table('occurrences', {
  campaign_id: id,
  shard: p.integer().primary(),
  epoch: p.integer().primary(),
  hash: id,
  occurrence: p.integer().primary(),
});

/** One process's share of a campaign's concurrency. */
export const SlotHoldingEntity = table('slot_holdings', {
  campaign_id: id,
  holder: id,
  slots: p.integer(),
  wanted: p.integer(),
  expires_at: p.datetime(),
});

export type TicketColumns = InferEntity<typeof TicketEntity>;
