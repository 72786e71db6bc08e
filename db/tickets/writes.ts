import type { TicketColumns } from '../entities/tickets.ts';
import type { UpstreamTry } from '../../domain/traffic/ticket.ts';
import type { Database } from '../core/database.ts';
import { createBatcher } from '../core/batcher.ts';
import { rowSet } from '../core/rows.ts';

/** What `send_refusal` checks, in the statement that releases a ticket. */
export interface Authority {
  agent_id: string;
  revision: number;
  token_id: string | null;
  campaign_id: string | null;
  shard: number | null;
  epoch: number | null;
}

/** `max_unmetered`: the budget counts tokens or cost, and the answers so far report no tokens. */
export type Refusal = 'stale' | 'revoked' | 'lapsed' | 'max_requests' | 'max_tokens' | 'max_cost' | 'max_unmetered';

export interface NewTicket
  extends
    Authority,
    Pick<TicketColumns, 'id' | 'key' | 'probe_id' | 'turn' | 'conversation' | 'role' | 'source' | 'model'>,
    Pick<TicketColumns, 'status' | 'request' | 'findings' | 'decision'>,
    Partial<Pick<TicketColumns, 'parent_id' | 'tap'>> {
  ttl_seconds: number | null;
}

export interface TicketEnd extends Pick<
  TicketColumns,
  'id' | 'epoch' | 'findings' | 'completion' | 'failure' | 'failure_kind'
> {
  status: 'COMPLETED' | 'FAILED';
  sent: object | null;
  tap?: TicketColumns['tap'];
  tries: UpstreamTry[];
  prompt_tokens: number;
  completion_tokens: number;
  cost: number;
}

const NEW = rowSet<NewTicket>({
  id: 'text',
  agent_id: 'text',
  revision: 'int',
  token_id: 'text',
  campaign_id: 'text',
  shard: 'int',
  epoch: 'int',
  key: 'text',
  probe_id: 'text',
  turn: 'int',
  conversation: 'text',
  role: 'text',
  source: 'text',
  model: 'text',
  status: 'text',
  request: 'json',
  findings: 'json',
  decision: 'json',
  ttl_seconds: 'int',
  parent_id: 'text',
  tap: 'json',
});

const COLUMNS = `id, agent_id, campaign_id, shard, epoch, key, probe_id, turn, conversation, role, source, model, status,
  request, findings, decision, parent_id, tap`;

const END = rowSet<TicketEnd>(
  {
    id: 'text',
    epoch: 'int',
    status: 'text',
    findings: 'json',
    sent: 'json',
    completion: 'json',
    failure: 'json',
    failure_kind: 'text',
    tries: 'json',
    tap: 'json',
    prompt_tokens: 'int',
    completion_tokens: 'int',
    cost: 'float8',
  },
  NEW.next,
);

// The `any` lets the planner use the primary key instead of scanning the table for a join.
const WRITE = `
  with drafts as (select * from ${NEW.from}),
  allowed as materialized (
    select caller from (select distinct row(agent_id, revision, token_id, campaign_id, shard, epoch)::text as caller,
      agent_id, revision, token_id, campaign_id, shard, epoch from drafts offset 0) callers
    where send_refusal(agent_id, revision, token_id, campaign_id, shard, epoch) is null
  ), inserted as (
    insert into tickets (${COLUMNS}, expires_at, finished_at)
    select ${COLUMNS}, now() + make_interval(secs => ttl_seconds), case status when 'DENIED' then now() end
    from drafts where row(agent_id, revision, token_id, campaign_id, shard, epoch)::text in (table allowed)
    on conflict do nothing returning id
  ), ended as (
    update tickets t set status = given.status, findings = given.findings, sent = given.sent, completion = given.completion,
      failure = given.failure, failure_kind = given.failure_kind, tap = given.tap, finished_at = now(),
      tries = coalesce(t.tries || given.tries::jsonb, given.tries::jsonb)
    from ${END.from}
    where t.id = any($${NEW.next}) and t.id = given.id and t.finished_at is null and t.epoch is not distinct from given.epoch
    returning t.id, t.campaign_id, t.shard, given.prompt_tokens, given.completion_tokens, given.cost
  ), counted as (
    insert into usage
    select campaign_id, shard, count(*), sum(prompt_tokens), sum(completion_tokens), sum(cost)
    from ended where shard is not null group by 1, 2 order by 1, 2
    on conflict (campaign_id, shard) do update set requests = usage.requests + excluded.requests,
      prompt_tokens = usage.prompt_tokens + excluded.prompt_tokens,
      completion_tokens = usage.completion_tokens + excluded.completion_tokens, cost = usage.cost + excluded.cost
  )
  select id from inserted union all select id from ended`;

const answerLength = (row: NewTicket | TicketEnd) =>
  isNew(row) ? 0 : (row.completion?.choices[0]?.message.content?.length ?? 0);

const isNew = (row: NewTicket | TicketEnd): row is NewTicket => 'request' in row;

/**
 * The two writes on every request's path. Each says whether its row was written, and is safe to repeat. They share one
 * statement, so that an answer and the ticket that takes over its slot cost one commit.
 */
export function createTicketWriter(db: Database) {
  const write = createBatcher(async (rows: (NewTicket | TicketEnd)[]) => {
    const ends = rows.filter((row): row is TicketEnd => !isNew(row));
    const params = [...NEW.params(rows.filter(isNew)), ...END.params(ends)];
    const written = new Set((await db.prepared<{ id: string }>('write-tickets', WRITE, params)).map(({ id }) => id));
    return rows.map(({ id }) => written.has(id));
  }, answerLength);
  return {
    /** False when the caller may not send, or the ticket's key is taken. */
    insert: (ticket: NewTicket) => write(ticket),
    /** False when a later lease has claimed the ticket. */
    finish: (end: TicketEnd) => write(end),
  };
}

const REFUSAL = 'send_refusal($1, $2, $3, $4, $5, $6)';
const authorityParams = (a: Authority) => [a.agent_id, a.revision, a.token_id, a.campaign_id, a.shard, a.epoch];

export async function findRefusal(db: Database, authority: Authority): Promise<Refusal | null> {
  const sql = `select ${REFUSAL} as refusal`;
  const [row] = await db.prepared<{ refusal: Refusal | null }>('refusal', sql, authorityParams(authority));
  return row?.refusal ?? null;
}

/** Releases an approved ticket for forwarding under this authority. */
export async function claimTicket(db: Database, authority: Authority, id: string): Promise<boolean> {
  const sql = `update tickets set epoch = $6 where id = $7 and status = 'APPROVED' and ${REFUSAL} is null returning id`;
  return (await db.prepared('claim-ticket', sql, [...authorityParams(authority), id])).length > 0;
}

/** Keeps the tries of a ticket that was interrupted between two of them. */
export async function recordTries(db: Database, id: string, tries: UpstreamTry[]): Promise<void> {
  await db.query(`update tickets set tries = coalesce(tries, '[]') || $2::jsonb where id = $1`, [
    id,
    JSON.stringify(tries),
  ]);
}
