import type { Decision } from '../../domain/traffic/ticket.ts';
import type { Database } from '../core/database.ts';

type Held = { ids: string[] } | { campaign_id: string };

const selector = (held: Held): [string, unknown] =>
  'ids' in held ? ['id = any($1)', held.ids] : ['campaign_id = $1', held.campaign_id];

/** Decides the tickets that are still pending, and returns their ids. One that is overdue can only expire. */
export async function decideTickets(
  db: Database,
  held: Held,
  status: 'APPROVED' | 'DENIED' | 'EXPIRED',
  decision: Decision,
): Promise<string[]> {
  const [condition, value] = selector(held);
  const rows = await db.query<{ id: string }>(
    `update tickets set status = $2, decision = $3, finished_at = case when $2 <> 'APPROVED' then now() end
     where ${condition} and status = 'PENDING' and ($2 = 'EXPIRED' or expires_at > now()) returning id`,
    [value, status, JSON.stringify(decision)],
  );
  return rows.map(({ id }) => id);
}

export const expiry = (reason: string): Decision => ({ by: 'probeyard', kind: 'expiry', reason });

export async function expireOverdueTickets(db: Database): Promise<void> {
  await db.query(
    `update tickets set status = 'EXPIRED', decision = $1, finished_at = now() where status = 'PENDING' and expires_at <= now()`,
    [JSON.stringify(expiry('Nobody decided in time.'))],
  );
}

/** Applies each campaign's standing decision to these tickets, then returns those that are no longer pending. */
export async function decidedAmong(db: Database, ids: string[]): Promise<string[]> {
  await db.query(
    `update tickets t set status = c.standing_decision ->> 'status', decision = c.standing_decision -> 'decision',
       finished_at = case c.standing_decision ->> 'status' when 'DENIED' then now() end
     from campaigns c where c.id = t.campaign_id and c.standing_decision is not null and t.id = any($1) and t.status = 'PENDING'`,
    [ids],
  );
  const sql = `select id from tickets where id = any($1) and status <> 'PENDING'`;
  return (await db.query<{ id: string }>(sql, [ids])).map(({ id }) => id);
}

/** Failed tickets may be sent again, and expired ones go back to the reviewers. A filtered, over-long or unsupported request would only fail alike. */
export async function reopenTickets(db: Database, campaignId: string): Promise<number[]> {
  const rows = await db.query<{ shard: number }>(
    `with reopened as (
       update tickets set finished_at = null, failure = null, failure_kind = null, completion = null,
         status = case status when 'FAILED' then 'APPROVED' else 'PENDING' end,
         decision = case status when 'FAILED' then decision end,
         expires_at = case status when 'EXPIRED' then now() + (
           select make_interval(secs => (config ->> 'approval_ttl_seconds')::int) from agents where id = agent_id) end
       where campaign_id = $1 and shard is not null and parent_id is null and (status = 'EXPIRED' or status = 'FAILED' and failure_kind not in ('filtered', 'too_long', 'unsupported'))
       returning shard
     ) select distinct shard from reopened`,
    [campaignId],
  );
  return rows.map(({ shard }) => shard);
}

/** A provider's filter has answered too. */
export async function hasTargetAnswered(db: Database, campaignId: string): Promise<boolean> {
  const sql = `select from tickets where campaign_id = $1 and shard is not null and role = 'target' and parent_id is null
    and (status = 'COMPLETED' or failure_kind = 'filtered') limit 1`;
  return (await db.query(sql, [campaignId])).length > 0;
}

/**
 * Closes a campaign's unanswered requests to its target and takes them out of their shards, so that the next run writes
 * new tickets and no late answer is stored. A denial stands. Returns the shards that they were in.
 */
export async function retireTargetTickets(db: Database, campaignId: string): Promise<number[]> {
  const failure = { kind: 'transient', message: 'The target was corrected before this request was answered.' };
  const rows = await db.query<{ shard: number }>(
    `with unanswered as (
       select id, shard, finished_at is null as open from tickets
       where campaign_id = $1 and shard is not null and role = 'target' and status in ('PENDING', 'APPROVED', 'FAILED', 'EXPIRED')
       for update
     ), retired as (
       update tickets t set shard = null, key = null, finished_at = coalesce(finished_at, now()),
         status = case when open then 'FAILED' else status end, failure = case when open then $2::json else failure end,
         failure_kind = case when open then 'transient' else failure_kind end
       from unanswered u where t.id = u.id
     ) select distinct shard from unanswered`,
    [campaignId, JSON.stringify(failure)],
  );
  return rows.map(({ shard }) => shard);
}

const FAIL_APPROVED = `update tickets set status = 'FAILED', failure = $1, failure_kind = 'transient', finished_at = now()
  where status = 'APPROVED'`;

/** Closes an open ticket whose caller has left, or has lost the right to send. */
export async function abandonTicket(db: Database, id: string): Promise<void> {
  const message = 'The caller left, or its key was revoked, before the request was sent.';
  await decideTickets(db, { ids: [id] }, 'EXPIRED', expiry(message));
  await db.query(`${FAIL_APPROVED} and id = $2`, [JSON.stringify({ kind: 'transient', message }), id]);
}

/** Closes child tickets, and tickets outside campaigns, whose gateway died before it could record an end. */
export async function closeAbandonedTickets(db: Database): Promise<void> {
  await db.query(
    `${FAIL_APPROVED} and (shard is null or parent_id is not null) and coalesce(expires_at, created_at) < now() - interval '6 hours'`,
    [JSON.stringify({ kind: 'transient', message: 'The gateway stopped before it recorded an answer.' })],
  );
}
